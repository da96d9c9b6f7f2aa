"""Chooses a model on the folds, and then lets the test rows score the choice, once."""

from dataclasses import dataclass

import numpy as np

from report.comparison.paired import PairedTest
from report.comparison.scoring import Predicted, validation_rows
from report.fitting.runner import Run
from report.linear.arrays import Index, Matrix
from report.results.verdict import Difference, Equation
from report.study.models import LinearModel
from report.study.study import Study


@dataclass(frozen=True)
class Comparison:
    predictions: dict[str, Predicted]
    recommended: str
    best: str
    close: list[str]
    """The models within one standard error of the best."""
    versus_baseline: dict[str, Difference]
    versus_full: Difference | None
    equation: Equation | None
    unseen_rows: Index
    unseen: Matrix
    """The recommended model's predictions for the test rows or, without any, for the folds'."""

    @property
    def beats_baseline(self) -> bool:
        return self.recommended != "baseline" and self.versus_baseline[self.recommended].better


def compare_models(
    study: Study, runs: dict[str, Run], predictions: dict[str, Predicted]
) -> Comparison:
    on_folds = PairedTest.on(study, validation_rows(study), predictions["baseline"].cv)
    sizes = {"baseline": 0.0} | {name: _size(run) for name, run in runs.items()}
    # A model without features is the baseline under another name.
    rivals = {name: p.cv for name, p in predictions.items() if name == "baseline" or sizes[name]}
    recommended, best, close = _recommend(on_folds, rivals, sizes)

    tested = len(study.plan.test) > 0
    unseen = {name: p.test if tested else p.cv for name, p in predictions.items()}
    final = PairedTest.on(study, study.plan.test, unseen["baseline"]) if tested else on_folds
    against_full = "full" in runs and recommended != "full"
    linear = {name: rivals[name] for name in rivals if 0 < sizes[name] < np.inf}
    equation = None
    if linear and sizes[recommended] == np.inf:
        simplest = _recommend(on_folds, linear, sizes)[0]
        cost = final.compare(unseen[simplest], unseen[recommended])
        equation = Equation(method=simplest, versus_recommended=cost)
    return Comparison(
        predictions=predictions,
        recommended=recommended,
        best=best,
        close=close,
        versus_baseline={name: final.compare(unseen[name], unseen["baseline"]) for name in runs},
        versus_full=final.compare(unseen[recommended], unseen["full"]) if against_full else None,
        equation=equation,
        unseen_rows=final.rows,
        unseen=unseen[recommended],
    )


def _size(run: Run) -> float:
    """How much a reader must take in: trees count as larger than any equation."""
    if not isinstance(run.final, LinearModel):
        return np.inf
    return float(np.count_nonzero(run.final.strength))


def _recommend(
    test: PairedTest, predictions: dict[str, Matrix], sizes: dict[str, float]
) -> tuple[str, str, list[str]]:
    """The smallest model within one standard error of the best, the best, and all that close.

    The error is that of the paired difference, since the rows' own difficulty is shared.
    """
    losses = {name: test.losses(predicted) for name, predicted in predictions.items()}
    # Rounded, so that equal models are told apart by their order and not by rounding error.
    means = {name: float(f"{loss.mean():.7g}") for name, loss in losses.items()}
    best = min(means, key=means.__getitem__)
    close = [
        name
        for name, loss in losses.items()
        if means[name] - means[best] <= test.standard_error(loss - losses[best])[0] + 1e-20
    ]
    return min(close, key=lambda name: (sizes[name], means[name])), best, close
