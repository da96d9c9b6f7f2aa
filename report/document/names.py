"""Users' names, made visible and short without two of them ever looking alike."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, takewhile

from report.document.ruler import text_width

# Control characters, and those that take no room or reorder the text around them.
UNSEEN = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ufffe\uffff]"
)
CELL_TEXT_SIZE = 10.2
FEWEST_KEPT, MOST_KEPT = 4, 80
"""The characters that are left of a name which has to be cut."""


@dataclass(frozen=True)
class Names:
    """How one report spells the names of its columns, terms, levels and classes."""

    translated: Mapping[str, str] = field(default_factory=dict)
    """The names that featreport made up, in the report's language."""
    cut: Mapping[str, str] = field(default_factory=dict)
    """The long ones, as a sentence gives them."""

    def whole(self, name: str) -> str:
        return self.translated.get(name, name)

    def short(self, name: str) -> str:
        whole = self.whole(name)
        return self.cut.get(whole) or visible(whole)

    def fitted(self, names: Iterable[str], width: float, size: float = CELL_TEXT_SIZE) -> list[str]:
        """Each name, cut to one line of `width` pixels."""
        whole = list(map(self.whole, names))
        short = shortened(whole, width / size)
        return [short[name] for name in whole]


def visible(text: str) -> str:
    return UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text).replace("  ", " \xa0")


def shortened(names: Iterable[str], ems: float) -> dict[str, str]:
    """Each name as it is, or with its middle left out so that it fits."""
    short = {name: _elided(visible(name), ems) for name in names}
    for group in _look_alikes(short):
        cut = (_elided(name, ems) for name in _to_first_difference(group))
        short.update(zip(group, cut, strict=True))
    for count, name in enumerate(chain.from_iterable(_look_alikes(short)), 1):
        short[name] = _elided(f"{short[name]} #{count}", ems)
    return short


def _look_alikes(short: dict[str, str]) -> list[list[str]]:
    by_label = defaultdict(list)
    for name, label in short.items():
        by_label[label].append(name)
    return [group for group in by_label.values() if len(group) > 1]


def _to_first_difference(group: list[str]) -> list[str]:
    names = [visible(name) for name in group]
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    end = len(list(shared)) + 3
    return [name[:end] + "…" * (len(name) > end) for name in names]


def _elided(name: str, ems: float) -> str:
    label, keep = name, min(len(name), MOST_KEPT)
    while text_width(label, 1) > ems and keep > FEWEST_KEPT:
        keep -= 1
        label = f"{name[: keep // 2].rstrip()}…{name[keep // 2 - keep :].lstrip()}"
    return label
