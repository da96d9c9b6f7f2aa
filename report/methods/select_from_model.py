"""Keeps the features whose coefficient in the full model reaches a threshold, and refits."""

from typing import Annotated

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt, StringConstraints

from report.linear.arrays import Array
from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import ranked_bars, validation
from report.results.exhibits import Exhibit
from report.study.models import LinearModel, strongest_first
from report.study.sample import Sample

MULTIPLES = (8, 6, 4, 3, 2, 1.5, 1, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0)
Rule = Annotated[str, StringConstraints(pattern=r"^(\d+(\.\d+)?\*)?(mean|median)$")]


class SelectFromModel(Method):
    position = 3

    threshold: NonNegativeFloat | Rule | None = None
    max_features: PositiveInt | None = None

    def grid(self, sample: Sample) -> list[Setting]:
        # No coefficient can exceed the mean by more than the number of features.
        rules = [f"{times}*mean" for times in MULTIPLES if times <= len(sample.features)]
        given = [] if self.threshold is None else [self.threshold]
        return [{"threshold": rule} for rule in dict.fromkeys([*rules, *given])]

    def select(self, sample: Sample, grid: list[Setting]) -> list[LinearModel]:
        full = sample.fit()
        strength = full.strength * sample.target.scale
        order = strongest_first(full.strength)[: self.max_features]
        counts = [np.sum(strength[order] >= _level(s["threshold"], strength)) for s in grid]
        model, fits = full, {}
        for count in sorted(set(counts), reverse=True):
            kept = np.zeros(len(strength), dtype=bool)
            kept[order[:count]] = True
            fits[count] = model = sample.fit(kept, start=model)
        return [fits[count] for count in counts]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        sample, kept = outcome.sample, outcome.selection.strength > 0
        strength = sample.fit().strength * sample.target.scale
        levels = [_level(setting["threshold"], strength) for setting in outcome.grid]
        return [
            ranked_bars(
                "threshold",
                sample.features,
                {"strength": strength},
                {"kept": int(kept.sum()), "total": len(kept)},
                chosen=kept,
                threshold=levels[outcome.chosen],
            ),
            validation("threshold_search", outcome, levels, log_x=False),
        ]


def _level(threshold: float | str, strength: Array) -> float:
    if not isinstance(threshold, str):
        return threshold
    times, _, average = threshold.rpartition("*")
    return float(times or 1) * float(
        np.mean(strength) if average == "mean" else np.median(strength)
    )
