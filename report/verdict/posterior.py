"""Confirms families in a wide table, where no test can allow for all the other features.

A sparse linear model's posterior is sampled (spike and slab: George and McCulloch 1993). The
smallest sets of correlated features that nearly every sampled model draws on are kept, as in
Spector and Janson's BLiP (2024).
"""

from collections.abc import Iterator

import numpy as np

from report.linear.arrays import Index, Mask, Matrix, Vector
from report.study.study import Study
from report.verdict.adjustment import Adjustment
from report.verdict.basis import unit_rows
from report.verdict.conditional import ConditionalTest
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Kind
from report.verdict.families import Branch, Family, branches
from report.verdict.nuisance import NuisanceModel
from report.verdict.score import score

CHAINS, SWEEPS, BURN_IN = 8, 70, 20
"""Several short chains: if they settle on different features, none reaches the bar."""
MOST_IN_MODEL = 15
SLAB_VARIANCES = 4.0 ** np.arange(-2, 4)
"""Of a standardised coefficient, against the noise's. Each is equally likely beforehand."""
SELDOM = 0.004
"""Features that fewer of the sampled models hold are in no family."""
SURE = 0.25
"""A branch is trimmed only while its doubt stays under this part of the error rate. Going to the
very bar would spend all of that rate on making it a little shorter."""


class Chain:
    """A Gibbs sampler over which columns are in the model. The coefficients and the noise's
    variance are integrated out, and each of a fixed number of slots holds a column or none."""

    def __init__(self, x: Matrix, y: Vector, freedom: int) -> None:
        self._x, self._freedom = x, freedom
        self._xy, self._yy, self._xx = x @ y, float(y @ y), np.sum(x**2, axis=1)
        self._gram_rows: dict[int, Vector] = {}

    def models(self, rng: np.random.Generator) -> Iterator[list[int]]:
        slots = [-1] * max(1, min(MOST_IN_MODEL, self._freedom // 4))
        ridge = 1 / (self._freedom * SLAB_VARIANCES[len(SLAB_VARIANCES) // 2])
        for sweep in range(SWEEPS):
            given: list[int] | None = None
            for slot in range(len(slots)):
                others = [at for other, at in enumerate(slots) if other != slot and at >= 0]
                if others != given:  # empty slots in a row have the same choice
                    given, odds = others, self._cumulative_odds(others, len(slots), ridge)
                slots[slot] = int(np.searchsorted(odds, rng.random() * odds[-1])) - 1
            model = [at for at in slots if at >= 0]
            ridge = self._drawn_ridge(model, rng)
            if sweep >= BURN_IN:
                yield model

    def _gram(self, columns: list[int]) -> Matrix:
        for column in columns:
            if column not in self._gram_rows:
                self._gram_rows[column] = self._x @ self._x[column]
        return np.array([self._gram_rows[at] for at in columns]).reshape(-1, len(self._x))

    def _cumulative_odds(self, others: list[int], slots: int, ridge: float) -> Vector:
        """Of leaving a slot empty, and then of giving it each column."""
        gram, size = self._gram(others), len(others)
        inverse = np.linalg.inv(gram[:, others] + ridge * np.eye(size))
        slopes = inverse @ self._xy[others]
        left = np.maximum(self._xx - np.einsum("ij,ij->j", inverse @ gram, gram), 0) + ridge
        gains = (self._xy - slopes @ gram) ** 2 / left / (self._yy - slopes @ self._xy[others])
        fit = -self._freedom * np.log1p(-np.minimum(gains, 1 - 1e-12))
        # A beta-binomial prior that expects one column (Castillo and van der Vaart 2012).
        prior = (size + 1) / (2 * len(self._x) - size - 1) / (slots - size)
        log_odds = (fit - np.log(left / ridge)) / 2 + np.log(prior)
        log_odds[others] = -np.inf
        log_odds = np.append(0, log_odds)
        return np.asarray(np.cumsum(np.exp(log_odds - log_odds.max())))

    def _drawn_ridge(self, model: list[int], rng: np.random.Generator) -> float:
        values, vectors = np.linalg.eigh(self._gram(model)[:, model])
        ridges = 1 / (self._freedom * SLAB_VARIANCES[:, None])
        left = self._yy - np.sum((self._xy[model] @ vectors) ** 2 / (values + ridges), axis=1)
        log_odds = -(np.log1p(values / ridges).sum(axis=1) + self._freedom * np.log(left)) / 2
        return float(ridges[np.argmax(log_odds + rng.gumbel(size=len(ridges))), 0])


def likely_families(
    study: Study, model: NuisanceModel, settled: Index, open_: Index, fdr: float
) -> Iterator[Family]:
    """Among the groups `open_`, beside the columns `settled`. A family may be a single group."""
    design = model.design
    controls = Controls(design, settled)
    held = _sampled_groups(study, controls)
    likely = open_[held[:, open_].mean(axis=0) > SELDOM]
    level = fdr * model.weight
    sets = [groups for top in branches(study, likely) for groups in _smallest(top, held, level)]
    sets.sort(key=lambda groups: _doubt(held, groups))
    # The expected share of false ones among the likeliest so many (Newton et al. 2004).
    rates = np.cumsum([_doubt(held, groups) for groups in sets]) / np.arange(1, len(sets) + 1)
    found = sets[: np.sum(rates <= level)]
    lines = [np.flatnonzero(design.involving(one) & (design.kind == Kind.MAIN)) for one in found]
    for at, groups in enumerate(found):
        beside = Controls(design, np.concatenate([settled, *lines[:at], *lines[at + 1 :]]))
        share = score(Adjustment(beside), model.dependence, design.values[lines[at]])
        # The posterior trusts its noise to be Gaussian, and this robust test does not.
        if share.p <= level:
            test = ConditionalTest(_doubt(held, groups), share, beside.columns)
            yield Family(groups, model, test, rates[at] / model.weight)


def _sampled_groups(study: Study, controls: Controls) -> Mask:
    """A row for each sampled model, marking the groups that it draws on."""
    design = controls.design
    x = controls.residuals(unit_rows(design.terms))
    y = controls.residuals(design.values[OUTCOME])[0]
    held = np.zeros((CHAINS * (SWEEPS - BURN_IN), len(study.groups)), bool)
    if controls.spare > 2 and y @ y > 1e-10:
        chain, rng = Chain(x, y, controls.spare), np.random.default_rng(0)
        for at, terms in enumerate(terms for _ in range(CHAINS) for terms in chain.models(rng)):
            held[at, study.group_of[study.encoder.owner[terms]]] = True
    return held


def _doubt(held: Mask, groups: tuple[int, ...]) -> float:
    """The posterior chance that none of them matters; never nil, since the sample is finite."""
    return float((1 + np.sum(~held[:, groups].any(axis=1))) / (1 + len(held)))


def _smallest(branch: Branch, held: Mask, level: float) -> list[tuple[int, ...]]:
    if sure := [child for child in branch.children if _doubt(held, child.groups) <= level]:
        return [groups for child in sure for groups in _smallest(child, held, level)]
    kept, enough = branch.groups, max(_doubt(held, branch.groups), SURE * level)
    for group in sorted(kept, key=lambda group: held[:, group].sum()):
        fewer = tuple(other for other in kept if other != group)
        kept = fewer if fewer and _doubt(held, fewer) <= enough else kept
    return [kept]
