"""Page one: the answer in words, the table of verdicts, and as many charts as then fit."""

from report.document.blocks import Block, Section, note
from report.document.context import Context
from report.document.figures import gains, shapes
from report.document.leaders import leaders
from report.document.page_one import heights
from report.document.page_one.market import market_opening
from report.document.page_one.opening import opening
from report.document.page_one.plan import Candidate, Plan, Wishes, plan_page
from report.document.page_one.verdicts import VerdictTable
from report.results.verdict import Effect

FEWEST_ROWS, MOST_ROWS = 2, 26
MOST_SHAPES = 3


def page_one(context: Context, title: str) -> tuple[tuple[Section, ...], Plan]:
    results, front = context.results, []
    if results.market and results.forecast:
        market = market_opening(context, results.market, results.forecast)
        front.append(Section("market", tuple(market)))
    words = tuple(opening(context))
    above = [block for section in front for block in section.blocks] + list(words)
    room = heights.room(context.t.output.paper, title) - heights.height(above)

    table = VerdictTable(context)
    # A forecast takes half of the page, which leaves no rows for the weaker verdicts' sake.
    bands = context.digest.bands
    assured = () if results.market else ("confirmed", "restating") if bands["confirmed"] else None
    choices = (leaders(bands, rows, assured) for rows in range(FEWEST_ROWS, MOST_ROWS + 1))
    candidates = (Candidate(choice, table.height(choice)) for choice in choices)
    plan = plan_page(room, candidates, _wishes(context))
    blocks = (*words, table.figure(plan.leaders, plan.roomy), *_charts(context, plan))
    return (*front, Section("answer", blocks)), plan


def _wishes(context: Context) -> Wishes:
    digest, sections = context.digest, context.t.output.sections
    count = min(digest.leading_charts, MOST_SHAPES) * ("effects" in sections)
    return Wishes(
        confirmed=len(digest.confirmed),
        shapes=count,
        shapes_height=heights.height(_effects(context, count, 0)),
        gains=bool(digest.ran) and "comparison" in sections,
        gains_height=heights.gains(len(context.results.methods)),
    )


def _charts(context: Context, plan: Plan) -> list[Block]:
    blocks = _effects(context, plan.shapes, plan.growth)
    return [*blocks, gains.gains(context)] if plan.gains else blocks


def _effects(context: Context, count: int, growth: float) -> list[Block]:
    shown = context.digest.charted[:count]
    adjusted = [one for one in shown if isinstance(one, Effect)]
    raw = any(effect.shape and effect.shape.raw for effect in adjusted)
    small_print = note(context.t("effects.note", raw=raw) if adjusted else "")
    return [*shapes.shapes(context, shown, heights.SHAPE_CHART + growth), *small_print]
