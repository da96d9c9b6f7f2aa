"""What a sample of rows shows about a table, so that other rows can be told from its data."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from report.tables.flags import without_flag
from report.tables.missing import AMONG_VALUES
from report.tables.signs import looks_like_number
from report.tables.spellings import looks_like_date

Row = list[str]
Kind = Literal["empty", "number", "date", "word"]

SEEN_COLUMNS = 100
LONGEST_VALUE = 400
UNLIKELY = 0.002
"""A row less likely than this to come from the data below it is no row of data."""

_PERIOD = r"(19|20)\d\d([./]?(0[1-9]|1[0-2]))?"


class Tally(NamedTuple):
    """What a row holds in the columns where the data has numbers or dates."""

    values: int
    words: int


def kind_of(cell: str) -> Kind:
    if not cell or cell in AMONG_VALUES:
        return "empty"
    if len(cell) > LONGEST_VALUE:
        return "word"
    cell = without_flag(cell)
    if re.fullmatch(r": \w{1,3}", cell):
        return "empty"
    if re.fullmatch(r"(?i)[-+]?(\d+\.?\d*|inf)", cell):
        return "number"
    if looks_like_date(cell):
        return "date"
    return "number" if looks_like_number(cell) else "word"


def count_filled(row: Row) -> int:
    return sum(map(bool, row[:SEEN_COLUMNS]))


class Survey:
    def __init__(self, rows: list[Row]) -> None:
        rows = [row[:SEEN_COLUMNS] for row in rows if any(row)]
        rows = [row for row in rows if count_filled(row) > 1] or rows
        # Titles and names come first, so the later rows show what the data is like.
        self._data = rows[len(rows) // 2 :][:20]
        counts: dict[int, Counter[Kind]] = {}
        for row in self._data:
            for place, cell in enumerate(row):
                if cell:
                    counts.setdefault(place, Counter())[kind_of(cell)] += 1
        self.used = sorted(counts)
        self.kinds: dict[int, Kind] = {
            place: "date" if seen["date"] > seen["number"] else "number"
            for place, seen in counts.items()
            if seen["number"] + seen["date"] >= max(seen["word"], 1)
        }

    def tally(self, row: Row) -> Tally:
        found = [(kind_of(row[at]), kind) for at, kind in self.kinds.items() if at < len(row)]
        values = sum(seen == kind for seen, kind in found)
        words = sum(seen not in (kind, "empty") for seen, kind in found)
        return Tally(values, words)

    def names_years(self, row: Row, at_least: int = 2) -> bool:
        """Whether the row has a different year over each column, unlike the data."""

        def all_years(cells: Row) -> bool:
            numbers = [
                cells[at] for at in self.kinds if at < len(cells) and cells[at][:1].isdigit()
            ]
            return len(set(numbers)) == len(numbers) >= at_least and all(
                re.fullmatch(r"(19|20)\d\d", number) for number in numbers
            )

        return all_years(row) and not any(map(all_years, self._data))

    def names_periods(self, row: Row) -> bool:
        """Whether the row has years or months over the columns, some perhaps over several."""

        def all_periods(cells: Row) -> bool:
            places = (at for at, kind in self.kinds.items() if kind == "number" and at < len(cells))
            found = [cells[at] for at in places if cells[at][:1].isdigit()]
            return bool(found) and all(re.fullmatch(_PERIOD, cell) for cell in found)

        return len(self.kinds) > 1 and all_periods(row) and not any(map(all_periods, self._data))

    def is_wide(self, row: Row) -> bool:
        """Whether the row fills more of the table than a title or a note would."""
        return count_filled(row) > len(self.used) / 2 or (len(self.used) == 2 and any(row[1:]))


def is_foreign(row: Row, below: list[Row]) -> bool:
    """Whether a row has only words that the labels below never are, as Response above Yes and No.

    The chance of a new label is Good and Turing's: the share of labels that were seen just once.
    """
    below = [other for other in below if any(other)]
    chance, strangers = 1.0, 0
    for at, cell in enumerate(row[:SEEN_COLUMNS]):
        seen = Counter(other[at] for other in below if at < len(other) and other[at])
        if not cell and not at and seen.total() == len(below):
            chance /= len(below) + 1
        elif cell in seen and len(seen) > 1:
            return False
        elif any(kind_of(label) != "word" for label in list(seen)[:3]):
            continue  # a word among numbers may be a stray one
        elif kind_of(cell) == "word" and cell not in seen and len(seen) <= seen.total() / 4:
            chance *= (sum(count == 1 for count in seen.values()) + 1) / (seen.total() + 1)
            strangers += 1
    words = [cell for cell in row[:SEEN_COLUMNS] if cell]
    # A real row may have a few rare labels, but it has its id, and they are not one word.
    like_header = not row[0] or len(set(words)) < len(words) or strangers > 3
    return strangers > 0 and like_header and chance < UNLIKELY
