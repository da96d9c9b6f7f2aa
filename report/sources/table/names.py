"""Column names: made unique when read, and found again however the user types them."""

import unicodedata
from collections.abc import Iterable

from report.errors import unknown


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column called `name`, or the only one that differs in case, padding or Unicode form."""
    known = list(columns)
    if name in known:
        return name
    alike = [column for column in known if _folded(column) == _folded(name)]
    if len(alike) == 1:
        return alike[0]
    raise unknown("column", name, known)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
