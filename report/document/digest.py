"""What several parts of a report need to know about Results that takes more than a look-up."""

from functools import cached_property
from itertools import cycle
from typing import Literal

from report.document import palette
from report.results import MethodResult, Results, Scored, Scores
from report.results.verdict import Effect, Finding

NOTABLE_GAIN = 0.05
"""An unproven gain of this size is reported as unproven, since "none" would mislead."""
LOST_TO_LAGS = 0.1
"""Looking back a row loses up to this share of the rows, which does not make them a sample."""


class Digest:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.ran = {name: m for name, m in results.methods.items() if m.status == "ran"}
        self.variables = [column.name for column in results.data.columns if column.used]
        self.years = {column.name for column in results.data.columns if column.years}
        self.colours = {"baseline": palette.GREY}
        self.colours.update(zip(results.methods, cycle(palette.METHODS)))
        self.by_status = {
            status: [evidence for evidence in results.verdict.features if evidence.status == status]
            for status in palette.VERDICTS
        }
        self.confirmed = self.by_status["confirmed"]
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

    @property
    def recommends_model(self) -> bool:
        return self.results.verdict.recommended != "baseline"

    @cached_property
    def featured(self) -> str | None:
        """The recommended method or, where the baseline won, the one that came closest."""
        if self.results.verdict.recommended in self.ran:
            return self.results.verdict.recommended
        metric = self.results.data.error_metric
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
    def promise(self) -> float | None:
        """The featured model's gain, where it is unproven but too large to be called nothing."""
        difference = self.ran[self.featured].versus_baseline if self.featured else None
        gain = difference.gain if difference and not difference.better else None
        return gain if gain and gain >= NOTABLE_GAIN else None

    @cached_property
    def shaped(self) -> list[Effect]:
        """The effects worth a chart. With two values, the size of the effect says it all."""
        effects = (evidence.stated_effect for evidence in self.confirmed)
        clear = (effect for effect in effects if effect and effect.is_clear)
        return [effect for effect in clear if effect.shape and effect.shape.at[2:]]

    @cached_property
    def sampled(self) -> bool:
        """Whether the verdict rests on a sample."""
        verdict = self.results.verdict
        return verdict.rows < self.results.data.rows * (1 - LOST_TO_LAGS * verdict.lagged)

    def unseen(self, model: Scored) -> Scores:
        return model.test if self.results.split.test_rows else model.cv

    def strongest(self, method: MethodResult) -> list[str]:
        """Its first three variables, where look-alikes count as one."""
        groups = {name: e.columns[0] for e in self.results.verdict.features for name in e.columns}
        first: dict[str, str] = {}
        for name in method.selected:
            first.setdefault(groups.get(name, name), name)
        return list(first.values())[:3]
