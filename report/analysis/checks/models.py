"""Checks on the fitted models and their scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from report.analysis.influence import dominant_rows
from report.analysis.runner import Run
from report.results import Baseline, MethodResult, Scores
from report.results.record import Facts
from report.results.verdict import Finding, Severity, Verdict
from report.study.models import LinearModel
from report.study.study import Study, thin


@dataclass(frozen=True)
class Judged:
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
        return scores.get("rmse" if self.study.task == "regression" else "log_loss") or 0

    def severity(self, methods: list[str]) -> Severity:
        return "warning" if self.verdict.recommended in methods else "note"


def too_good(judged: Judged) -> Iterator[Finding]:
    """Several columns together leave next to nothing of the baseline's error on unseen rows."""
    method = judged.recommended
    named = {f.facts["kind"] for f in judged.table_findings if f.code in ("leak", "suspicious")}
    if method and len(judged.study.layout.rows) >= 100 and named <= {"set_aside"}:
        ratio = judged.error(method.cv) / (judged.error(judged.baseline.cv) or 1)
        left, bar = (ratio**2, 0.001) if judged.study.task == "regression" else (ratio, 0.02)
        if left < bar:
            leaders = [group[0] for group in judged.verdict.confirmed] or method.selected
            yield Finding(
                code="suspicious",
                severity="warning",
                columns=leaders[:5],
                facts={"kind": "together", "explained": 1 - left},
            )


def losing(judged: Judged) -> Iterator[Finding]:
    """Models that are clearly worse than the baseline, or whose R² on unseen rows is negative."""
    ran = {name: judged.methods[name] for name in judged.runs}
    r2 = {name: (method.test or method.cv).get("r2") for name, method in ran.items()}
    negative = {name: value for name, value in r2.items() if value is not None and value < 0}
    worse = [name for name, m in ran.items() if m.versus_baseline and m.versus_baseline.worse]
    if worse:
        yield Finding(
            code="loses_to_baseline",
            severity=judged.severity(worse),
            facts={"methods": worse, "all": len(worse) == len(ran)},
        )
    if negative:
        yield Finding(
            code="negative_r2",
            severity=judged.severity(list(negative)),
            facts={"methods": list(negative), "lowest": min(negative.values())},
        )


def not_converged(judged: Judged) -> Iterator[Finding]:
    """A solver that ran out of steps; or classes that separate, so that a plain fit has no end."""
    finals = {n: run.final for n, run in judged.runs.items() if isinstance(run.final, LinearModel)}
    stopped = [name for name, model in finals.items() if not model.converged]
    separated = [name for name, model in finals.items() if model.l2 and not model.shrunken]
    for kind, names in {"steps": stopped, "separated": separated}.items():
        if names:
            yield Finding(
                code="not_converged",
                severity=judged.severity(names),
                facts={"kind": kind, "methods": names},
            )


def one_row(judged: Judged) -> Iterator[Finding]:
    """Coefficients that rest on one training row, which holds most of what sets the term apart
    from the others."""
    for row, shares in islice(dominant_rows(judged.study).items(), 5):
        names = list(shares)
        used = judged.recommended and set(names) & set(judged.recommended.selected[:5])
        yield Finding(
            code="one_row",
            severity="warning" if used else "note",
            columns=names,
            facts={"row": row + 1, "share": min(shares.values())},
        )


def drift(judged: Judged) -> Iterator[Finding]:
    """Columns whose test rows lie a full standard deviation from the training rows' mean."""
    study = judged.study
    rows = thin(study.plan.test, 5000)
    if len(rows) < 20:
        return
    names = [study.layout.target, *study.encoder.numbers]
    y = study.y[rows].mean(axis=0) - study.y[study.train].mean(axis=0)
    target = np.abs(y / np.maximum(study.y[study.train].std(axis=0), 0.1)).max()
    x = study.terms(rows)[:, : len(names) - 1]
    # Both the mean and the median must move, so that one wild row is not called drift.
    middle = np.median(x, axis=0) - np.median(study.glimpse[:, : len(names) - 1], axis=0)
    shifts = np.append(target, np.minimum(np.abs(x.mean(axis=0)), np.abs(middle)))
    chance = np.sqrt(2 * np.log(100 * len(names)) * (1 / len(rows) + 1 / len(study.train)))
    moved = [names[at] for at in np.argsort(-shifts, kind="stable") if shifts[at] > max(1, chance)]
    if moved:
        leaders = [names[0], *judged.recommended.selected[:3]] if judged.recommended else []
        yield Finding(
            code="drift",
            severity="warning" if set(moved) & set(leaders) else "note",
            columns=moved,
            facts={"shift": float(shifts.max())},
        )


def overfitting(judged: Judged) -> Iterator[Finding]:
    """Linear models with half as much error again on the folds as on their own rows. A forest
    always fits its own rows closely."""
    errors = {
        name: (judged.error(judged.methods[name].train), judged.error(judged.methods[name].cv))
        for name, run in judged.runs.items()
        if isinstance(run.final, LinearModel)
    }
    floor = 1e-6 * judged.error(judged.baseline.cv)
    names = [name for name, (train, cv) in errors.items() if cv > 1.5 * train + floor]
    if names:
        shown = judged.verdict.recommended if judged.verdict.recommended in names else names[0]
        train, cv = errors[shown]
        facts: Facts = {"methods": names, "method": shown, "train": train, "cv": cv}
        yield Finding(code="overfitting", severity="note", facts=facts)


def unstable(judged: Judged) -> Iterator[Finding]:
    """The recommended model keeps features that most resamples do not."""
    method = judged.recommended
    if method and method.stability is not None and method.stability < 0.4:
        shaky = [name for name in method.selected if method.frequency.get(name, 0) < 0.5]
        if shaky:
            yield Finding(
                code="unstable_selection",
                severity="warning" if len(shaky) > len(method.selected) / 2 else "note",
                columns=shaky,
                facts={"method": judged.verdict.recommended, "stability": method.stability},
            )


def ties(judged: Judged) -> Iterator[Finding]:
    """Models that the folds cannot tell from the recommended one, yet that keep other features."""
    if method := judged.recommended:
        rivals = [
            name
            for name in judged.close
            if name in judged.runs
            and not set(method.selected) <= set(judged.methods[name].selected)
        ]
        if rivals:
            kept = [set(judged.methods[name].selected) for name in rivals]
            yield Finding(
                code="tie",
                severity="note",
                columns=[name for name in method.selected if any(name not in k for k in kept)],
                facts={"method": judged.verdict.recommended, "methods": rivals},
            )
