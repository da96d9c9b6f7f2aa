"""The order of a category's levels, where they are a rating scale or ranges of a number."""

import re
from collections.abc import Callable, Sequence

from report.labels import folded

FEWEST_STEPS = 4
_STEMS = {
    -2: r"never|none|not at all|terrible|awful|worst|전혀",
    -1: r"dis(agree|satisf|like|approve)|un(satisf|likely|important|happy|helpful)|\bnot\b|poor|bad"
    r"|\blow|difficult|rarely|seldom|oppose|worse|small|불만|않|아니|반대|나쁨|낮|거의 없",
    0: r"neither|neutral|undecided|average|\bfair$|medium|middle|^moderate$|\bok|sometimes|same"
    r"|occasionally|보통|중립|중간|가끔",
    1: r"agree|satisf|like|approve|important|happy|helpful|good|high|easy|often|frequently|support"
    r"|better|large|usually|만족|그렇다|동의|찬성|좋|높|자주",
    2: r"always|excellent|outstanding|best|항상",
}
_TRIED_IN_TURN = (0, -2, -1, 2, 1)
"""A denial holds the word that it denies, and "neither" holds both."""
_STRENGTHS = {
    r"extremely|completely|totally|entirely": 1.8,
    r"strongly|very|highly|much|매우|아주": 1.5,
    r"slightly|a little|약간|조금": 0.3,
    r"somewhat|fairly|moderately|tend to|다소|대체로|별로": 0.6,
}
_NUMBER = re.compile(
    r"(?:(?P<below><|≤|under|less than|below|up to)|over|above|more than|[>≥])?=? ?"
    r"(?P<minus>[-−])?[$€£₩¥(\[]?(?P<value>\d[\d,]*\.?\d*)"
)
_UNITS = {
    r"k\b|천": 1e3,
    r"만": 1e4,
    r"m\b|million": 1e6,
    r"bn?\b|billion": 1e9,
    r"min|분": 1 / 1440,
    r"h(ou)?r|시간": 1 / 24,
    r"week|주": 7,
    r"month|개월": 30.4,
    r"y(ea)?r|년": 365,
}
"""Multiples, and spans of time in days."""
_NO_ANSWER = re.compile(
    r"\((missing|other)\)$|don.?t know|not sure|prefer not|n/a|applicable|모름|무응답"
)


def scale_order(levels: Sequence[str]) -> list[int] | None:
    """Their places from the lowest up, with non-answers last; None if they are no scale."""
    order = _ordered(levels, _leading_number) or _ordered(levels, _rating)
    return order + [at for at in range(len(levels)) if at not in order] if order else None


def rating_steps(levels: Sequence[str]) -> list[str]:
    """The answers of a scale in words, from the lowest up; none if it has too few to be counted."""
    order = _ordered(levels, _rating)
    return [levels[at] for at in order] if len(order) >= FEWEST_STEPS else []


def _ordered(levels: Sequence[str], read: Callable[[str], float | None]) -> list[int]:
    """The places of the answers, if each can be read and no two are equal."""
    answers = {
        at: text for at, text in enumerate(map(folded, levels)) if not _NO_ANSWER.search(text)
    }
    values = {at: value for at, text in answers.items() if (value := read(text)) is not None}
    is_scale = len(set(values.values())) == len(answers) > 1
    return sorted(values, key=values.__getitem__) if is_scale else []


def _leading_number(text: str) -> float | None:
    if not (found := _NUMBER.match(text)):
        return None
    units = {
        at.start(): size
        for unit, size in _UNITS.items()
        if (at := re.search(rf"\d ?({unit})", text))
    }
    size = float(found["value"].replace(",", "")) * (units[min(units)] if units else 1)
    return (-size if found["minus"] else size) - 1e-6 * bool(found["below"])


def _rating(text: str) -> float | None:
    stem = next((value for value in _TRIED_IN_TURN if re.search(_STEMS[value], text)), None)
    strength = next((size for words, size in _STRENGTHS.items() if re.search(words, text)), 1)
    if stem == -1 and re.search(r"\bnot (very|so|too)\b", text):
        return -0.5
    return None if stem is None else stem * strength
