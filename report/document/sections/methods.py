"""Each method: what it does, what it kept here, and its own figures."""

import logging
from collections.abc import Iterator, Sequence

from report.document import numbers, sentences
from report.document.blocks import (
    Block,
    Box,
    Heading,
    MethodSlot,
    Paragraph,
    Span,
    Swatch,
    Text,
    joined,
    note,
    spaced,
)
from report.document.context import Context
from report.document.figures.exhibits import exhibits
from report.document.wording import Wording
from report.errors import UserError
from report.results import MethodResult

log = logging.getLogger("report")


def methods(context: Context) -> Iterator[Block]:
    t = context.t
    yield Paragraph(t("methods.intro"), "note lead-in")
    for name, method in context.results.methods.items():
        label = Swatch(context.digest.colours[name]), sentences.method_name(context, name)
        about = Paragraph(t.optional(f"method_about.{name}"), "soft")
        here = Paragraph(spaced(_outcome(context, name, method), _settings(t, method)))
        words = Heading(label, 3), Box((about, here), "row method")
        yield Box(words, "whole lead-in" if method.exhibits else "whole")
        yield MethodSlot(name)
        yield from _figures(context, name, method)


def _outcome(context: Context, name: str, method: MethodResult) -> Text:
    t = context.t
    if method.status == "skipped":
        return t("methods.skipped", reason=t.label("skip", method.reason or ""))
    if method.status == "failed":
        return t("methods.failed", reason=method.reason)
    kept = t(
        "methods.kept",
        method=name,
        selected=method.selected,
        strongest=context.digest.strongest(method),
        every=method.intercept is None and not method.by_class,
    )
    gain = method.versus_baseline
    return spaced(kept, t("methods.scored", **dict(gain)) if gain and gain.gain is not None else "")


def _settings(t: Wording, method: MethodResult) -> Text:
    settings = [
        t(
            "methods.tuned" if key in method.tuned else "methods.setting",
            key=key,
            value=numbers.brief(value, 4) if isinstance(value, float) else value,
        )
        for key, value in method.settings.items()
        if value is not None
    ]
    return Span(spaced(t("methods.settings"), joined("; ", settings)), "note") if settings else ""


def _figures(context: Context, name: str, method: MethodResult) -> Sequence[Block]:
    """A plug-in's exhibits may be anything, and must not cost the page."""
    try:
        return exhibits(context, method.exhibits, context.digest.colours[name])
    except UserError:
        raise
    except Exception as error:
        log.warning("The figures of %s could not be drawn: %r", name, error)
        log.debug("Traceback", exc_info=error)
        return note(context.t("methods.not_drawn"))
