"""The bars of page one's table: how the whole variation divides; or, where nothing is confirmed,
what each variable adds to the others."""

from dataclasses import dataclass

from markupsafe import Markup

from report.document import numbers, palette
from report.document.blocks import Bar, Cell, Extent
from report.document.context import Context
from report.document.figures.bars import BarScale
from report.results.verdict import Evidence

SCALE_REACHES = {True: 0.01, False: 0.05}
"""With and without a confirmed variable. A trifle must not fill the width."""
THINNEST = 0.4
"""In percent of the column, so that every part can be seen."""
WORTH_A_ROW = 0.005

Cells = tuple[Cell | str, ...]


@dataclass(frozen=True)
class Part:
    """Of the variation, and no variable's."""

    name: Markup
    share: float
    comment: Markup
    colour: str


class Waterfall:
    """Each bar starts where the one above ends, and together they fill the column."""

    def __init__(self, context: Context) -> None:
        self._context, digest = context, context.digest
        self.before, self.after = list[Part](), list[Part]()
        t, verdict = context.t, context.results.verdict
        if (time := verdict.time) and time.importance >= WORTH_A_ROW:
            name = t("verdicts.time", column=time.column)
            comment = t("verdicts.time_comment", patterns=list(time.patterns))
            part = Part(name, time.importance, comment, palette.BACKGROUND)
            (self.before if digest.time_leads else self.after).append(part)
        if (sets := verdict.sets) and sets.importance >= WORTH_A_ROW:
            name, comment = t("verdicts.sets", columns=sets.columns), t("verdicts.sets_comment")
            self.after.append(Part(name, sets.importance, comment, palette.BACKGROUND))
        if verdict.past >= WORTH_A_ROW:
            name, comment = t("verdicts.past"), t("verdicts.past_comment")
            self.after.append(Part(name, verdict.past, comment, palette.BACKGROUND))
        left = 1 - digest.explained - sum(part.share for part in self.before + self.after)
        rest = t("verdicts.unexplained"), max(0, left), t("verdicts.unexplained_comment")
        self.after.append(Part(*rest, palette.UNCHOSEN))

    def of_variables(self, some: list[Evidence]) -> Cells:
        """Of neighbours in the table. Only the confirmed have a part."""
        confirmed = self._context.digest.confirmed
        if some[0].status != "confirmed":
            return ()
        earlier = confirmed[: confirmed.index(some[0])]
        start = sum(part.share for part in self.before) + _total(earlier)
        return _cells(start, _total(some), palette.VERDICTS["confirmed"])

    def of_part(self, part: Part) -> Cells:
        parts = self.before + self.after
        start = sum(earlier.share for earlier in parts[: parts.index(part)])
        return _cells(
            start + self._context.digest.explained * (part in self.after), part.share, part.colour
        )


class OwnShares:
    def __init__(self, context: Context, shown: list[Evidence]) -> None:
        ends = (end for evidence in shown for end in (evidence.share, *evidence.share_interval))
        self._scale = BarScale.spanning([*ends, SCALE_REACHES[bool(context.digest.confirmed)]])

    def of_variable(self, evidence: Evidence) -> Cells:
        colour = palette.VERDICTS[evidence.status]
        bar = self._scale.bar(evidence.share, colour, evidence.share_interval)
        return bar, numbers.share(evidence.share)


def _total(some: list[Evidence]) -> float:
    return sum(evidence.importance or 0 for evidence in some)


def _cells(start: float, share: float, colour: str) -> Cells:
    left = min(round(100 * start, 1), 100 - THINNEST)
    extent = Extent(left, min(max(round(100 * share, 1), THINNEST), round(100 - left, 1)))
    return Cell(Bar(colour, extent, None, None), "bar"), numbers.percent(share)
