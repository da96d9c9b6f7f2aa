"""Users' names, made visible and short without two of them ever looking alike."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, pairwise, takewhile

from report.document.ruler import text_width

# Control characters, and those that take no room or reorder the text around them.
UNSEEN = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ufffe\uffff]"
)
CELL_TEXT_SIZE = 10.2
FEW_LINES = 64
"""In ems."""
FEWEST_WORDS, FEWEST_LETTERS = 4, 5
FEWEST_KEPT, MOST_KEPT = 4, 160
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

    def nearly_whole(self, name: str) -> str:
        """For a place where it may take a few lines."""
        return _elided(visible(self.whole(name)), FEW_LINES)

    def fitted(self, names: Iterable[str], width: float, size: float = CELL_TEXT_SIZE) -> list[str]:
        """Each name, cut to one line of `width` pixels."""
        whole = list(map(self.whole, names))
        short = shortened(whole, width / size)
        return [short[name] for name in whole]


def is_sentence(name: str) -> bool:
    """As a survey's question or statement is."""
    words = name.split()
    plain_words = any(word.isalpha() and word == word.lower() for word in words)
    return len(words) >= FEWEST_WORDS and plain_words


def visible(text: str) -> str:
    return UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text).replace("  ", " \xa0")


def shortened(names: Iterable[str], ems: float) -> dict[str, str]:
    """Each name as it is; or cut to fit, keeping the words that set it apart."""
    short = {name: visible(name) for name in names}
    long = {name: shown.split(" ") for name, shown in short.items() if text_width(shown, 1) > ems}
    heads = _shared_beginnings(long)
    tails = _shared_beginnings({name: words[::-1] for name, words in long.items()})
    for name, words in long.items():
        start, end = heads[name], len(words) - tails[name]
        short[name] = _elided(_excerpt(words, start, end), ems)
    for group in _look_alikes(short):
        cut = (_elided(name, ems) for name in _to_first_difference(group))
        short.update(zip(group, cut, strict=True))
    for count, name in enumerate(chain.from_iterable(_look_alikes(short)), 1):
        short[name] = _elided(f"{short[name]} #{count}", ems)
    return short


def _shared_beginnings(words: dict[str, list[str]]) -> dict[str, int]:
    """How many of each name's first words another name starts with too."""
    shared = dict.fromkeys(words, 0)
    for pair in pairwise(sorted(words, key=words.__getitem__)):
        alike = takewhile(
            lambda two: two[0] == two[1], zip(*map(words.__getitem__, pair), strict=False)
        )
        count = len(list(alike))
        shared.update({name: max(shared[name], count) for name in pair})
    return shared


def _excerpt(words: list[str], start: int, end: int) -> str:
    """These words; with their neighbours, where they are too few letters to mean anything."""
    if start >= end or len(words) < FEWEST_WORDS:
        return " ".join(words)
    while len("".join(words[start:end])) < FEWEST_LETTERS and end - start < len(words):
        start, end = max(0, start - 1), min(len(words), end + 1)
    return "…" * (start > 0) + " ".join(words[start:end]) + "…" * (end < len(words))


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
    """By whole words if it has enough. A question ends with its subject, and a statement starts
    with it."""
    if text_width(name, 1) <= ems:
        return name
    words = name.split(" ")
    for keep in range(min(len(words) - 1, MOST_KEPT), FEWEST_WORDS - 1, -1):
        label = " ".join(words[:keep]) + "…"
        if name.endswith("?"):
            label = " ".join([*words[: keep // 3], "…", *words[keep // 3 - keep :]])
        if text_width(label, 1) <= ems:
            return label
    label, keep = name, min(len(name), MOST_KEPT)
    while text_width(label, 1) > ems and keep > FEWEST_KEPT:
        keep -= 1
        label = f"{name[: keep // 2].rstrip()}…{name[keep // 2 - keep :].lstrip()}"
    return label
