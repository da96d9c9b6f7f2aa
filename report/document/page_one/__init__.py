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

FEWEST_ROWS, MOST_ROWS = 2, 26
MOST_SHAPES = 3


def page_one(context: Context) -> tuple[tuple[Section, ...], Plan]:
    results, front = context.results, []
    if results.market and results.forecast:
        market = market_opening(context, results.market, results.forecast)
        front.append(Section("market", tuple(market)))
    words = tuple(opening(context))
    above = [block for section in front for block in section.blocks] + list(words)
    room = heights.ROOM[context.t.output.paper] - heights.height(above)

    table = VerdictTable(context)
    # A forecast takes half of the page, which leaves no rows for the weaker verdicts' sake.
    least = 0 if results.market else 2
    choices = (
        leaders(context.digest.by_status, rows, least) for rows in range(FEWEST_ROWS, MOST_ROWS + 1)
    )
    candidates = (Candidate(choice, table.height(choice)) for choice in choices)
    plan = plan_page(room, candidates, _wishes(context))
    blocks = (*words, table.figure(plan.leaders, plan.roomy), *_charts(context, plan))
    return (*front, Section("answer", blocks)), plan


def _wishes(context: Context) -> Wishes:
    digest, sections = context.digest, context.t.output.sections
    effects = digest.shaped[:MOST_SHAPES] if "effects" in sections else []
    return Wishes(
        confirmed=len(digest.confirmed),
        shapes=len(effects),
        shapes_height=heights.shapes(shapes.most_levels(effects)),
        gains=bool(digest.ran) and "comparison" in sections,
        gains_height=heights.gains(len(context.results.methods)),
    )


def _charts(context: Context, plan: Plan) -> list[Block]:
    blocks: list[Block] = []
    if plan.shapes:
        effects = context.digest.shaped[: plan.shapes]
        blocks += shapes.shapes(context, effects, heights.SHAPE_CHART + plan.growth)
        blocks += note(context.t("effects.note"))
    if plan.gains:
        blocks.append(gains.gains(context))
    return blocks
