"""Elastic net: RSS/2n + λ1‖b‖₁ + ½·λ2‖b‖².

As in scikit-learn's `ElasticNet`, alpha = λ1 + λ2 and l1_ratio = λ1 / alpha.
"""

from itertools import groupby
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import coefficient_path
from report.methods.grids import l1_penalties, with_given
from report.results.exhibits import Curves, Exhibit, Matrix, line, rounded
from report.study.models import LinearModel
from report.study.sample import Sample

L2_PENALTIES = [1, 0.1, 0.01, 0.001]
RATIOS = [1, 0.9, 0.7, 0.5, 0.3, 0.1]


class ElasticNet(Method):
    position = 6

    alpha: PositiveFloat | None = None
    l1_ratio: Annotated[float, Field(gt=0, le=1)] | None = None

    def grid(self, sample: Sample) -> list[Setting]:
        """The λ1 × λ2 grid, and then the settings that agree with what the user gave."""
        l1s = l1_penalties(sample, 2)
        grid = [_setting(l1, l2) for l2 in L2_PENALTIES for l1 in l1s]
        if self.alpha or self.l1_ratio:
            grid += [
                {"alpha": alpha, "l1_ratio": ratio}
                for ratio in ([self.l1_ratio] if self.l1_ratio else RATIOS)
                for alpha in ([self.alpha] if self.alpha else [l1 / ratio for l1 in l1s])
            ]
        return grid

    def select(self, sample: Sample, grid: list[Setting]) -> list[LinearModel]:
        # Each row of the grid is a path of its own, from no features to many.
        rows = groupby(map(_penalties, grid), key=lambda pair: f"{pair[1]:.3g}")
        return [model for _, row in rows for model in sample.shrink(row)]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        sample, l1s = outcome.sample, l1_penalties(outcome.sample, 2)
        l1, l2 = _penalties(outcome.grid[outcome.chosen])
        mean = outcome.errors
        table = mean[: len(L2_PENALTIES) * len(l1s)].reshape(len(L2_PENALTIES), -1)
        row, column = divmod(outcome.chosen, len(l1s))
        on_grid = row < len(L2_PENALTIES)
        if on_grid:
            path = outcome.path[row * len(l1s) :][: len(l1s)]
        else:
            l1s = with_given(l1s, l1)
            column, path = l1s.index(l1), sample.shrink((value, l2) for value in l1s)
        grid = Matrix(
            key="penalty_grid",
            facts={"l1": l1, "l2": l2, "error": float(mean[outcome.chosen]), "tried": len(mean)},
            rows=rounded(L2_PENALTIES),
            columns=rounded(l1_penalties(sample, 2)),
            values=[[*rounded(values)] for values in table],
            chosen=(row, column) if on_grid else None,
        )
        return [coefficient_path(sample, outcome.selection, path, l1s, l1), grid, _shapes()]


def _setting(l1: float, l2: float) -> Setting:
    return {"alpha": l1 + l2, "l1_ratio": l1 / (l1 + l2), "l2": l2}


def _penalties(setting: Setting) -> tuple[float, float]:
    # λ2 is kept beside the two, since 1 − l1_ratio loses it when the target's unit is large.
    alpha, ratio = setting["alpha"], setting["l1_ratio"]
    return alpha * ratio, setting.get("l2", alpha * (1 - ratio))


def _shapes() -> Curves:
    """For two coefficients, where share·‖b‖₁ + (1 − share)·‖b‖² equals one."""
    angle = np.linspace(0, 2 * np.pi, 49)
    length = np.abs(np.cos(angle)) + np.abs(np.sin(angle))
    lines = []
    for name, share in {"ridge": 0, "elastic_net": 0.5, "lasso": 1}.items():
        radius = 2 / (share * length + np.sqrt((share * length) ** 2 + 4 * (1 - share)))
        lines.append(
            line(name, (radius * np.cos(angle)).round(4), (radius * np.sin(angle)).round(4))
        )
    return Curves(key="penalty_shapes", panels={"": lines}, square=True)
