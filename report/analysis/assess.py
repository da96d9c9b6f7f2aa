"""From a dataset to its Results: run the methods, judge them, weigh the evidence, check it all."""

import numpy as np

from report.analysis import records, scoring
from report.analysis.checks import check_models, check_table, failure_of
from report.analysis.checks.models import Judged
from report.analysis.comparison import Judge, recommend
from report.analysis.diagnostics import diagnose
from report.analysis.estimator import hand_over
from report.analysis.evidence import weigh_evidence
from report.analysis.market import conclude
from report.analysis.runner import Run, run_methods
from report.analysis.workers import Progress, Workers, open_workers
from report.config import Config
from report.dataset import Dataset, Quoted
from report.methods import Method
from report.results import Baseline, MethodResult, Results
from report.results.implied import with_implied_findings
from report.results.verdict import Verdict
from report.study.models import LinearModel
from report.study.sample import Sample, Sampler
from report.study.study import Study, build_study


def assess(
    dataset: Dataset, config: Config, methods: dict[str, Method], progress: Progress | None = None
) -> Results:
    with open_workers(config.study.jobs, progress) as workers:
        return _assess(dataset, config, methods, workers)


def _assess(
    dataset: Dataset, config: Config, methods: dict[str, Method], workers: Workers
) -> Results:
    returns = dataset.quoted is not None and dataset.quoted.returns
    study = build_study(dataset, config)
    plan = study.plan
    sampler = Sampler(study, workers.map)
    whole = sampler.sample(plan.train, "final")
    evidence = workers.start(lambda: weigh_evidence(study, config.study.fdr, returns))
    runs = run_methods(study, sampler, whole, methods, workers)

    fits = _describe_fits(study, whole, runs)
    predictions = {"baseline": scoring.predict_baseline(study, returns)}
    predictions |= scoring.predict_methods(study, [run for run in runs if run.alive], workers)
    ran = {run.name: run for run in runs if run.alive}

    # The choice is made on the folds. Test rows only ever score it.
    on_folds = Judge.on(study, scoring.validation_rows(study), predictions["baseline"].cv)
    sizes = {"baseline": 0.0} | {name: _size(run) for name, run in ran.items()}
    rivals = {name: p.cv for name, p in predictions.items() if name == "baseline" or sizes[name]}
    recommended, best, close = recommend(on_folds, rivals, sizes)
    unseen = {name: p.test if len(plan.test) else p.cv for name, p in predictions.items()}
    judge = Judge.on(study, plan.test, unseen["baseline"]) if len(plan.test) else on_folds

    def outcome(run: Run) -> MethodResult:
        if run.skipped:
            return MethodResult(status="skipped", reason=run.skipped)
        if run.failure:
            return MethodResult(status="failed", reason=type(run.failure).__name__)
        fit, scores = fits[run.name], scoring.score_parts(study, predictions[run.name])
        scores["train"] |= fit.train
        versus = judge.compare(unseen[run.name], unseen["baseline"])
        return MethodResult.model_validate(dict(fit) | scores | {"versus_baseline": versus})

    outcomes = {run.name: outcome(run) for run in runs}
    baseline = Baseline(
        name=scoring.name_baseline(study, returns),
        **scoring.score_parts(study, predictions["baseline"]),
    )
    versus = outcomes[recommended].versus_baseline if recommended in ran else None
    against_full = "full" in ran and recommended != "full"
    verdict = Verdict(
        beats_baseline=versus is not None and versus.better,
        recommended=recommended,
        best=best,
        versus_full=judge.compare(unseen[recommended], unseen["full"]) if against_full else None,
        **evidence(),
    )
    findings = check_table(study)
    findings += check_models(Judged(study, ran, outcomes, baseline, verdict, close, findings))
    try:
        diagnostics = diagnose(study, unseen[recommended], judge.rows)
    except Exception as error:
        diagnostics, findings = [], [*findings, failure_of("diagnostics", error)]

    chosen = ran.get(recommended)
    results = Results(
        data=records.describe_data(study, dataset),
        split=records.describe_split(study),
        baseline=baseline,
        methods=outcomes,
        verdict=verdict,
        diagnostics=diagnostics,
        findings=findings,
        provenance=records.describe_provenance(config),
        predictions=records.prediction_table(study, predictions),
        estimator=hand_over(study, chosen.method, chosen.grid[chosen.chosen], chosen.final)
        if chosen
        else hand_over(study, None, {}, whole.fit(np.zeros(len(whole.features), dtype=bool))),
    )
    if dataset.quoted:
        results = conclude(dataset.quoted, results, _next(study, sampler, chosen, dataset.quoted))
    return with_implied_findings(results)


def _size(run: Run) -> float:
    """How much a reader must take in: a forest counts as larger than any equation."""
    if not isinstance(run.final, LinearModel):
        return np.inf
    return float(np.count_nonzero(run.final.strength))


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


def _next(study: Study, sampler: Sampler, run: Run | None, quoted: Quoted) -> float:
    """The recommended method's prediction for the coming session, refitted on all the rows."""
    if run is None:
        return np.nan
    model = run.refit(sampler.sample(tuple(range(len(study.plan.chunks))), "final"))
    predicted = study.predict(model, study.encoder.transform(quoted.upcoming))
    return float(predicted[0, -1] * study.y_scale + study.y_center)
