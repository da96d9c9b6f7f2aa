"""Page one's table: the leading variables by verdict, each with its share and its effect."""

from collections.abc import Iterator
from itertools import accumulate

from markupsafe import Markup

from report.document import palette, sentences
from report.document.blocks import (
    PAGE_WIDTH,
    Cell,
    Figure,
    Row,
    Span,
    Swatch,
    Table,
    heading_row,
    note,
    row,
)
from report.document.context import Context
from report.document.leaders import ByStatus, in_order
from report.document.names import is_sentence
from report.document.page_one import heights
from report.document.page_one.gauges import Cells, OwnShares, Part, Waterfall
from report.document.ruler import text_lines
from report.document.wording import capitalised
from report.results.verdict import Evidence

WIDTHS, WIDTHS_FOR_QUESTIONS = (23.5, 18, 6.5), (36, 14, 6.5)
"""Of the name, the bar and the share, in percent. The comment takes the rest."""
TEXT_SIZE, ROW_PADDING, CELL_PADDING = 10.8, 7, 13
LINE_HEIGHT = {"en": 14.1, "ko": 15}
MOST_NAMED = 3
HEAD, BAND_PADDING = 22, 11


class VerdictTable:
    def __init__(self, context: Context) -> None:
        self._context, self._t, self._digest = context, context.t, context.digest
        self._heights: dict[Row, float] = {}
        self._waterfall = Waterfall(context) if self._digest.divides else None
        first = next(iter(self._digest.by_status["uncertain"]), None)
        # With nothing confirmed, an entangled variable's effect holds no other fixed.
        self._each_alone = not self._digest.confirmed and bool(
            first and first.reason == "entangled" and first.stated_effect
        )
        self._has_effects = bool(self._digest.confirmed) or self._each_alone
        leading = (evidence.columns[0] for evidence in context.results.verdict.features[:3])
        self._asks = any(map(is_sentence, leading))
        self._widths = WIDTHS_FOR_QUESTIONS if self._asks else WIDTHS
        self._title, self._note = self._headline(), self._small_print()
        self._comments: dict[str, Markup] = {}

    def height(self, leaders: ByStatus) -> float:
        rows = sum(map(self._row_height, self._rows(leaders)))
        return heights.CAPTION.height(self._title) + HEAD + rows + heights.NOTE.height(self._note)

    def figure(self, leaders: ByStatus, roomy: bool) -> Figure:
        style = "verdicts roomy" if roomy else "verdicts"
        table = Table((self._head(),), (*self._rows(leaders),), style, self._widths, scrolls=False)
        return Figure(self._title, (table, *note(self._note)), may_break=True)

    def _rows(self, leaders: ByStatus) -> Iterator[Row]:
        waterfall, own = self._waterfall, OwnShares(self._context, in_order(leaders))
        if waterfall:
            yield from (self._part(waterfall, part) for part in waterfall.before)
        for band, shown in leaders.items():
            rest = self._digest.bands[band][len(shown) :]
            if shown:
                yield self._band(band, self._meaning(band, shown))
                for one in shown:
                    yield self._row(
                        one, waterfall.of_variables([one]) if waterfall else own.of_variable(one)
                    )
                if rest:
                    yield self._rest(rest, waterfall.of_variables(rest) if waterfall else ())
            elif rest and not self._context.results.market:
                yield self._band(band, self._t("verdicts.names", columns=_first_names(rest)))
            if waterfall and band == "confirmed":
                yield from (self._part(waterfall, part) for part in waterfall.after)

    def _head(self) -> Row:
        t = self._t
        last = "verdicts.effect" if self._has_effects else "column.reason"
        return heading_row(
            t("column.variable"),
            Cell(t("verdicts.importance" if self._waterfall else "verdicts.share"), "over", span=2),
            Cell(t(last, alone=self._each_alone), "text"),
        )

    def _meaning(self, band: str, shown: list[Evidence]) -> Markup:
        entangled = band == "uncertain" and all(one.reason == "entangled" for one in shown)
        return self._t(f"status_meaning.{'entangled' if entangled else band}")

    def _band(self, band: str, words: Markup) -> Row:
        text = (
            Swatch(palette.BANDS[band]),
            self._t(f"status.{band}"),
            " ",
            Span(("· ", words), "soft"),
        )
        return heading_row(Cell(text, span=4), style="band")

    def _row(self, evidence: Evidence, gauge: Cells) -> Row:
        key, style = evidence.columns[0], "text" if self._is_sized(evidence) else "text soft"
        if key not in self._comments:
            self._comments[key] = self._comment(evidence)
        return row(self._name(evidence), *gauge, Cell(self._comments[key], style, 3 - len(gauge)))

    def _rest(self, rest: list[Evidence], gauge: Cells) -> Row:
        t, names = self._t, _first_names(rest)
        if not gauge:
            return row(Cell(t("verdicts.more", columns=names), "soft", span=4))
        listed = Cell(t("verdicts.names", columns=names), "text soft")
        return row(Cell(t("verdicts.others", count=len(rest)), "soft"), *gauge, listed)

    def _part(self, waterfall: Waterfall, part: Part) -> Row:
        return row(part.name, *waterfall.of_part(part), Cell(part.comment, "text soft"))

    def _row_height(self, shown: Row) -> float:
        if shown not in self._heights:
            edges = [PAGE_WIDTH * edge / 100 for edge in (0, *accumulate(self._widths), 100)]
            starts = list(accumulate((cell.span for cell in shown.cells), initial=0))
            lines = max(
                text_lines(
                    cell.content, TEXT_SIZE, edges[end] - edges[start] - CELL_PADDING * bool(start)
                )
                for cell, start, end in zip(shown.cells, starts, starts[1:], strict=False)
                if isinstance(cell.content, Markup | tuple)
            )
            padding = BAND_PADDING if shown.is_heading else ROW_PADDING
            self._heights[shown] = padding + LINE_HEIGHT[self._t.output.lang] * lines
        return self._heights[shown]

    def _name(self, evidence: Evidence) -> Markup:
        t, columns = self._t, evidence.columns
        if len(columns) > MOST_NAMED:
            return sentences.family(self._context, columns)
        if len(columns) == 1 and self._asks:
            return Markup("<var>{}</var>").format(t.names.nearly_whole(columns[0]))
        return t.listed(map(t.name, columns))

    def _is_sized(self, evidence: Evidence) -> bool:
        alone = self._each_alone and evidence.reason == "entangled"
        return evidence.status == "confirmed" or alone

    def _comment(self, evidence: Evidence) -> Markup:
        partners = self._digest.partners(evidence)
        if evidence.stated_effect and self._is_sized(evidence):
            return sentences.effect_size(self._context, evidence, evidence.stated_effect, partners)
        if evidence.status == "confirmed":
            return self._t("reason.unsized", partners=partners)
        return sentences.reason(self._context, evidence)

    def _headline(self) -> Markup:
        digest, t = self._digest, self._t
        if not self._waterfall:
            top = max(digest.confirmed, key=lambda evidence: evidence.share, default=None)
            return capitalised(t("verdicts.title", top=top, count=len(digest.confirmed)))
        explained = 1 - self._waterfall.after[-1].share
        lagged = self._context.results.verdict.lagged
        return capitalised(t("verdicts.division", explained=explained, lagged=lagged))

    def _small_print(self) -> Markup:
        results, digest = self._context.results, self._digest
        return self._t(
            "verdicts.note",
            fdr=results.verdict.fdr,
            confirmed=digest.confirmed,
            divides=digest.divides,
            sized=self._has_effects,
            grouped=len(results.verdict.features) < len(digest.variables),
            lagged=results.verdict.lagged,
            clusters=results.verdict.clusters,
            scopes={evidence.scope for evidence in results.verdict.features},
            sample=digest.sampled and results.verdict.rows,
            rows=results.data.rows,
        )


def _first_names(some: list[Evidence]) -> list[str]:
    return [evidence.columns[0] for evidence in some]
