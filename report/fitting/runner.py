"""Runs each method in every fold and resample, and keeps one's failure from the others."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from report.errors import UserError
from report.fitting.workers import Workers
from report.linear.arrays import Array
from report.methods import Method, Outcome, Setting
from report.results.exhibits import Exhibit
from report.study.models import Selection, strengths
from report.study.sample import Sample, Sampler
from report.study.splits import Fold, Part
from report.study.study import Study

log = logging.getLogger("report")


@dataclass
class Run:
    """One method's progress through the study."""

    name: str
    method: Method
    skipped: str | None = None
    failure: BaseException | None = None
    grid: list[Setting] = field(default_factory=list)
    losses: dict[tuple[Part, Part], Array] = field(default_factory=dict)
    """Each setting's loss, by the rows that it was fitted on and scored on."""
    paths: dict[Part, Sequence[Selection]] = field(default_factory=dict)
    chosen: int = 0
    fold_models: list[Selection] = field(default_factory=list)
    masks: dict[int, Array] = field(default_factory=dict)
    """The features that each resample selected."""
    final: Selection = field(init=False)
    exhibits: list[Exhibit] = field(default_factory=list)

    @property
    def alive(self) -> bool:
        return self.skipped is None and self.failure is None

    @contextmanager
    def isolated(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            raise UserError(f"methods.{self.name}: {error}") from None
        except (Exception, SystemExit) as error:
            if self.failure is None:
                self.failure = error
                log.warning("%s failed: %s", self.name, error)
                log.debug("Traceback", exc_info=error)

    def best(self, folds: Sequence[Fold]) -> int:
        """The allowed setting with the lowest loss on these folds; of equals, the simplest."""
        allowed = [at for at, setting in enumerate(self.grid) if self.method.allows(setting)]
        if len(allowed) == 1:
            return allowed[0]
        mean = np.mean([self.losses[fold.train, fold.valid] for fold in folds], axis=0)[allowed]
        return allowed[int(np.argmax(mean <= np.nanmin(mean) * (1 + 1e-9) + 1e-20))]

    def refit(self, sample: Sample) -> Selection:
        return self.method.select(sample, [self.grid[self.chosen]])[0]


def run_methods(
    study: Study, sampler: Sampler, whole: Sample, methods: dict[str, Method], workers: Workers
) -> list[Run]:
    plan, runs = study.plan, [Run(name, method) for name, method in methods.items()]

    def for_each(step: Callable[[Run], object]) -> None:
        for run in runs:
            if run.alive:
                with run.isolated():
                    step(run)

    def prepare(run: Run) -> None:
        run.skipped = str(code) if (code := run.method.skip(whole)) else None
        run.grid = [] if run.skipped else run.method.grid(whole)

    # A fit on one set of rows serves every fold, inner or outer, that trains on that set.
    outer = {fold.train for fold in plan.folds}
    scored_on: dict[Part, set[Part]] = defaultdict(set, {plan.train: set()})
    for fold in (each for top in plan.folds for each in (top, *top.inner)):
        scored_on[fold.train].add(fold.valid)

    def search(train: Part) -> None:
        sample = sampler.sample(train, "fold")

        def fit(run: Run) -> None:
            tuned = len(run.grid) > 1
            if tuned or train in outer:
                path = run.method.select(sample, run.grid)
                for valid in scored_on[train] if tuned else ():
                    run.losses[train, valid] = sampler.losses(valid, path)
                if train in outer or train == plan.train:
                    run.paths[train] = path

        for_each(fit)

    def choose(run: Run) -> None:
        run.chosen = run.best(plan.folds)
        run.fold_models = [run.paths.pop(f.train)[run.best(f.inner)] for f in plan.folds]

    def resample(number: int) -> None:
        sample = sampler.sample(plan.resamples[number], "resample")

        def keep(run: Run) -> None:
            run.masks[number] = strengths(run.refit(sample), len(sample.features)) > 0

        for_each(keep)

    def finish(run: Run) -> None:
        run.final = run.refit(whole)
        losses = np.array([run.losses.get((f.train, f.valid), [np.nan]) for f in plan.folds])
        errors = study.target.error(losses.mean(axis=0))
        spreads = np.std(study.target.error(losses), axis=0, ddof=1) / np.sqrt(len(losses))
        path = run.paths.pop(plan.train, [run.final])
        outcome = Outcome(whole, run.grid, run.chosen, run.final, path, errors, spreads)
        run.exhibits = run.method.explain(outcome)

    for_each(prepare)
    list(workers.map(search, sorted(scored_on, key=len, reverse=True), stage="Tuning on folds"))
    for_each(choose)
    resampled = workers.map(resample, range(len(plan.resamples)), stage="Resampling")
    for_each(finish)
    list(resampled)
    return runs
