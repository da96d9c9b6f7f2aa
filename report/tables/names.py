"""Column names: made unique when read, and found again however the user types them."""

import re
import unicodedata
from collections.abc import Iterable

from report.errors import unknown
from report.labels import folded
from report.tables.cells import PADDING
from report.tables.log import Log

ROW_NAMES = "row names"


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column called `name`, or the only one that differs in case, padding or Unicode form."""
    name, known = as_typed(name), list(columns)
    if name in known:
        return name
    alike = [column for column in known if folded(column) == folded(name)]
    if len(alike) == 1:
        return alike[0]
    raise unknown("column", name, known)


def as_typed(argument: str) -> str:
    """Under an ASCII locale, Python hands over Hangul from the command line as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def composed(text: str) -> str:
    """One spelling of text that looks the same: macOS splits é and 가; web pages bind spaces."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def tidy(name: str) -> str:
    """The name without padding or line breaks; empty if it is one that pandas made up."""
    name = re.sub(r" *[\r\n]+ *", " ", composed(name).strip(PADDING))
    return "" if re.fullmatch(r"Unnamed: \d+(_level_\d+)?", name) else name


def unique_names(given: list[str], rename: dict[str, str], log: Log) -> list[str]:
    names = [
        name or (f"column {place}" if place > 1 or not any(given) else ROW_NAMES)
        for place, name in enumerate(given, 1)
    ]
    names = _numbered(names)
    renamed = {find_column(old, names): tidy(new) for old, new in rename.items()}
    for was, name in zip(given, names, strict=True):
        if name != was and name not in renamed:
            log.note("duplicate_names" if was else "unnamed", name)
    return _numbered([renamed.get(name) or name for name in names])


def _numbered(names: list[str]) -> list[str]:
    """a, a, a becomes a, a (2), a (3), skipping any name that another column has."""
    taken = set(names)
    copies: dict[str, int] = {}
    unique = []
    for name in names:
        copies[name] = copies.get(name, 0) + 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        unique.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    return unique
