"""A column's cells, each taken apart into its digits and the signs around them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report.tables.cells import Floats, Mask, Text, blank_out, distinct, filled, matches
from report.tables.signs import Affix, read_affix, shared_unit, split_signs

FEW_VALUES = 12
"""Up to this many different values, 3M or "60 months" is a label rather than an amount."""
BILLION = 9
PROOF = 10
"""A decimal mark is proven once this many times as many cells need it as need the other."""

_WITH_POINT = r"^(\d*|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?$"
_WITH_COMMA = r"^(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?$"


@dataclass(frozen=True)
class Amounts:
    """Each array has an entry for every cell."""

    text: Text
    digits: Text
    exponent: Floats
    """The 3 of 1e3."""
    scale: Floats
    """The 3 of 1k."""
    negative: Mask
    brackets: Mask
    units: NDArray[np.str_]
    """A currency, a percent sign, or nothing."""
    point: Mask
    """Whether it is a number if the decimal mark is a point."""
    comma: Mask
    varied: bool
    """Whether the column has too many different values to be labels."""
    word: str
    """A unit such as kg that follows every number."""

    @cached_property
    def is_number(self) -> Mask:
        return self.point | self.comma

    @cached_property
    def infinite(self) -> Mask:
        return matches(self.text, r"(?i)^[-+]?(inf|infinity|∞)$")

    @cached_property
    def strays(self) -> Mask:
        return filled(self.text) & ~self.is_number & ~self.infinite

    @cached_property
    def percent(self) -> Mask:
        return np.asarray(self.is_number & (self.units == "%"))

    @property
    def two_readings(self) -> Mask:
        """As 1,234 and 1.234 have."""
        return self.point & self.comma & matches(self.digits, "[.,]")

    @property
    def proven_mark(self) -> str | None:
        points, commas = np.sum(self.point & ~self.comma), np.sum(self.comma & ~self.point)
        if points > PROOF * commas:
            return "."
        return "," if commas > PROOF * points else None

    @property
    def groups_thousands(self) -> bool:
        before_point = self.point & ~self.comma & matches(self.digits, "[,'’ ]")
        return bool(before_point.any() or matches(self.digits, r"[.'’ ].*,").any())

    def values(self, as_comma: Mask, percent_as_fraction: bool) -> Floats:
        """`as_comma` marks the cells whose decimal mark is taken to be a comma."""
        power = self.exponent + self.scale - 2 * self.percent * percent_as_fraction
        sizes = np.where(
            as_comma,
            _floats(blank_out(self.digits, ~as_comma), ",", power),
            _floats(blank_out(self.digits, as_comma | ~self.is_number), ".", power),
        )
        return np.where(self.infinite, np.inf, np.where(self.negative, -sizes, sizes))


def take_apart(text: Text, forced: bool) -> Amounts:
    """`forced` says that the user has called the column numbers."""
    digits, exponent, signs = split_signs(text)
    varied = forced or is_varied(digits)
    # A column has few ways to spell its signs, so each is read once.
    spellings, places = distinct(signs)
    word = shared_unit(spellings) if varied and len(spellings) <= 2 else ""
    affixes = [*(read_affix(spelling.removesuffix(word)) for spelling in spellings), Affix()]
    known, negative, scale, units, brackets = (
        np.array(field)[places] for field in zip(*affixes, strict=True)
    )
    if not forced and _are_seats(text, scale[known]):
        known &= scale == 0
    point = known & matches(digits, _WITH_POINT)
    comma = known & matches(digits, _WITH_COMMA) & ~(point & matches(text, r"\.\d*[eE]"))
    return Amounts(
        text, digits, exponent, scale, negative, brackets, units, point, comma, varied, word
    )


def is_varied(text: Text) -> bool:
    return bool(pc.count_distinct(text[:10_000]).as_py() > FEW_VALUES)


def _are_seats(text: Text, scales: Floats) -> bool:
    """12B beside 12 is a seat or a flat: no amounts skip the thousands and the millions."""
    return np.unique(scales).tolist() == [0, BILLION] and not matches(text, r"[^\dB]").any()


def _floats(digits: Text, mark: str, power: Floats) -> Floats:
    if digits.null_count == len(digits):
        return np.full(len(digits), np.nan)
    for grouping in ".,'’ ".replace(mark, ""):
        digits = pc.replace_substring(digits, grouping, "")
    digits = pc.replace_substring(digits, ",", ".")
    if power.any():
        # Scaling in the text keeps 1.09B exact, which multiplying would not.
        powers = pa.array(power.astype(int)).cast(pa.string())
        digits = pc.binary_join_element_wise(digits, powers, "e")
    return np.asarray(digits.cast(pa.float64()))
