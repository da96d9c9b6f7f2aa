"""Numbers as people write them: 1,234.5 and 1.234,5, $5, (5), 5%, 1.2M."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables.cells import (
    Floats,
    Mask,
    Text,
    blank_out,
    distinct,
    example,
    filled,
    matches,
)
from report.tables.flags import without_flags
from report.tables.log import Log
from report.tables.signs import Affix, read_affix, shared_unit, split_signs

FEW_VALUES = 12
"""Up to this many different values, 3M or "60 months" is a label rather than an amount."""

BOUND = r"^(?:[<>≤≥]=? ?(-?[\d.,]*\d)|([\d.,]*\d)\+)$"
"""An amount past a limit of detection or a top code: <5, 90+."""

_WITH_POINT = r"^(\d*|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?$"
_WITH_COMMA = r"^(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?$"
_PROVES_POINT = r"\.(\d{0,2}|\d{4,})$|^[-+]?0?\.|\d{4}\.|\.\d*[eE]"


@dataclass
class Numbers:
    values: Floats
    """With a decimal point wherever a cell allows both readings, as 1,234 and 1.234 do."""
    mark: str | None = None
    """The decimal mark that the column's other cells prove."""
    with_comma: Floats | None = None
    """The other reading, if it differs."""
    doubtful: Text | None = None
    """The column, where it has two readings."""
    as_choices: Text | None = None
    """The column, where its decimal commas may instead part the choices of a survey's answer."""


