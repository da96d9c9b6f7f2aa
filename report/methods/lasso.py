"""Lasso: RSS/2n + alpha·‖b‖₁, as in scikit-learn's `Lasso`. For classes, alpha is 1/(C·n)."""

from pydantic import PositiveFloat

from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import alpha_exhibits
from report.methods.grids import l1_penalties, with_given
from report.results.exhibits import Exhibit
from report.study.models import LinearModel
from report.study.sample import Sample


class Lasso(Method):
    position = 5

    alpha: PositiveFloat | None = None

    def grid(self, sample: Sample) -> list[Setting]:
        return [{"alpha": alpha} for alpha in with_given(l1_penalties(sample, 1.4), self.alpha)]

    def select(self, sample: Sample, grid: list[Setting]) -> list[LinearModel]:
        return sample.shrink((setting["alpha"], 0) for setting in grid)

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        return alpha_exhibits(outcome)
