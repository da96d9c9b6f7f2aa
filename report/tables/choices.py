"""Answers that list several numbered options, as 1,3 does, and that look like decimal commas."""

import re
from itertools import pairwise
from typing import Literal

import pyarrow.compute as pc

from report.tables.cells import Text, matches

MOST_OPTIONS = 30
FEWEST_LISTS = 5
"""Of fewer decimals than this, all may well rise from the whole part to the fraction."""

_LIST = r"^[1-9]\d?(, ?[1-9]\d?)*$"


def lists_choices(text: Text) -> Literal["surely", "maybe", "no"]:
    """Options are listed in rising order, which the two halves of a decimal seldom keep up."""
    first = text[:200].drop_null().to_pylist()
    if not any("," in cell for cell in first) or not all(re.match(_LIST, cell) for cell in first):
        return "no"
    answers = text.unique().drop_null()
    if not pc.all(pc.match_substring_regex(answers, _LIST)).as_py():
        return "no"
    lists = [[*map(int, answer.split(","))] for answer in answers.to_pylist() if "," in answer]
    if max(map(len, lists)) > 2:
        return "surely"
    rising = all(a < b <= MOST_OPTIONS for options in lists for a, b in pairwise(options))
    halves = all(options[1] == 5 for options in lists)
    enough = len(lists) > 1 and matches(text, ",").sum() >= FEWEST_LISTS
    return "maybe" if rising and enough and not halves else "no"
