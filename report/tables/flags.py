"""Marks after a number that qualify it, as in 17.3 e for an estimate, 4.1* or 12 [3]."""

import re

import pyarrow.compute as pc

from report.tables.cells import Text, matches

# Statistical offices' letters: break, confidential, definition, estimate, forecast, provisional...
_LETTERS = "[bcdefnprsuz]{1,3}"
_MARK = rf" {_LETTERS}| ?(?:[*†‡]+|\(?[a-z]\)|\[(?:\d{{1,3}}|[a-z])\]|[¹²³⁰⁴-⁹ᵃ-ᶻ]+⁾?)"
_FLAGGED = rf"^([^a-zA-Z]*\d(?:[eE][-+]?\d+)?%?)(?:{_MARK})$"
_NO_FLAG = r" (bn|cr|dr|sec|pcs?|cup)$"
"""Billions, credit and debit, and units, which only happen to be spelt with those letters."""
_MAY_BE_UNIT = r" [ds]$"


def without_flag(cell: str) -> str:
    return cell if re.search(_NO_FLAG, cell) else re.sub(_FLAGGED, r"\1", cell)


def without_flags(text: Text) -> tuple[Text, int]:
    """The column with bare numbers, and how many cells lost a flag."""
    flagged = matches(text, _FLAGGED)
    if not flagged.any() or matches(text, _NO_FLAG).any():
        return text, 0
    only_units = not (flagged & ~matches(text, _MAY_BE_UNIT)).any()
    # Whole numbers that all have a letter are seats or flats.
    all_lettered = not matches(text, r"\d%?$|\d[.,]\d").any()
    if only_units or all_lettered:
        return text, 0
    return pc.replace_substring_regex(text, _FLAGGED, r"\1"), int(flagged.sum())


def bare_marks(text: Text) -> Text:
    """A mark for a missing value may carry a flag too, as Eurostat's `: c` does."""
    if not pc.any(pc.starts_with(text, ": ")).as_py():
        return text
    return pc.replace_substring_regex(text, rf"^: {_LETTERS}$", ":")
