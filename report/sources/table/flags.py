"""Marks after a number that qualify it, as in 17.3 e for an estimate, 4.1* or 12 [3]."""

import re

import pyarrow.compute as pc

from report.sources.table.cells import Text, filled, matches

# Statistical offices' letters: break, confidential, definition, estimate, forecast, provisional...
_LETTERS = "[bcdefnprsuz]{1,3}"
_MARK = rf" {_LETTERS}| ?(?:[*†‡]+|\(?[a-z]{{1,2}}\)|\[\w{{1,3}}\]|[¹²³⁰⁴-⁹ᵃ-ᶻ]+⁾?)"
_FLAGGED = rf"^([^a-zA-Z]*\d(?:[eE][-+]?\d+)?%?)(?:{_MARK})$"
_BILLIONS = r" bn$"
_MAY_BE_UNIT = r" \w*[cdnsz]\w*$"
"""As in 5 s, 3 d and 2 pcs."""


def without_flag(cell: str) -> str:
    return cell if re.search(_BILLIONS, cell) else re.sub(_FLAGGED, r"\1", cell)


def without_flags(text: Text) -> tuple[Text, int]:
    """The column with bare numbers, and how many cells lost a flag."""
    flagged = matches(text, _FLAGGED)
    if not flagged.any() or matches(text, _BILLIONS).any():
        return text, 0
    if not matches(text, r"\d%?$").any() and matches(text, _MAY_BE_UNIT).any():
        return text, 0
    return pc.replace_substring_regex(text, _FLAGGED, r"\1"), int((flagged & filled(text)).sum())


def bare_marks(text: Text) -> Text:
    """A mark for a missing value may carry a flag too, as Eurostat's `: c` does."""
    if not pc.any(pc.starts_with(text, ": ")).as_py():
        return text
    return pc.replace_substring_regex(text, rf"^: {_LETTERS}$", ":")
