"""Shares one outcome's variation out among the confirmed features, with their curves and
interactions, time, and the levels of groups; and finds which of them another feature restates."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from report.linear.arrays import Index, Mask, Matrix, Vector
from report.study.study import Study
from report.verdict.basis import directions
from report.verdict.controls import Controls
from report.verdict.design import OUTCOME, Kind
from report.verdict.nuisance import NuisanceModel
from report.verdict.pairs import Pair, find_pairs
from report.verdict.sets import level_columns, partitions
from report.verdict.shapley import Game

Player = tuple[int, ...]
"""The groups of one confirmed feature or family."""

MOST_CURVES, MOST_PRODUCTS = 80, 20
MOST_MEMBERS = 3
ROWS_A_LINE = 4
"""In a wide table, no player may take more lines than its even part of a quarter of the rows."""
RESTATED = 0.25
"""A feature restates others if it adds under this part of what it explains alone."""
MOST_RESTATED = 3
CLEARLY = 0.001


class Shares(NamedTuple):
    players: Vector
    time: float
    sets: float


class Importance:
    """Every figure is a share of the target's variance; in a series, of what its previous value
    leaves. Time takes part if `timed`."""

    def __init__(
        self, study: Study, model: NuisanceModel, players: list[Player], timed: bool
    ) -> None:
        design = model.design
        self._study, self._model, self._design, self._players = study, model, design, players
        self._calendar = design.of_kind(Kind.CALENDAR)[: None if timed else 0]
        self._given = Controls(design, design.of_kind(Kind.GIVEN)[: None if design.lagged else 0])
        self._unit = 1 / design.unforeseen
        self.sets = partitions(study.layout, design.rows)

    @property
    def past(self) -> float:
        """What a series' longer past and its steady trend explain."""
        return max(0, 1 - self._left(self._given) * self._unit)

    @cached_property
    def shares(self) -> Shares:
        design, given, count = self._design, self._given, len(self._players)
        outcome, left = given.residuals(design.values[OUTCOME]), self._left(given)
        rows = given.residuals(
            np.vstack([design.values[self._columns], *(p.surface for p in self.pairs)])
        )
        owners, costs = self._owners(), np.ones(len(rows))
        if self._study.encoder.levels:
            rows = _without_copies(rows, owners)
        if self.sets:
            levels = given.residuals(level_columns(list(self.sets.values()), rows, outcome))
            cost = sum(len(one.sizes) - 1 for one in self.sets.values())
            if _adds(levels, cost, rows, outcome[0], given.spare):
                rows, owners = (
                    np.vstack([rows, levels]),
                    np.vstack([owners, np.full((len(levels), 2), count + 1)]),
                )
                costs = np.append(costs, np.full(len(levels), cost / len(levels)))
        shares = np.zeros(count + 2)
        if len(rows) and left > 1e-12:
            present, numbered = np.unique(owners, return_inverse=True)
            rows = np.vstack([rows, outcome / left**0.5])
            found = Game(rows @ rows.T, numbered, costs, given.spare).shares()
            # A share below zero is chance. The others must then still add up to the whole.
            shares[present] = found.clip(0) * max(found.sum(), 0) / (found.clip(0).sum() or 1)
        shares *= left * self._unit
        return Shares(shares[:count], float(shares[count]), float(shares[count + 1]))

    def _owners(self) -> Index:
        """For each column and pair, its two players. Time's number follows the others'."""
        design, player_of = self._design, np.full(len(self._study.groups) + 1, -1)
        for at, groups in enumerate(self._players):
            player_of[list(groups)] = at
        owners = player_of[design.owners_with_lags[self._columns]]
        owners[design.kind[self._columns] == Kind.CALENDAR] = len(self._players)
        of_pairs = [player_of[self._study.group_of[list(pair.features)]] for pair in self.pairs]
        return np.vstack([np.where(owners < 0, owners[:, :1], owners), *of_pairs])

    @cached_property
    def pairs(self) -> list[Pair]:
        leaders = sorted(self._players, key=lambda groups: -self.alone(groups))
        members = [sorted(self._study.members(groups), key=self._weakness) for groups in leaders]
        features = [feature for some in members for feature in some[:MOST_MEMBERS]]
        if self._design.lagged or len(features) < 2:
            return []
        return find_pairs(self._study, self._model, self._additive, features)

    def alone(self, groups: Player) -> float:
        return self._added(groups, self._given)

    def restated(self, groups: Player) -> list[Player]:
        """The few players that say most of what it says; none if it adds much to them all."""
        enough, chosen = RESTATED * self.alone(groups), list[Player]()
        if not self._players or self._added(groups, self._beside(self._players)) > enough:
            return []
        own = directions(self._given.residuals(self._design.values[self._shapes(groups)]))
        message = (own @ self._design.values[OUTCOME][0] @ own)[None]
        while len(chosen) < min(MOST_RESTATED, len(self._players)):
            rest = [player for player in self._players if player not in chosen]
            said = [np.sum(self._beside([*chosen, one]).coordinates(message) ** 2) for one in rest]
            chosen.append(rest[int(np.argmax(said))])
            if max(said) > np.sum(message**2) / 2:
                break
        return chosen

    def _beside(self, players: list[Player]) -> Controls:
        shapes = map(self._shapes, players)
        return Controls(self._design, np.concatenate([self._given.columns, *shapes]))

    @cached_property
    def _additive(self) -> Controls:
        """The players' lines and time, and the curves that clearly help."""
        design = self._design
        controls = Controls(design, np.append(self._given.columns, self._plain_columns))
        curved = np.isin(design.kind, [Kind.BEND, Kind.CURVE, Kind.DETAIL])
        controls.extend(OUTCOME, curved & self._owned, MOST_CURVES)
        return controls

    @cached_property
    def _plain_columns(self) -> Index:
        lines = (self._lines(player) for player in self._players)
        return np.concatenate([self._calendar, *lines])

    @cached_property
    def _columns(self) -> Index:
        design = self._design
        controls = Controls(design, self._additive.columns)
        controls.extend(OUTCOME, (design.kind == Kind.PRODUCT) & self._owned, MOST_PRODUCTS)
        # The fit leaves out columns that others determine, but each must have its turn to be first.
        columns = np.union1d(controls.columns, self._plain_columns)
        return np.asarray(columns[design.kind[columns] != Kind.GIVEN])

    @cached_property
    def _owned(self) -> Mask:
        """Whether each column is made of players alone."""
        owners = self._design.owners_with_lags
        groups = [group for player in self._players for group in player]
        return np.asarray(np.isin(owners, [*groups, -1]).all(axis=1) & (owners[:, 0] >= 0))

    def _lines(self, groups: Player) -> Index:
        design = self._design
        lines = np.flatnonzero(design.involving(groups) & (design.kind <= Kind.REST))
        if design.wide:
            room = max(1, design.freedom // ROWS_A_LINE // max(1, len(self._players)))
            strengths = np.abs(design.with_outcome[lines]).round(9)
            lines = lines[np.argsort(-strengths, kind="stable")[:room]]
        return np.append(lines, design.lags(lines))

    def _shapes(self, groups: Player) -> Index:
        design = self._design
        curves = design.involving(groups) & np.isin(design.kind, [Kind.BEND, Kind.CURVE])
        return np.append(self._lines(groups), np.flatnonzero(curves & (not design.wide)))

    def _added(self, groups: Player, controls: Controls) -> float:
        """What its lines and curves add, less what chance would."""
        outcome = controls.residuals(self._design.values[OUTCOME])[0]
        own = directions(controls.residuals(self._design.values[self._shapes(groups)]))
        explained = float(np.sum((own @ outcome) ** 2))
        noise = (outcome @ outcome - explained) / max(controls.spare - len(own), 1)
        return float(max(0, explained - len(own) * noise) * self._unit)

    def _left(self, controls: Controls) -> float:
        return float(np.sum(controls.residuals(self._design.values[OUTCOME]) ** 2))

    def _weakness(self, feature: int) -> float:
        lines = self._design.terms[self._study.encoder.terms_of(feature)]
        return -round(float(np.sum((lines @ self._design.values[OUTCOME][0]) ** 2)), 9)


def _without_copies(rows: Matrix, owners: Index) -> Matrix:
    """What a player holds of simpler ones exactly is theirs. Each of a provider's add-ons has the
    level "no internet", and would otherwise take the credit of the column that says so."""
    own = np.where(owners[:, 0] == owners[:, 1], owners[:, 0], -1)
    players, sizes = np.unique(own[own >= 0], return_counts=True)
    rows = rows.copy()
    for player, size in zip(players, sizes, strict=True):
        if (simpler := np.isin(own, players[sizes < size])).any():
            basis = directions(rows[own == player])
            turns, cosines, _ = np.linalg.svd(
                basis @ directions(rows[simpler]).T, full_matrices=False
            )
            copies = turns[:, cosines > 1 - 1e-9].T @ basis
            rows[own == player] -= rows[own == player] @ copies.T @ copies
    return rows


def _adds(levels: Matrix, cost: int, columns: Matrix, outcome: Vector, spare: int) -> bool:
    """The F test of the sets' levels. Unless they matter, they must take no feature's credit."""
    bases = directions(columns), directions(np.vstack([columns, levels]))
    before, after = (float(outcome @ outcome - np.sum((basis @ outcome) ** 2)) for basis in bases)
    if (spare := spare - len(bases[0]) - cost) < 1:
        return False
    return bool(fdtrc(cost, spare, (before - after) / cost / max(after / spare, 1e-300)) < CLEARLY)
