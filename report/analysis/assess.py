"""From a dataset to Results: run the methods, compare them, decide the verdict and check it."""

from dataclasses import dataclass

import numpy as np

from report.analysis import records
from report.analysis.estimator import as_estimator
from report.checks import check_models, check_table, failure_of
from report.checks.models import Evaluation
from report.comparison import scoring
from report.comparison.choice import Comparison, compare_models
from report.comparison.enough import enough_features
from report.config import Config
from report.dataset import Dataset
from report.fitting.runner import Run, run_methods
from report.fitting.workers import Progress, Workers, open_workers
from report.linear.arrays import Vector
from report.methods import Method
from report.results import Baseline, MethodResult, Results
from report.results.exhibits import Exhibit
from report.results.verdict import Finding, Verdict
from report.study.models import LinearModel
from report.study.sample import Sample, Sampler
from report.study.study import Study, build_study
from report.verdict import decide_features

FEWEST_DIAGNOSED = 10


@dataclass(frozen=True)
class Assessment:
    results: Results
    upcoming: Vector | None
    """For `Dataset.upcoming`: what the recommended method, refitted on all the rows, predicts."""


def assess(
    dataset: Dataset, config: Config, methods: dict[str, Method], progress: Progress | None = None
) -> Assessment:
    with open_workers(config.study.jobs, progress) as workers:
        return _assess(dataset, config, methods, workers)


def _assess(
    dataset: Dataset, config: Config, methods: dict[str, Method], workers: Workers
) -> Assessment:
    study = build_study(dataset, config)
    sampler = Sampler(study, workers.map)
    whole = sampler.sample(study.plan.train, "final")
    evidence = workers.start(lambda: decide_features(study, config.study.fdr))
    runs = run_methods(study, sampler, whole, methods, workers)
    fits = _describe_fits(study, whole, runs)

    predictions = {"baseline": scoring.predict_baseline(study)}
    predictions |= scoring.predict_methods(study, [run for run in runs if run.alive], workers)
    ran = {run.name: run for run in runs if run.alive}
    comparison = compare_models(study, ran, predictions)
    outcomes = {run.name: _outcome(study, run, fits, comparison) for run in runs}
    baseline = Baseline(
        name=study.target.baseline_name(study.history),
        **scoring.score_parts(study, predictions["baseline"]),
    )
    chosen, enough = ran.get(comparison.recommended), None
    if chosen and comparison.beats_baseline:
        enough = enough_features(study, sampler, whole, list(ran.values()), chosen, workers)
    verdict = Verdict(
        beats_baseline=comparison.beats_baseline,
        recommended=comparison.recommended,
        best=comparison.best,
        versus_full=comparison.versus_full,
        equation=comparison.equation,
        enough=enough,
        **evidence(),
    )

    findings = check_table(study)
    evaluation = Evaluation(study, ran, outcomes, baseline, verdict, comparison.close, findings)
    diagnostics, failures = diagnose(study, comparison)
    results = Results(
        data=records.describe_data(study, dataset),
        split=records.describe_split(study),
        baseline=baseline,
        methods=outcomes,
        verdict=verdict,
        diagnostics=diagnostics,
        findings=findings + check_models(evaluation) + failures,
        provenance=records.describe_provenance(config),
        predictions=records.prediction_table(study, predictions),
        estimator=as_estimator(study, chosen.method, chosen.grid[chosen.chosen], chosen.final)
        if chosen
        else as_estimator(study, None, {}, whole.fit(np.zeros(len(whole.features), dtype=bool))),
    )
    if dataset.upcoming is None or chosen is None:
        return Assessment(results, None)
    model = chosen.refit(sampler.sample(tuple(range(len(study.plan.chunks))), "final"))
    predicted = study.predict(model, study.encoder.transform(dataset.upcoming))
    return Assessment(results, study.target.decode(predicted))


def _describe_fits(study: Study, whole: Sample, runs: list[Run]) -> dict[str, MethodResult]:
    """Before the models are compared, so that one that cannot be described drops out in time."""
    fits = {}
    for run in (run for run in runs if run.alive):
        with run.isolated():
            bic = whole.bic(run.final) if isinstance(run.final, LinearModel) else None
            fields = records.describe_fit(study, run) | {"status": "ran", "train": {"bic": bic}}
            fits[run.name] = MethodResult.model_validate(fields)
            fits[run.name].model_dump_json()  # a plug-in's exhibit may hold what JSON cannot
    return fits


def _outcome(
    study: Study, run: Run, fits: dict[str, MethodResult], comparison: Comparison
) -> MethodResult:
    if run.skipped:
        return MethodResult(status="skipped", reason=run.skipped)
    if run.failure:
        return MethodResult(status="failed", reason=type(run.failure).__name__)
    fit, scores = fits[run.name], scoring.score_parts(study, comparison.predictions[run.name])
    scores["train"] |= fit.train
    versus = {"versus_baseline": comparison.versus_baseline[run.name]}
    return MethodResult.model_validate(dict(fit) | scores | versus)


def diagnose(study: Study, comparison: Comparison) -> tuple[list[Exhibit], list[Finding]]:
    """How the recommended model errs on unseen rows; or the finding that this could not be told."""
    predicted, rows = scoring.known(comparison.unseen, comparison.unseen_rows)
    if len(rows) < FEWEST_DIAGNOSED:
        return [], []
    try:
        return study.target.diagnostics(predicted, rows), []
    except Exception as error:
        return [], [failure_of("diagnostics", error)]
