"""Users' names, made visible and short without two of them ever looking alike."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile

# Control characters, and those that take no room or reorder the text around them.
UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]")


def visible(text: str) -> str:
    return UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text).replace("  ", " \xa0")


def shortened(names: Iterable[str], fits: Callable[[str], bool]) -> dict[str, str]:
    """Each name as it is, or with its middle left out so that it fits."""
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[_elided(visible(name), fits)].append(name)
    short: dict[str, str] = {}
    for label, group in alike.items():
        labels = [label]
        if len(group) > 1:
            labels = [_elided(name, fits) for name in _to_first_difference(group)]
        if len(set(labels)) < len(group):
            labels = [_elided(f"{label} #{count + 1}", fits) for count in range(len(group))]
        short.update(zip(group, labels, strict=True))
    return short


def _to_first_difference(group: list[str]) -> list[str]:
    names = [visible(name) for name in group]
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    end = len(list(shared)) + 3
    return [name[:end] + "…" * (len(name) > end) for name in names]


def _elided(name: str, fits: Callable[[str], bool]) -> str:
    label, keep = name, min(len(name), 80)
    while not fits(label) and keep > 4:
        keep -= 1
        label = f"{name[: keep // 2].rstrip()}…{name[keep // 2 - keep :].lstrip()}"
    return label
