"""What the templates need to know about Results that takes more than a look-up."""

from collections.abc import Iterator
from functools import cached_property
from itertools import cycle
from typing import Literal

from report.render import palette
from report.render.command import command_line
from report.results import MethodResult, Results, Scored, Scores
from report.results.verdict import Effect, Evidence, Finding


class Digest:
    """Templates know it as `digest`."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.classifying = results.data.task == "classification"
        self.ran = {name: m for name, m in results.methods.items() if m.status == "ran"}
        self._kept = [set(method.selected) for method in self.ran.values()]
        self.variables = [column.name for column in results.data.columns if column.used]
        self.years = {column.name for column in results.data.columns if column.years}
        self.colours = {"baseline": palette.GREY}
        self.colours.update(zip(results.methods, cycle(palette.METHODS)))
        self.by_status = {
            status: [evidence for evidence in results.verdict.features if evidence.status == status]
            for status in palette.VERDICTS
        }
        self.status = {name: e.status for e in results.verdict.features for name in e.columns}
        self.winners = [
            name for name, m in self.ran.items() if m.versus_baseline and m.versus_baseline.better
        ]

    @cached_property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.results.findings if finding.severity == "warning"]

    @cached_property
    def price_notes(self) -> list[Finding]:
        """What page one says of the prices in small print."""
        return [f for f in self.results.findings if (f.code, f.severity) == ("prices", "note")]

    @cached_property
    def featured(self) -> str | None:
        """The recommended method or, where the baseline won, the one that came closest."""
        if self.results.verdict.recommended in self.ran:
            return self.results.verdict.recommended
        metric = "log_loss" if self.classifying else "rmse"
        errors = {name: method.cv.get(metric) for name, method in self.ran.items()}
        scored = [(error, name) for name, error in errors.items() if error is not None]
        return min(scored)[1] if scored else None

    @cached_property
    def standing(self) -> Literal["beats", "none_beats", "another_beats", "no_model"]:
        if self.featured is None:
            return "no_model"
        if self.results.verdict.beats_baseline:
            return "beats"
        return "another_beats" if self.winners else "none_beats"

    @cached_property
    def shapes(self) -> list[Effect]:
        """With two values there is no shape: the size of the effect says it all."""
        effects = (evidence.effect for evidence in self.by_status["confirmed"])
        return [effect for effect in effects if effect and effect.shape and effect.shape.at[2:]]

    def levels(self, effects: list[Effect]) -> int:
        """The lines that the longest chart of a category takes, its note included."""
        shapes = (e.shape for e in effects if e.shape and e.direction == "varies")
        return max((len(shape.at) + bool(shape.omitted) for shape in shapes), default=0)

    @cached_property
    def promise(self) -> float | None:
        """The featured model's gain, where it is unproven but too large to be called nothing."""
        difference = self.ran[self.featured].versus_baseline if self.featured else None
        gain = difference.gain if difference and not difference.better else None
        return gain if gain and gain >= 0.05 else None

    @cached_property
    def sampled(self) -> bool:
        """Whether the verdict rests on a sample. Looking back a row loses a few, which is none."""
        verdict = self.results.verdict
        return verdict.rows < self.results.data.rows * (0.9 if verdict.lagged else 1)

    def unseen(self, model: Scored) -> Scores:
        return model.test if self.results.split.test_rows else model.cv

    def leaders(self, rows: int, least: int = 2) -> dict[str, list[Evidence]]:
        """The rows shared out among the verdicts: the better first, but `least` for each."""
        shown, groups = {}, list(self.by_status.items())
        for index, (status, group) in enumerate(groups):
            reserved = sum(min(least, len(later)) for _, later in groups[index + 1 :])
            count = max(least, rows - reserved)
            # A line saying "and one more" would take that one's place.
            shown[status] = group[: count + (1 < len(group) == count + 1)]
            rows -= len(shown[status])
        return shown

    def choices(self, variable: str) -> list[tuple[bool, int | None]]:
        """For each method that ran: whether it kept the variable, and in what % of resamples."""
        resampled = self.results.split.resamples
        return [
            (
                variable in kept,
                round(100 * method.frequency.get(variable, 0)) if resampled else None,
            )
            for kept, method in zip(self._kept, self.ran.values(), strict=True)
        ]

    @cached_property
    def unanimous(self) -> list[str]:
        return [name for name in self.status if all(name in kept for kept in self._kept)]

    def strongest(self, method: MethodResult) -> list[str]:
        """Its first three variables, where look-alikes count as one."""
        groups = {name: e.columns[0] for e in self.results.verdict.features for name in e.columns}
        first: dict[str, str] = {}
        for name in method.selected:
            first.setdefault(groups.get(name, name), name)
        return list(first.values())[:3]

    def terms(self, method: MethodResult) -> list[str]:
        """The terms that a linear model uses, those of its strongest variable first."""
        rank = {name: place for place, name in enumerate(method.selected)}

        owners = {term: c.name for c in self.results.data.columns for term in c.terms}

        def place(term: str) -> int:
            return rank.get(owners.get(term, term), len(rank))

        tables = method.by_class.values() or [method.coefficients]
        used = dict.fromkeys(term for table in tables for term, value in table.items() if value)
        return sorted(used, key=place)

    @cached_property
    def command(self) -> str:
        return command_line(self.results)


def names_in(results: Results) -> Iterator[str]:
    """Every column, class, term and level that a page may name."""
    yield from (column.name for column in results.data.columns)
    yield from results.data.classes
    for method in results.methods.values():
        yield from next(iter(method.by_class.values()), method.coefficients)
    for evidence in results.verdict.features:
        if effect := evidence.effect:
            levels = (effect.start, effect.end, *(effect.shape.at if effect.shape else ()))
            yield from (level for level in levels if isinstance(level, str))
