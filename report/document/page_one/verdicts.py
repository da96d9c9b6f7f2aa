"""Page one's table: the leading variables by verdict, each with its share and its effect."""

from markupsafe import Markup

from report.document import numbers, palette, sentences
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
from report.document.figures.bars import BarScale
from report.document.leaders import ByStatus, in_order
from report.document.page_one import heights
from report.document.ruler import text_lines
from report.document.wording import capitalised
from report.results.verdict import Evidence

WIDTHS = (22.5, 18, 7)
"""Of the name, the bar and the share, in percent. The comment takes the rest."""
NAME_WIDTH = PAGE_WIDTH * WIDTHS[0] / 100
COMMENT_WIDTH = 340
TEXT_SIZE, ROW_PADDING = 10.8, 7
LINE_HEIGHT = {"en": 14.1, "ko": 15}
MOST_NAMED = 3
TITLE_AND_HEAD, BAND, REST = 54, 25, 21
SCALE_REACHES = {True: 0.01, False: 0.05}
"""With and without a confirmed variable. A trifle must not fill the width."""


class VerdictTable:
    def __init__(self, context: Context) -> None:
        self._context, self._t, self._digest = context, context.t, context.digest
        self._row_heights: dict[str, float] = {}
        first = next(iter(self._digest.by_status["uncertain"]), None)
        # With nothing confirmed, an entangled variable's effect holds no other fixed.
        self._each_alone = not self._digest.confirmed and bool(
            first and first.reason == "entangled" and first.stated_effect
        )
        self._has_effects = bool(self._digest.confirmed) or self._each_alone
        self._note = self._small_print()

    def height(self, leaders: ByStatus) -> float:
        bands = sum(
            BAND + REST * bool(self._rest(status, shown))
            for status, shown in leaders.items()
            if shown
        )
        rows = sum(map(self._row_height, in_order(leaders)))
        return TITLE_AND_HEAD + bands + rows + heights.NOTE.height(self._note)

    def figure(self, leaders: ByStatus, roomy: bool) -> Figure:
        t, confirmed = self._t, self._digest.confirmed
        ends = (end for e in in_order(leaders) for end in (e.share, *e.share_interval))
        scale = BarScale.spanning([*ends, SCALE_REACHES[bool(confirmed)]])
        rows: list[Row] = []
        for status, shown in leaders.items():
            if shown:
                rows.append(self._band(status, shown))
                rows += (self._row(evidence, scale) for evidence in shown)
                if rest := self._rest(status, shown):
                    rows.append(row(Cell(t("verdicts.more", columns=rest), "soft", span=4)))
        style = "verdicts roomy" if roomy else "verdicts"
        table = Table((self._head(),), tuple(rows), style, WIDTHS, scrolls=False)
        top = max(confirmed, key=lambda evidence: evidence.share, default=None)
        title = capitalised(t("verdicts.title", top=top, count=len(confirmed)))
        return Figure(title, (table, *note(self._note)), may_break=True)

    def _head(self) -> Row:
        t = self._t
        last = "verdicts.effect" if self._has_effects else "column.reason"
        return heading_row(
            t("column.variable"),
            Cell(t("verdicts.share"), "over", span=2),
            Cell(t(last, alone=self._each_alone), "text"),
        )

    def _band(self, status: str, shown: list[Evidence]) -> Row:
        entangled = all(evidence.reason == "entangled" for evidence in shown)
        meaning = self._t(f"status_meaning.{'entangled' if entangled else status}")
        words = self._t(f"status.{status}"), " ", Span(("· ", meaning), "soft")
        return heading_row(Cell((Swatch(palette.VERDICTS[status]), *words), span=4), style="band")

    def _row(self, evidence: Evidence, scale: BarScale) -> Row:
        return row(
            self._name(evidence),
            scale.bar(evidence.share, palette.VERDICTS[evidence.status], evidence.share_interval),
            numbers.share(evidence.share),
            Cell(self._comment(evidence), "text" if self._is_sized(evidence) else "text soft"),
        )

    def _row_height(self, evidence: Evidence) -> float:
        key = evidence.columns[0]
        if key not in self._row_heights:
            lines = max(
                text_lines(self._name(evidence), TEXT_SIZE, NAME_WIDTH),
                text_lines(self._comment(evidence), TEXT_SIZE, COMMENT_WIDTH),
            )
            self._row_heights[key] = ROW_PADDING + LINE_HEIGHT[self._t.output.lang] * lines
        return self._row_heights[key]

    def _rest(self, status: str, shown: list[Evidence]) -> list[str]:
        return [evidence.columns[0] for evidence in self._digest.by_status[status][len(shown) :]]

    def _name(self, evidence: Evidence) -> Markup:
        if len(evidence.columns) > MOST_NAMED:
            return self._t("answer.and_alike", columns=evidence.columns)
        return self._t.listed(map(self._t.name, evidence.columns))

    def _is_sized(self, evidence: Evidence) -> bool:
        alone = self._each_alone and evidence.reason == "entangled"
        return evidence.status == "confirmed" or alone

    def _comment(self, evidence: Evidence) -> Markup:
        if evidence.stated_effect and self._is_sized(evidence):
            return sentences.effect_size(self._context, evidence, evidence.stated_effect)
        if evidence.status == "confirmed":
            return self._t("reason.unsized")
        return sentences.reason(self._context, evidence)

    def _small_print(self) -> Markup:
        results, digest = self._context.results, self._digest
        return self._t(
            "verdicts.note",
            fdr=results.verdict.fdr,
            confirmed=digest.confirmed,
            sized=self._has_effects,
            grouped=len(results.verdict.features) < len(digest.variables),
            lagged=results.verdict.lagged,
            clusters=results.verdict.clusters,
            scopes={evidence.scope for evidence in results.verdict.features},
            sample=digest.sampled and results.verdict.rows,
            rows=results.data.rows,
        )
