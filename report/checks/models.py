"""Checks on the fitted models and their scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from report.checks.influence import dominant_rows
from report.fitting.runner import Run
from report.results import Baseline, MethodResult, Scores
from report.results.record import Facts
from report.results.verdict import Finding, Severity, Verdict
from report.study.caps import PREVIEW_ROWS, subsample
from report.study.models import LinearModel
from report.study.study import Study


@dataclass(frozen=True)
class Evaluation:
    study: Study
    runs: dict[str, Run]
    """Those that ran."""
    methods: dict[str, MethodResult]
    baseline: Baseline
    verdict: Verdict
    close: list[str]
    """The models within one standard error of the best."""
    table_findings: list[Finding]

    @property
    def recommended(self) -> MethodResult | None:
        return self.methods.get(self.verdict.recommended)

    def error(self, scores: Scores) -> float:
        return scores.get(self.study.target.error_metric) or 0

    def severity(self, methods: list[str]) -> Severity:
        return "warning" if self.verdict.recommended in methods else "note"


def too_good(evaluation: Evaluation) -> Iterator[Finding]:
    """Several columns together leave next to nothing of the baseline's error on unseen rows."""
    method = evaluation.recommended
    named = {f.facts["kind"] for f in evaluation.table_findings if f.code in ("leak", "suspicious")}
    if method and len(evaluation.study.layout.rows) >= 100 and named <= {"set_aside"}:
        ratio = evaluation.error(method.cv) / (evaluation.error(evaluation.baseline.cv) or 1)
        target = evaluation.study.target
        if (left := ratio ** (1 / target.error_power)) < target.too_good_share:
            leaders = [group[0] for group in evaluation.verdict.confirmed] or method.selected
            yield Finding(
                code="suspicious",
                severity="warning",
                columns=leaders[:5],
                facts={"kind": "together", "explained": 1 - left},
            )


def losing(evaluation: Evaluation) -> Iterator[Finding]:
    """Models that are clearly worse than the baseline, or whose R² on unseen rows is negative."""
    ran = {name: evaluation.methods[name] for name in evaluation.runs}
    r2 = {name: (method.test or method.cv).get("r2") for name, method in ran.items()}
    negative = {name: value for name, value in r2.items() if value is not None and value < 0}
    worse = [name for name, m in ran.items() if m.versus_baseline and m.versus_baseline.worse]
    if worse:
        yield Finding(
            code="loses_to_baseline",
            severity=evaluation.severity(worse),
            facts={"methods": worse, "all": len(worse) == len(ran)},
        )
    if negative:
        yield Finding(
            code="negative_r2",
            severity=evaluation.severity(list(negative)),
            facts={"methods": list(negative), "lowest": min(negative.values())},
        )


def not_converged(evaluation: Evaluation) -> Iterator[Finding]:
    """A solver that ran out of steps; or classes that separate, so that a plain fit has no end."""
    finals = {
        n: run.final for n, run in evaluation.runs.items() if isinstance(run.final, LinearModel)
    }
    stopped = [name for name, model in finals.items() if not model.converged]
    separated = [name for name, model in finals.items() if model.l2 and not model.shrunken]
    for kind, names in {"steps": stopped, "separated": separated}.items():
        if names:
            yield Finding(
                code="not_converged",
                severity=evaluation.severity(names),
                facts={"kind": kind, "methods": names},
            )


def one_row(evaluation: Evaluation) -> Iterator[Finding]:
    """Coefficients that rest on one training row, which holds most of what sets the term apart
    from the others."""
    for row, shares in islice(dominant_rows(evaluation.study).items(), 5):
        names = list(shares)
        used = evaluation.recommended and set(names) & set(evaluation.recommended.selected[:5])
        yield Finding(
            code="one_row",
            severity="warning" if used else "note",
            columns=names,
            facts={"row": row + 1, "share": min(shares.values())},
        )


def drift(evaluation: Evaluation) -> Iterator[Finding]:
    """Columns whose test rows lie a full standard deviation from the training rows' mean."""
    study = evaluation.study
    rows = subsample(study.plan.test, PREVIEW_ROWS)
    if len(rows) < 20:
        return
    names = [study.target.name, *study.encoder.numbers]
    y = study.target.y[rows].mean(axis=0) - study.target.y[study.train].mean(axis=0)
    target = np.abs(y / np.maximum(study.target.y[study.train].std(axis=0), 0.1)).max()
    x = study.terms(rows)[:, : len(names) - 1]
    # Both the mean and the median must move, so that one wild row is not called drift.
    middle = np.median(x, axis=0) - np.median(study.sampled_terms[:, : len(names) - 1], axis=0)
    shifts = np.append(target, np.minimum(np.abs(x.mean(axis=0)), np.abs(middle)))
    chance = np.sqrt(2 * np.log(100 * len(names)) * (1 / len(rows) + 1 / len(study.train)))
    moved = [names[at] for at in np.argsort(-shifts, kind="stable") if shifts[at] > max(1, chance)]
    if moved:
        leaders = [names[0], *evaluation.recommended.selected[:3]] if evaluation.recommended else []
        yield Finding(
            code="drift",
            severity="warning" if set(moved) & set(leaders) else "note",
            columns=moved,
            facts={"shift": float(shifts.max())},
        )


def overfitting(evaluation: Evaluation) -> Iterator[Finding]:
    """Linear models with half as much error again on the folds as on their own rows. A forest
    always fits its own rows closely."""
    errors = {
        name: (
            evaluation.error(evaluation.methods[name].train),
            evaluation.error(evaluation.methods[name].cv),
        )
        for name, run in evaluation.runs.items()
        if isinstance(run.final, LinearModel)
    }
    floor = 1e-6 * evaluation.error(evaluation.baseline.cv)
    names = [name for name, (train, cv) in errors.items() if cv > 1.5 * train + floor]
    if names:
        shown = (
            evaluation.verdict.recommended if evaluation.verdict.recommended in names else names[0]
        )
        train, cv = errors[shown]
        facts: Facts = {"methods": names, "method": shown, "train": train, "cv": cv}
        yield Finding(code="overfitting", severity="note", facts=facts)


def unstable(evaluation: Evaluation) -> Iterator[Finding]:
    """The recommended model keeps features that most resamples do not."""
    method = evaluation.recommended
    if method and method.stability is not None and method.stability < 0.4:
        shaky = [name for name in method.selected if method.frequency.get(name, 0) < 0.5]
        if shaky:
            yield Finding(
                code="unstable_selection",
                severity="warning" if len(shaky) > len(method.selected) / 2 else "note",
                columns=shaky,
                facts={"method": evaluation.verdict.recommended, "stability": method.stability},
            )


def ties(evaluation: Evaluation) -> Iterator[Finding]:
    """Models that the folds cannot tell from the recommended one, yet that keep other features."""
    if method := evaluation.recommended:
        rivals = [
            name
            for name in evaluation.close
            if name in evaluation.runs
            and not set(method.selected) <= set(evaluation.methods[name].selected)
        ]
        if rivals:
            kept = [set(evaluation.methods[name].selected) for name in rivals]
            yield Finding(
                code="tie",
                severity="note",
                columns=[name for name in method.selected if any(name not in k for k in kept)],
                facts={"method": evaluation.verdict.recommended, "methods": rivals},
            )
