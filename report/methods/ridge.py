"""Ridge: RSS + alpha·‖b‖², as in scikit-learn's `Ridge`. For classes, alpha is 1/C."""

import numpy as np
from pydantic import PositiveFloat

from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import alpha_exhibits
from report.methods.grids import with_given
from report.results.exhibits import Exhibit
from report.study.models import LinearModel
from report.study.sample import Sample


class Ridge(Method):
    position = 4

    alpha: PositiveFloat | None = None

    def grid(self, sample: Sample) -> list[Setting]:
        low, high = 1e-5, 10.0 * max(10, len(sample.features))
        if not sample.scaling.standardize:
            low, high = (
                low * sample.encoder.scale.min() ** 2,
                high * sample.encoder.scale.max() ** 2,
            )
        alphas = (sample.n * np.geomspace(high, low, 20)).tolist()
        return [{"alpha": alpha} for alpha in with_given(alphas, self.alpha)]

    def select(self, sample: Sample, grid: list[Setting]) -> list[LinearModel]:
        return sample.shrink((0, setting["alpha"] / sample.size) for setting in grid)

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        return alpha_exhibits(outcome)
