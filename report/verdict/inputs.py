"""What a flexible fit is made of: functions of single features, and their products."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy.special import ndtri

from report.linear.arrays import Index, Matrix, Vector
from report.study.encoding import level_codes
from report.study.study import Study
from report.verdict.basis import rank_shares, unit_rows
from report.verdict.design import Design

INDEX = -1
"""Stands for a linear fit's predictions, among the features' numbers."""
COSINES = 4
MOST_FEATURES, MOST_MEMBERS, MOST_LEVELS = 16, 4, 25
FEWEST_ROWS = 100
"""In a smaller table, no misfit that the search could find is large beside the noise."""
FEWEST_IN_LEVEL = 15


@dataclass(frozen=True)
class Term:
    parts: Mapping[int, Vector]
    """For each feature in it, the function of that feature alone."""

    @cached_property
    def values(self) -> Vector:
        return reduce(np.multiply, self.parts.values())

    def times(self, other: "Term") -> "Term":
        shared = {at: self.parts[at] * other.parts[at] for at in self.parts.keys() & other.parts}
        return Term({**self.parts, **other.parts, **shared})


@dataclass(frozen=True)
class Inputs:
    """What terms are made from."""

    lines: list[Term]
    """A number's line, or one of a category's levels."""
    curves: list[Term]
    found: list[Term] = field(default_factory=list)
    """Terms that an earlier search has found, from which the next can start."""

    @classmethod
    def of(cls, study: Study, design: Design, groups: Iterable[int]) -> Self:
        """`groups` has the most important first."""
        features = [feature for group in groups for feature in study.groups[group][:MOST_MEMBERS]]
        lines, bends = [], []
        for feature in features[: MOST_FEATURES if design.n >= FEWEST_ROWS else 0]:
            if feature < len(study.encoder.numbers):
                line, *shapes = functions_of(feature, design.terms[feature])
                lines.append(line)
                bends += shapes
            else:
                lines += [Term({feature: level}) for level in _levels(study, design, feature)]
        return cls(lines, bends)

    def with_index(self, predictions: Vector) -> "Inputs":
        """A skewed amount, a count or a rating is often one curve of a weighted sum."""
        if not self.lines:
            return self
        line, *shapes = functions_of(INDEX, predictions)
        return Inputs([line, *self.lines], [*shapes, *self.curves], self.found)

    def without(self, features: Collection[int]) -> "Inputs":
        def others(terms: list[Term]) -> list[Term]:
            return [term for term in terms if term.parts.keys().isdisjoint(features)]

        return Inputs(others(self.lines), others(self.curves), others(self.found))


def _levels(study: Study, design: Design, feature: int) -> Matrix:
    name = study.encoder.features[feature]
    codes = level_codes(study.layout.frame[name].iloc[design.rows], study.encoder.levels[name])
    counts: Index = np.bincount(codes[codes >= 0])
    common = np.argsort(-counts, kind="stable")[
        : min(np.sum(counts >= FEWEST_IN_LEVEL), MOST_LEVELS)
    ]
    return np.asarray(codes == common[:, None], dtype=float)


def functions_of(feature: int, values: Vector) -> list[Term]:
    """Its line, then functions of its rank, whose products no extreme row can steer."""
    line = unit_rows(values[None])[0] * len(values) ** 0.5
    shares = rank_shares(line / len(values) ** 0.5)
    cosines = np.cos(np.pi * np.arange(1, COSINES + 1)[:, None] * shares)
    shapes = [ndtri(shares), *cosines] if len(np.unique(shares)) > 2 else []
    return [Term({feature: function}) for function in (line, *shapes)]
