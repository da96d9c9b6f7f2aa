"""Turns columns into standardised terms: one for a number, one for each level but the first."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from report.labels import alphabetical
from report.linear.arrays import Array
from report.study.naming import public_names

MISSING, OTHER = "(missing)", "(other)"
MOST_LEVELS = 100


@dataclass(frozen=True)
class Term:
    """A column of numbers, or one level of a category."""

    name: str
    """What a report calls it. No two terms share one, and no code takes it apart."""
    column: str
    level: str | None = None


@dataclass(frozen=True)
class Encoder:
    """Features are held in one fixed order, so that the file's column order changes nothing."""

    numbers: list[str]
    levels: dict[str, list[str]]
    level_names: dict[str, list[str]]
    """What a report may call each of `levels`."""
    center: Array
    scale: Array
    gappy: Array
    """Terms with gaps in the training rows. Each has a 0/1 column after the terms, from which
    a sample imputes with its own mean."""

    @cached_property
    def features(self) -> list[str]:
        return [*self.numbers, *self.levels]

    @cached_property
    def terms(self) -> list[Term]:
        terms = [Term(column, column) for column in self.numbers]
        taken = set(self.features)
        for column, levels in self.level_names.items():
            for level in levels[1:]:
                # A column may itself be called kind=b, beside a category kind with a level b.
                name = f"{column}={level}"
                while name in taken:
                    name += " (level)"
                taken.add(name)
                terms.append(Term(name, column, level))
        return terms

    @cached_property
    def term_names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def owner(self) -> Array:
        """The feature that each term belongs to."""
        widths = [1] * len(self.numbers) + [len(at) - 1 for at in self.levels.values()]
        return np.repeat(np.arange(len(widths)), widths)

    @cached_property
    def starts(self) -> Array:
        """Each feature's first term."""
        return np.searchsorted(self.owner, np.arange(len(self.features)))

    def terms_of(self, feature: int) -> slice:
        return slice(self.starts[feature], np.searchsorted(self.owner, feature, side="right"))

    def transform(self, frame: pd.DataFrame) -> Array:
        """Gaps, and levels never seen in training, take the training mean, which is zero."""
        count = len(self.terms)
        matrix = np.empty((len(frame), count + len(self.gappy)), order="F")
        for span, values in number_blocks(frame, self.numbers):
            matrix[:, span] = values
        for at, (name, levels) in enumerate(self.levels.items(), len(self.numbers)):
            codes = level_codes(frame[name], levels)[:, None]
            dummies = np.where(codes < 0, np.nan, codes == np.arange(1, len(levels)))
            matrix[:, self.terms_of(at)] = dummies
        terms = matrix[:, :count]
        terms -= self.center
        terms /= self.scale
        gaps = np.isnan(terms)
        matrix[:, count:] = gaps[:, self.gappy]
        terms[gaps] = 0
        return matrix

    def level_of(self, matrix: Array, feature: int) -> Array:
        """A category's level numbers, read back from its terms."""
        span = self.terms_of(feature)
        on = matrix[:, span] * self.scale[span] + self.center[span] > 1 - 1e-9
        return np.asarray(on @ np.arange(1, on.shape[1] + 1))


def learn_encoder(
    frame: pd.DataFrame,
    rows: Array,
    numbers: list[str],
    rare: dict[str, frozenset[str]],
    keep: Collection[str],
) -> Encoder:
    """`rare` has each category, with its levels that are too rare to be named. No feature may be
    constant on `rows`."""
    centers, scales, gaps = [np.empty(0)], [np.empty(0)], [np.empty(0)]
    for _, block in number_blocks(frame, numbers):
        values = block[rows]
        # A power of two divides exactly, and keeps squares from overflowing.
        size = 2.0 ** np.floor(np.log2(np.nanmax(np.abs(values), axis=0)))
        values /= size
        centers.append(np.nanmean(values, axis=0) * size)
        scales.append(np.nanstd(values, axis=0) * size)
        gaps.append(np.isnan(values).sum(axis=0))
    levels = {name: _choose_levels(frame[name].iloc[rows], rare[name]) for name in rare}
    names = {
        name: public_names(name, levels[name], rare[name] - {OTHER, MISSING}, name in keep)
        for name in rare
    }
    for name, kept in levels.items():
        shares = np.bincount(level_codes(frame[name], kept)[rows])[1:] / len(rows)
        centers.append(shares)
        scales.append(np.sqrt(shares * (1 - shares)))
    gappy = np.flatnonzero(np.concatenate(gaps))
    return Encoder(numbers, levels, names, np.concatenate(centers), np.concatenate(scales), gappy)


def number_blocks(frame: pd.DataFrame, names: list[str]) -> Iterator[tuple[slice, Array]]:
    """Columns in batches: one call for a wide table, and no second copy of a tall one."""
    width = max(1, 2_000_000 // max(1, len(frame)))
    for start in range(0, len(names), width):
        batch = names[start : start + width]
        yield slice(start, start + len(batch)), frame[batch].to_numpy(dtype=float)


def level_codes(column: pd.Series, levels: list[str]) -> Array:
    """Each row's place in `levels`, or -1."""
    place = {level: at for at, level in enumerate(levels)}
    values = [*column.cat.categories, MISSING]
    lookup = np.array([place.get(value, place.get(OTHER, -1)) for value in values])
    return np.asarray(lookup[column.cat.codes.to_numpy()])


def _choose_levels(column: pd.Series, rare: frozenset[str]) -> list[str]:
    """The commonest levels in alphabetical order. The rest share one, as do the gaps."""
    counts = column.value_counts(sort=False)
    seen = {str(level): count for level, count in counts.items() if count}
    # Where all are rare, as in an identifier that the user has kept, they go by numbers.
    candidates = seen.keys() - rare or seen.keys()
    room = int(np.clip(len(column) // 20, 12, MOST_LEVELS))
    commonest = sorted(candidates, key=lambda level: (-seen[level], alphabetical(level)))[:room]
    extra = [OTHER] * (len(seen) > len(commonest)) + [MISSING] * column.hasnans
    return list(dict.fromkeys([*sorted(commonest, key=alphabetical), *extra]))
