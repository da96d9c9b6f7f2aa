"""When two labels are the same label, and the order in which labels stand."""

import re
import unicodedata

_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
# Only between digits does a space change what a label says.
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def folded(text: str) -> str:
    """The text in one case and width, with single spaces."""
    return " ".join(_UNSEEN.sub("", unicodedata.normalize("NFKC", text)).casefold().split())


def label_key(label: str) -> str:
    """What labels that differ only in case, width or spacing have in common."""
    return _IDLE_SPACE.sub("", folded(label))


def alphabetical(label: str) -> tuple[str, str]:
    """A sort key, so that how a label happens to be typed does not decide its place."""
    return label_key(label), label
