"""How few features are enough: the error on the folds as the leading ones are added.

Each fold ranks the features on its own training rows. Where trees predict best, they rank and
fit; otherwise forward selection ranks, and the fit is linear.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from report.comparison.forward import forward_selection
from report.comparison.scoring import known
from report.fitting.runner import Run
from report.fitting.workers import Workers
from report.linear.arrays import Matrix
from report.methods.boosting import BoostedTrees, quick_fit
from report.results.verdict import Enough
from report.study.caps import PREVIEW_ROWS, subsample
from report.study.models import LinearModel, Selection, strongest_first
from report.study.sample import Sample, Sampler
from report.study.study import Study

SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20)
NEARLY_ALL = 0.95
SIZES_BEYOND = 2
"""Past the size that is enough, to show that the curve stays flat."""
FEWEST_FEATURES = 3
SCORED_ROWS = 2500
"""Folds are added until they hold so many rows."""


class Trial:
    """One fold's predictions, from no feature, from the leading ones, and from all."""

    def __init__(self, study: Study, sampler: Sampler, runs: list[Run], at: int) -> None:
        fold, models = study.plan.folds[at], [run.fold_models[at] for run in runs]
        rows = subsample(study.plan.rows(fold.valid), PREVIEW_ROWS)
        baseline = study.target.baseline(study.history, study.plan.rows(fold.train), rows)
        self.with_none, self.rows = known(baseline, rows)
        self._sample, self._matrix = sampler.sample(fold.train, "fold"), study.encoded(self.rows)
        self._by_trees = isinstance(models[0], BoostedTrees)
        self._ranking, self._leaders = _ranking(self._sample, models[0]), list[int]()
        # The light trees are measured against their own kind.
        models = [quick_fit(self._sample)] if self._by_trees else models
        self.with_all = [model.predict(self._matrix) for model in models]

    def with_leading(self, size: int) -> Matrix:
        self._leaders += islice(self._ranking, size - len(self._leaders))
        kept = np.isin(np.arange(len(self._sample.features)), self._leaders)
        if self._by_trees:
            return quick_fit(self._sample, np.flatnonzero(kept)).predict(self._matrix)
        return self._sample.fit(kept).predict(self._matrix)


def enough_features(
    study: Study, sampler: Sampler, whole: Sample, runs: list[Run], chosen: Run, workers: Workers
) -> Enough | None:
    """None where the methods that ran have no way to rank and refit."""
    total, is_linear = len(study.encoder.features), isinstance(chosen.final, LinearModel)
    kind = LinearModel if is_linear else BoostedTrees
    alike = [run for run in runs if isinstance(run.final, kind)]
    if total < FEWEST_FEATURES or not alike:
        return None
    trials = list(workers.map(partial(Trial, study, sampler, alike), _folds(study)))
    rows = np.concatenate([trial.rows for trial in trials])

    def loss(predicted: list[Matrix]) -> float:
        return study.target.mean_loss(np.vstack(predicted), rows)

    with_none = loss([trial.with_none for trial in trials])
    with_all = min(loss([trial.with_all[at] for trial in trials]) for at in range(len(alike)))
    if not with_all < with_none:
        return None

    losses = {0: with_none}

    def share(size: int) -> float:
        """Fewer may do better than all, so the yardstick is the best fit of any size."""
        return (with_none - losses[size]) / (with_none - min(with_all, *losses.values()))

    for size in (size for size in SIZES if size < total):
        losses[size] = loss(list(workers.map(partial(Trial.with_leading, size=size), trials)))
        count = next((tried for tried in losses if share(tried) >= NEARLY_ALL), 0)
        if count and sum(tried > count for tried in losses) >= SIZES_BEYOND:
            break
    leaders = islice(_ranking(whole, alike[0].final), count)
    return Enough(
        columns=[study.encoder.features[at] for at in leaders],
        share=share(count or max(losses)),
        sizes=list(losses),
        errors=[study.target.error(one) for one in losses.values()],
        error_with_all=study.target.error(with_all),
        by_trees=not is_linear,
    )


def _folds(study: Study) -> list[int]:
    """From the last, which in time order has the most rows to learn from."""
    sizes = [len(study.plan.rows(fold.valid)) for fold in study.plan.folds][::-1]
    before = np.cumsum(sizes) - sizes
    return list(range(len(sizes)))[::-1][: int(np.sum(before < SCORED_ROWS))]


def _ranking(sample: Sample, model: Selection) -> Iterator[int]:
    if isinstance(model, BoostedTrees):
        return map(int, strongest_first(model.gain))
    return forward_selection(sample)
