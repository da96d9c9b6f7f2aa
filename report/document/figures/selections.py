"""Which methods kept each variable, and how often they did in the resamples."""

from report.document import numbers, sentences
from report.document.blocks import Cell, Figure, Row, Table, heading_row, note, row
from report.document.context import Context
from report.document.figures.evidence import MOST_UNBROKEN_ROWS
from report.results.verdict import Evidence

MOST_ON_SCREEN, MOST_PRINTED = 300, 16
NAMED_IN_TITLE = 5
"""So many of the variables that every method keeps get a row, whatever their verdict."""
NAMES_WIDTH = 20
SHADES = 4


def selections(context: Context, leading: list[Evidence]) -> Figure:
    t, digest = context.t, context.digest
    kept = {name: set(method.selected) for name, method in digest.ran.items()}
    unanimous = [name for name in digest.status if all(name in some for some in kept.values())]
    shown = _variables(context, leading, unanimous)
    methods = (
        t.optional(f"method_short.{name}") or sentences.method_name(context, name) for name in kept
    )
    stabilities = (numbers.fixed(method.stability) for method in digest.ran.values())
    table = Table(
        (heading_row(t("column.variable"), *methods),),
        tuple(_row(context, variable, kept) for variable in shown),
        "heat snug",
        widths=() if context.screen else (NAMES_WIDTH,),
        foot=(row(t("features.matrix.stability"), *stabilities),),
        name="selections",
    )
    resamples = context.results.split.resamples
    small_print = note(
        t(
            "features.matrix.note",
            resamples=resamples,
            forest=bool({"forest", "boosting"} & kept.keys()),
        ),
        t("page.left_out", count=len(digest.status) - len(shown), file="features.csv"),
    )
    title = t("features.matrix.title", unanimous=unanimous, ran=len(kept))
    return Figure(title, (table, *small_print), may_break=len(shown) > MOST_UNBROKEN_ROWS)


def _variables(context: Context, leading: list[Evidence], unanimous: list[str]) -> list[str]:
    every = list(context.digest.status)
    if context.screen or len(every) <= MOST_PRINTED:
        first = every[:MOST_ON_SCREEN]
    else:
        first = [evidence.columns[0] for evidence in leading]
    wanted = {*first, *unanimous[:NAMED_IN_TITLE]}
    return [name for name in every if name in wanted]


def _row(context: Context, variable: str, kept: dict[str, set[str]]) -> Row:
    t, cells = context.t, []
    for name, method in context.digest.ran.items():
        mark = "●" if variable in kept[name] else "○"
        if context.results.split.resamples:
            frequency = method.frequency.get(variable, 0)
            shade = round(SHADES * frequency)
            cells.append(Cell(f"{round(100 * frequency)}% {mark}", f"h{shade}" if shade else ""))
        else:
            cells.append(Cell(mark))
    label = t.names.whole(variable) if context.screen else t.name(variable)
    return row(Cell(label, context.digest.status[variable]), *cells)
