"""Exhibits that several methods show."""

from collections.abc import Sequence

import numpy as np

from report.linear.arrays import Array
from report.methods.base import Outcome
from report.results.exhibits import Bars, Curves, Exhibit, Line, line, rounded
from report.results.record import Facts
from report.study.models import LinearModel
from report.study.sample import Sample

MOST_LINES = 8


def error_line(outcome: Outcome, x: Sequence[float]) -> Line:
    """The error on the folds for each setting, in a band of one standard error."""
    order = np.argsort(x, kind="stable")
    mean, spread = outcome.errors[order], outcome.spreads[order]
    band = list(zip(rounded(mean - spread), rounded(mean + spread), strict=True))
    return line("cv", np.array(x)[order], mean).model_copy(update={"band": band})


def search_facts(outcome: Outcome, x: Sequence[float]) -> Facts:
    mean = outcome.errors
    return {
        "chosen": x[outcome.chosen],
        "error": float(mean[outcome.chosen]),
        "best": x[int(mean.argmin())],
        "best_error": float(mean.min()),
        "tried": len(x),
    }


def validation(key: str, outcome: Outcome, x: Sequence[float], log_x: bool) -> Curves:
    return Curves(
        key=key,
        facts=search_facts(outcome, x),
        panels={"": [error_line(outcome, x)]},
        log_x=log_x,
        chosen_x=x[outcome.chosen],
    )


def slopes(sample: Sample, coef: Array) -> Array:
    """The target's change for one standard deviation of each term; of 3+ classes, its length."""
    if coef.shape[1] > 1:
        return np.asarray(np.linalg.norm(coef[1:], axis=1))
    return np.asarray(coef[1:, 0] * sample.target.scale)


def path_lines(sample: Sample, x: Array | Sequence[float], path: Array, terms: Array) -> list[Line]:
    """`path` has a row for each x, and a column a term."""
    names = sample.encoder.term_names
    return [line(names[t], x, path[:, t]).model_copy(update={"literal": True}) for t in terms]


def coefficient_path(
    sample: Sample, final: LinearModel, models: Sequence[LinearModel], x: list[float], at: float
) -> Curves:
    """The leading terms' coefficients against the penalty, which is `at` in the final model."""
    path = np.array([slopes(sample, model.coef) for model in models])
    sizes, peaks = np.abs(slopes(sample, final.coef)), np.abs(path).max(axis=0)
    leaders = np.lexsort((-peaks, -sizes))[: min(MOST_LINES, max(1, np.count_nonzero(peaks)))]
    return Curves(
        key="coefficient_path",
        facts={
            "leader": sample.encoder.term_names[leaders[0]] if sizes.any() else None,
            "kept": int(np.count_nonzero(final.strength)),
            "total": len(sample.features),
        },
        panels={"": path_lines(sample, x, path, leaders)},
        log_x=True,
        chosen_x=at,
        omitted=len(sizes) - len(leaders),
    )


def alpha_exhibits(outcome: Outcome) -> list[Exhibit]:
    """The path and the validation curve of a method with one penalty."""
    alphas = [setting["alpha"] for setting in outcome.grid]
    chosen = alphas[outcome.chosen]
    return [
        coefficient_path(outcome.sample, outcome.selection, outcome.path, alphas, chosen),
        validation("penalty_search", outcome, alphas, log_x=True),
    ]


def ranked_bars(
    key: str,
    labels: Sequence[str],
    series: dict[str, Array],
    facts: Facts,
    intervals: Array | None = None,
    chosen: Array | None = None,
    threshold: float | None = None,
) -> Bars:
    """Sorted by the first series."""
    order = np.argsort(-next(iter(series.values())), kind="stable")
    return Bars(
        key=key,
        facts={"leader": labels[order[0]], **facts},
        labels=[labels[at] for at in order],
        series={name: [*rounded(values[order])] for name, values in series.items()},
        intervals=None if intervals is None else [(*rounded(i),) for i in intervals[order]],  # type: ignore[misc]
        chosen=None if chosen is None else chosen[order].tolist(),
        threshold=threshold,
    )
