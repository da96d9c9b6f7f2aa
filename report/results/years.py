"""Calendar years, which are written without a thousands mark."""

import re

FIRST_YEAR, LAST_YEAR = 1000, 2200

_YEAR_WORD = re.compile(
    r"(?<!per )\b(year|yr|built|founded|established|born|yob|vintage|season|cohort|since"
    r"|\w*jahr|año|année|anno)\b|year$|년|연도|年"
)


def names_years(column: str) -> bool:
    """As YearBuilt and model_yr do, and hours_per_year does not."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", column).casefold().strip()
    return _YEAR_WORD.search(words) is not None and not words.endswith("per year")
