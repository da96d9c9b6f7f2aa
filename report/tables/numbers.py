"""Numbers as people write them: 1,234.5 and 1.234,5, $5, (5), 5%, 1.2M."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables.amounts import FEW_VALUES, Amounts, is_varied, take_apart
from report.tables.cells import Floats, Text, example, matches
from report.tables.flags import without_flags
from report.tables.log import Log

BOUND = r"^(?:[<>≤≥]=? ?(-?[\d.,]*\d)|([\d.,]*\d)\+)$"
"""An amount past a limit of detection or a top code: <5, 90+."""

_PROVES_POINT = "|".join(
    [
        r"\.(\d{0,2}|\d{4,})$",  # 1.5 and 1.2345: a group of thousands has three digits
        r"^[-+]?0?\.",  # 0.125
        r"\d{4}\.",  # 1234.567
        r"\.\d*[eE]",  # 1.234e5
    ]
)
NUMBERS_PER_WORD, NUMBERS_PER_WORD_AMONG_FEW = 10, 100
"""What makes words strays: among many different numbers, and among a few, which may be grades."""
MOST_MARKS = 3
"""So few different words, however common, are marks such as "n/a" and "refused"."""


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
    """The column's numbers, with NaN for stray words; None if it is not a column of numbers.

    Flags and bounds come off first. Each cell is then taken apart into digits and signs, and the
    column is read unless it looks like labels or mixes units. `read.numbers` overrules both doubts.
    """
    forced = name in options.numbers
    if (numbers := _decimal_commas(text)) is not None:
        return numbers
    if not forced and 2 * matches(text, r"\p{Nd}").sum() < len(text) - text.null_count:
        return None
    bare, flagged = without_flags(text)
    # Among a few whole values, 4* and 1 b are labels.
    if flagged and (forced or matches(bare, r"\d[.,]\d").any() or is_varied(bare)):
        if (numbers := written_numbers(name, bare, options, log)) is not None:
            log.note("flags", name, count=flagged)
        return numbers
    if (exact := _without_bounds(name, _in_plain_digits(text), forced, log)) is None:
        return None
    amounts = take_apart(exact, forced)
    if not forced and _are_labels(amounts):
        return None
    if not forced and len(_units(amounts)) > 1:
        log.note("mixed_units", name)
        return None
    numbers = _readings(amounts, options)
    _refuse_unclear_percent(name, amounts, numbers, options)
    _note_decisions(name, amounts, options, log)
    return numbers


def _in_plain_digits(text: Text) -> Text:
    """Full-width digits and signs become the usual ones."""
    return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFKC")


def _without_bounds(name: str, text: Text, forced: bool, log: Log) -> Text | None:
    """<5 counts as 5: as a gap it would get a middling value. None if they are bands' labels."""
    bounds = int(matches(text, BOUND).sum())
    if not bounds:
        return text
    if not forced and bounds > 1 and pc.count_distinct(text).as_py() <= FEW_VALUES:
        return None
    log.note("bounds", name, count=bounds)
    return pc.replace_substring_regex(text, BOUND, r"\1\2")


def _are_labels(amounts: Amounts) -> bool:
    """Too many are words; or they are a few whole values such as 3M or (1)."""
    if not _mostly_numbers(amounts):
        return True
    read = amounts.is_number
    enumerated = amounts.brackets[read].all() and (amounts.units[read] == "").all()
    odd = amounts.scale[read].any() or enumerated
    return bool(odd and not amounts.varied and not matches(amounts.digits, "[.,]").any())


def _units(amounts: Amounts) -> frozenset[str]:
    return frozenset(np.unique(amounts.units[amounts.units != ""]).tolist())


def _readings(amounts: Amounts, options: ReadOptions) -> Numbers:
    fraction, only_comma = options.percent == "fraction", amounts.comma & ~amounts.point
    numbers = Numbers(amounts.values(only_comma, fraction), amounts.proven_mark)
    if (doubtful := amounts.two_readings).any():
        numbers.with_comma = amounts.values(only_comma | doubtful, fraction)
        numbers.doubtful = amounts.text
    return numbers


def _refuse_unclear_percent(
    name: str, amounts: Amounts, numbers: Numbers, options: ReadOptions
) -> None:
    if options.percent is not None or not amounts.percent.any():
        return
    bare = np.abs(np.where(amounts.is_number & ~amounts.percent, numbers.values, 0))
    if 0 < bare.max() <= 1:
        one, other = example(amounts.text, amounts.percent), example(amounts.text, bare > 0)
        raise UserError(
            f"Column {name!r} mixes {one} and {other}. "
            "Say whether 5% is 5 or 0.05: --set read.percent=points or read.percent=fraction."
        )


def _note_decisions(name: str, amounts: Amounts, options: ReadOptions, log: Log) -> None:
    if amounts.percent.any():
        log.note("percent", name, fraction=options.percent == "fraction")
    if amounts.word:
        log.note("unit", name, unit=amounts.word)
    if currencies := _units(amounts) - {"%"}:
        log.note("currency", name, marks=currencies)
    log.note("brackets", name, count=int((amounts.brackets & amounts.is_number).sum()))
    log.note("scaled", name, count=int(np.count_nonzero(amounts.scale[amounts.is_number])))
    log.note("stray_words", name, count=int(amounts.strays.sum()))
    if amounts.groups_thousands:
        log.note("thousands", name)


def _decimal_commas(text: Text) -> Numbers | None:
    """The fast path, for a column that is plain but for its decimal commas."""
    if not matches(text[:50], r"^-?\d+,\d+$").any() or matches(text, r"\.").any():
        return None
    numbers = plain_numbers(pc.replace_substring(text, ",", "."))
    if numbers is None or matches(text, r"^-?[1-9]\d{0,2},\d{3}$").any():
        return None
    return Numbers(numbers.values, ",") if numbers.mark else None


def _mostly_numbers(amounts: Amounts) -> bool:
    """Tell numbers with stray words from labels of which some are digits, as in 1, 2, 3+."""
    text, read, strays = amounts.text, amounts.is_number, amounts.strays
    numbers, words = int(read.sum()), int(strays.sum())
    if words >= numbers:
        return False
    if words <= 1:
        return True
    if pc.count_distinct(text.filter(read)).as_py() <= FEW_VALUES:
        # However rare, 5a or 4-6 among a few grades is one more of them.
        return (
            words <= numbers // NUMBERS_PER_WORD_AMONG_FEW
            and matches(text.filter(strays), r"\d").sum() < 2
        )
    marks = pc.count_distinct(text.filter(strays)).as_py()
    return words <= numbers // NUMBERS_PER_WORD or bool(marks <= MOST_MARKS)
