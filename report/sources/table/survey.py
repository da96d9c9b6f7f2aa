"""What a sample of rows shows about a table, so that other rows can be told from its data."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from report.sources.table.missing import AMONG_VALUES
from report.sources.table.signs import looks_like_number
from report.sources.table.spellings import looks_like_date

Row = list[str]
Kind = Literal["empty", "number", "date", "word"]

SEEN_COLUMNS = 100


class Tally(NamedTuple):
    """What a row holds in the columns where the data has numbers or dates."""

    values: int
    words: int


def kind_of(cell: str) -> Kind:
    if not cell or cell in AMONG_VALUES:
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

    def is_wide(self, row: Row) -> bool:
        """Whether the row fills more of the table than a title or a note would."""
        return count_filled(row) > len(self.used) / 2 or (len(self.used) == 2 and any(row[1:]))
