"""Tests each group of features, and controls the rate of false discoveries among them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.stats import false_discovery_control

from report.linear.arrays import Index, Mask, Matrix, Vector
from report.study.study import Study
from report.verdict.conditional import ConditionalTest, Hypothesis, searched
from report.verdict.controls import Controls
from report.verdict.inputs import Inputs
from report.verdict.nuisance import NuisanceModel, screen

ALL_TESTED_UP_TO, FEWEST_TESTED = 100, 20
SUGGESTIVE = 0.25
"""A feature that needs this false-discovery rate is worth a mention, though most such are false."""
NEAR_THE_BAR = 0.5
"""Of very many groups, those that a rough test puts above this rate get no careful one."""


@dataclass(frozen=True)
class Selection:
    """Each array has an entry for every group."""

    p: Vector
    q: Vector
    confirmed: Mask
    models: list[NuisanceModel]
    """The one in which its evidence is strongest."""
    tests: dict[int, ConditionalTest]
    """In that model, for the groups that had a careful test."""
    explained_away: list[int]
    """The groups that passed the first test and failed the second."""
    inputs: Callable[[NuisanceModel], Inputs]
    """What the flexible fits are built from."""


def select(study: Study, models: list[NuisanceModel], fdr: float) -> Selection:
    table = screens(study, models, [model.always for model in models])
    tests: dict[tuple[int, int], ConditionalTest] = {}
    for group in _worth_testing(table.min(axis=0), fdr).tolist():
        for at, model in enumerate(models):
            if group in model.scope.groups:
                tests[at, group] = Hypothesis(model, (group,)).test()
                table[at, group] = min(1, tests[at, group].p / model.weight)

    def passing(rate: float = fdr) -> list[tuple[int, int]]:
        """Benjamini and Hochberg's procedure, on each group's best test."""
        p, best = table.min(axis=0), table.argmin(axis=0)
        groups = np.flatnonzero(false_discovery_control(p) <= rate).tolist()
        return [(int(best[group]), group) for group in groups if (best[group], group) in tests]

    # A true feature that falls short must not be left out of the others' flexible models.
    likely = sorted(passing(max(fdr, SUGGESTIVE)), key=lambda key: -tests[key].score.explained)
    leaders = [group for _, group in likely]
    inputs = cache(lambda model: searched(model, Inputs.of(study, model.design, leaders)))
    retested: set[tuple[int, int]] = set()
    # When one class's test fails, another's may become the group's best, and needs its own retest.
    while due := set(passing()) - retested:
        for at, group in due:
            others = inputs(models[at]).without(study.groups[group])
            tests[at, group] = Hypothesis(models[at], (group,)).retest(tests[at, group], others)
            table[at, group] = min(1, tests[at, group].p / models[at].weight)
        retested |= due

    p, best = table.min(axis=0), _best_models(study, models, table)
    confirmed = np.isin(np.arange(len(p)), [group for _, group in passing()])
    return Selection(
        p=p,
        q=false_discovery_control(p),
        confirmed=confirmed,
        models=[models[at] for at in best],
        tests={group: test for (at, group), test in tests.items() if at == best[group]},
        explained_away=sorted({group for _, group in retested if not confirmed[group]}),
        inputs=inputs,
    )


def screens(
    study: Study, models: list[NuisanceModel], allowed_for: list[Index], anywhere: bool = False
) -> Matrix:
    """Rough p-values, with a row for each model; 1 outside its scope, unless `anywhere`."""
    table = np.ones((len(models), len(study.groups)))
    for at, (model, columns) in enumerate(zip(models, allowed_for, strict=True)):
        rough = screen(Controls(model.design, columns), len(study.groups)) / model.weight
        judged = slice(None) if anywhere else model.scope.groups
        table[at, judged] = np.minimum(1, rough[judged])
    return table


def _best_models(study: Study, models: list[NuisanceModel], table: Matrix) -> Index:
    every = np.arange(len(study.groups))
    in_scope = np.array([np.isin(every, model.scope.groups) for model in models])
    return np.asarray(np.where(in_scope, table, np.inf).argmin(axis=0))


def _worth_testing(rough: Vector, fdr: float) -> Index:
    if len(rough) <= ALL_TESTED_UP_TO:
        return np.arange(len(rough))
    near = np.sum(false_discovery_control(rough) <= max(NEAR_THE_BAR, 2 * fdr))
    return np.argsort(rough, kind="stable")[: max(near, FEWEST_TESTED)]