def plain_numbers(text: Text) -> Numbers | None:
    """The fast path, for a column in which every cell is a number as programs write it."""
    try:
        # A failing cast costs more than one that works, so most text is turned away at the top.
        if len(text) > 1000:
            text[:50].cast(pa.float64())
        values = np.asarray(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if re.search(_PROVES_POINT, text[0].as_py() or ""):
        return Numbers(values, ".")
    dotted = matches(text, r"\.")
    if not dotted.any():
        return Numbers(values)
    if matches(text[:100], _PROVES_POINT).any() or matches(text, _PROVES_POINT).any():
        return Numbers(values, ".")
    return Numbers(values, None, np.where(dotted, np.round(values * 1000), values), text)


def written_numbers(name: str, text: Text, options: ReadOptions, log: Log) -> Numbers | None:
    """The column's numbers, with NaN for stray words; None if it is not a column of numbers."""
    forced = name in options.numbers
    if (numbers := _decimal_commas(text)) is not None:
        return numbers
    if not forced and 2 * matches(text, r"\p{Nd}").sum() < len(text) - text.null_count:
        return None
    bare, flagged = without_flags(text)
    # Among a few whole values, 4* and 1 b are labels.
    if flagged and (forced or matches(bare, r"\d[.,]\d").any() or _is_varied(bare)):
        if (numbers := written_numbers(name, bare, options, log)) is not None:
            log.note("flags", name, count=flagged)
        return numbers
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFKC")
    if (bounds := matches(text, BOUND)).any():
        if not forced and bounds.sum() > 1 and pc.count_distinct(text).as_py() <= FEW_VALUES:
            return None
        # As gaps they would be filled with a middling value, which is what they are not.
        text = pc.replace_substring_regex(text, BOUND, r"\1\2")
        log.note("bounds", name, count=int(bounds.sum()))
    digits, power, signs = split_signs(text)
    spellings, places = distinct(signs)
    varied = forced or _is_varied(digits)
    affixes = [*map(read_affix, spellings), Affix()]
    if unit := shared_unit(spellings) if varied and len(spellings) <= 2 else "":
        affixes = [*(read_affix(spelling.removesuffix(unit)) for spelling in spellings), Affix()]
    known, negative, scale, units, brackets = (
        np.array(field)[places] for field in zip(*affixes, strict=True)
    )
    if (
        np.unique(scale[known]).tolist() == [0, 9]
        and not forced
        and not matches(text, r"[^\dB]").any()
    ):
        known &= scale == 0  # 12B beside 12 is a seat or a flat: no amounts skip the millions.
    point, comma = known & matches(digits, _WITH_POINT), known & matches(digits, _WITH_COMMA)
    comma &= ~(point & matches(text, r"\.\d*[eE]"))
    read = point | comma
    infinite = matches(text, r"(?i)^[-+]?(inf|infinity|∞)$")
    strays = filled(text) & ~read & ~infinite
    if not forced and not _mostly_numbers(text, read, strays):
        return None
    like_labels = scale[read].any() or (brackets[read].all() and (units[read] == "").all())
    if not varied and like_labels and not matches(digits, "[.,]").any():
        return None
    found = {affix.unit for affix in affixes if affix.unit}
    if len(found) > 1 and not forced:
        log.note("mixed_units", name)
        return None

    percent = read & (units == "%")
    power = power + scale - 2 * percent * (options.percent == "fraction")

    def reading(as_comma: Mask) -> Floats:
        values = np.where(
            as_comma,
            _floats(blank_out(digits, ~as_comma), ",", power),
            _floats(blank_out(digits, as_comma | ~read), ".", power),
        )
        return np.where(infinite, np.inf, np.where(negative, -values, values))

    numbers = Numbers(reading(comma & ~point), _proven_mark(point, comma))
    if (doubtful := point & comma & matches(digits, "[.,]")).any():
        numbers.with_comma = reading((comma & ~point) | doubtful)
        numbers.doubtful = text
    if percent.any():
        bare = np.abs(np.where(read & ~percent, numbers.values, 0))
        if options.percent is None and 0 < bare.max() <= 1:
            raise UserError(
                f"Column {name!r} mixes {example(text, percent)} and {example(text, bare > 0)}. "
                "Say whether 5% is 5 or 0.05: --set read.percent=points or read.percent=fraction."
            )
        log.note("percent", name, fraction=options.percent == "fraction")
    if unit:
        log.note("unit", name, unit=unit)
    if currencies := frozenset(found - {"%"}):
        log.note("currency", name, marks=currencies)
    log.note("brackets", name, count=int((brackets & read).sum()))
    log.note("scaled", name, count=int(np.count_nonzero(scale[read])))
    log.note("stray_words", name, count=int(strays.sum()))
    if (point & ~comma & matches(digits, "[,'’ ]")).any() or matches(digits, r"[.'’ ].*,").any():
        log.note("thousands", name)
    return numbers


def _is_varied(text: Text) -> bool:
    return bool(pc.count_distinct(text[:10_000]).as_py() > FEW_VALUES)


def _decimal_commas(text: Text) -> Numbers | None:
    """The fast path, for a column that is plain but for its decimal commas."""
    if not matches(text[:50], r"^-?\d+,\d+$").any() or matches(text, r"\.").any():
        return None
    numbers = plain_numbers(pc.replace_substring(text, ",", "."))
    if numbers is None or matches(text, r"^-?[1-9]\d{0,2},\d{3}$").any():
        return None
    return Numbers(numbers.values, ",") if numbers.mark else None


def _mostly_numbers(text: Text, read: Mask, strays: Mask) -> bool:
    """Tell numbers with stray words from labels of which some are digits, as in 1, 2, 3+."""
    numbers, words = int(read.sum()), int(strays.sum())
    if words >= numbers:
        return False
    if words <= 1:
        return True
    if pc.count_distinct(text.filter(read)).as_py() <= FEW_VALUES:
        # However rare, 5a or 4-6 among a few grades is one more of them.
        return words <= numbers // 100 and matches(text.filter(strays), r"\d").sum() < 2
    return words <= numbers // 10 or bool(pc.count_distinct(text.filter(strays)).as_py() <= 3)


def _proven_mark(point: Mask, comma: Mask) -> str | None:
    points, commas = int((point & ~comma).sum()), int((comma & ~point).sum())
    if points > 10 * commas:
        return "."
    return "," if commas > 10 * points else None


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
