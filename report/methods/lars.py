"""Least angle regression, stopped when `n_features` have entered."""

from itertools import islice

import numpy as np
from pydantic import PositiveInt

from report.linear.arrays import Array
from report.linear.lar import least_angle
from report.linear.squares import Squares
from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import MOST_LINES, path_lines, validation
from report.methods.grids import sizes
from report.results.exhibits import Curves, Exhibit, Table, rounded
from report.study.models import LinearModel
from report.study.sample import Sample

MOST_TRIED = 300
MOST_DRAWN = 60


class Lars(Method):
    position = 7

    n_features: PositiveInt | None = None

    def skip(self, sample: Sample) -> str | None:
        return None if isinstance(sample.problem, Squares) else "regression_only"

    def grid(self, sample: Sample) -> list[Setting]:
        most = max(min(MOST_TRIED, sample.n - 1), self.n_features or 0)
        return [{"n_features": size} for size in sizes(sample, self.n_features) if size <= most]

    def select(self, sample: Sample, grid: list[Setting]) -> list[LinearModel]:
        wanted = [setting["n_features"] for setting in grid]
        problem = _squares(sample)
        entered: set[int] = set()
        by_size = [np.zeros(len(sample.encoder.terms))]
        for term, slopes in least_angle(problem):
            entered.add(sample.encoder.owner[term])
            if len(entered) > max(wanted):
                break
            by_size[len(entered) :] = [slopes]  # a category's later levels add no feature
        chosen = (by_size[min(size, len(by_size) - 1)] for size in wanted)
        return [LinearModel(np.append(problem.mean, b)[:, None], sample.scaling) for b in chosen]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        from sklearn.linear_model import lars_path

        sample, problem = outcome.sample, _squares(outcome.sample)
        steps = list(islice(least_angle(problem), MOST_DRAWN))
        counts = [setting["n_features"] for setting in outcome.grid]
        if not steps:
            return [validation("size_search", outcome, counts, log_x=False)]
        terms = np.array([term for term, _ in steps])
        path = np.array([np.zeros(len(problem.xy)), *(slopes for _, slopes in steps)])
        lasso = lars_path(problem.x, problem.y, method="lasso", max_iter=2 * MOST_DRAWN)[2].T
        if len(steps) == MOST_DRAWN:
            lasso = lasso[: np.searchsorted(_norms(lasso), _norms(path)[-1]) + 1]
        total = problem.y @ problem.y
        r2 = [1 - np.sum((problem.y - problem.x @ slopes) ** 2) / total for slopes in path[1:]]
        left = (lasso[:-1] != 0) & (np.abs(lasso[1:]) < 1e-12)
        names, unit = sample.encoder.term_names, sample.target.scale
        return [
            Curves(
                key="lars_path",
                facts={
                    "leader": names[terms[0]],
                    "steps": len(steps),
                    "lasso_steps": len(lasso) - 1,
                    "dropped": [names[term] for term in np.flatnonzero(left.any(axis=0))],
                },
                panels={
                    name: path_lines(sample, _norms(b) * unit, b * unit, terms[:MOST_LINES])
                    for name, b in {"lars": path, "lasso": lasso}.items()
                },
                chosen_x=float(np.abs(outcome.selection.coef[1:]).sum() * unit),
                omitted=len(names) - len(terms[:MOST_LINES]),
            ),
            Table(
                key="entry_order",
                facts={"leader": names[terms[0]], "kept": counts[outcome.chosen]},
                labels=[names[term] for term in terms],
                columns={"step": [*range(1, len(steps) + 1)], "r2": [*rounded(r2)]},
            ),
            validation("size_search", outcome, counts, log_x=False),
        ]


def _squares(sample: Sample) -> Squares:
    assert isinstance(sample.problem, Squares)
    return sample.problem


def _norms(path: Array) -> Array:
    return np.asarray(np.abs(path).sum(axis=1))
