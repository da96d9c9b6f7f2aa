"""From Results to a Document: page one, then the sections that were asked for."""

from collections.abc import Callable, Iterable
from functools import partial

from report.document.blocks import Block, Document, Masthead, Section
from report.document.context import Context
from report.document.page_one import page_one
from report.document.page_one.plan import Plan
from report.document.ruler import plain
from report.document.sections.checks import checks
from report.document.sections.comparison import comparison
from report.document.sections.data import data
from report.document.sections.effects import effects
from report.document.sections.features import features
from report.document.sections.methods import methods
from report.document.sections.model import model
from report.document.sections.reproduce import reproduce


def compose(context: Context) -> Document:
    t = context.t
    title = t.output.title or plain(
        t("page.title", name=t.names.nearly_whole(context.results.data.target))
    )
    front, plan = page_one(context, title)
    return Document(
        title=title,
        masthead=Masthead(title, _details(context)),
        front=front,
        sections=_sections(context, plan),
        screen=context.screen,
        for_templates={"results": context.results, "t": t},
    )


def _details(context: Context) -> tuple[str, ...]:
    t, table = context.t, context.results.data
    period = table.period and t("page.period", start=table.period[0], end=table.period[1])
    details = (t.output.author, table.source.name, t("page.rows", rows=table.rows), period)
    return tuple(filter(None, details))


def _sections(context: Context, plan: Plan) -> tuple[Section, ...]:
    """What page one has shown is not shown again, and a section with nothing left is dropped."""
    composers: dict[str, Callable[[Context], Iterable[Block]]] = {
        "comparison": partial(comparison, with_gains=not plan.gains),
        "features": features,
        "effects": partial(effects, shown_before=plan.shapes),
        "model": model,
        "checks": checks,
        "data": data,
        "methods": methods,
        "reproduce": reproduce,
    }
    return tuple(
        Section(name, blocks, context.t(f"{name}.heading"))
        for name in context.t.output.sections
        if (blocks := tuple(composers[name](context)))
    )
