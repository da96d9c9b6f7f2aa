"""A market report's columns are named by featreport, so they follow the report's language."""

import re
from typing import Any

from report.render.wording import Wording
from report.results import Results

COLUMN = re.compile(
    r"(?P<ticker>.+?) (?:(?P<next>next) |(?P<sessions>\d+)-session )?"
    r"(?P<kind>return|range|gap|volume|direction)(?: lag (?P<lag>\d+))?(?P<group> \(\+\d+\))?"
)
OUTCOMES = ("up", "not up")
# The command must keep the names that it takes, and an effect's direction is a code.
KEPT = ("provenance", "direction")


def translated(results: Results, t: Wording) -> Results:
    if not results.market or results.market.predict == "level":
        return results
    names = {outcome: t(f"market.outcome.{outcome}").unescape() for outcome in OUTCOMES}

    def renamed(value: Any) -> Any:
        match value:
            case dict():
                return {renamed(k): v if k in KEPT else renamed(v) for k, v in value.items()}
            case list() | tuple():
                return [renamed(item) for item in value]
            case str():
                if value not in names and (parts := COLUMN.fullmatch(value)):
                    words = t("market.column", **parts.groupdict()).unescape()
                    names[value] = f"{parts['ticker']} {words}{parts['group'] or ''}"
                return names.get(value, value)
        return value

    return Results.model_validate(renamed(results.model_dump()))
