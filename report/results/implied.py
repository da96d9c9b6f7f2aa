"""The findings that follow from the rest of the results.

Every warning, on any page, in the summary and in `results.json`, is a finding. The analysis adds
these before it ends, and rendering adds any that a stored file lacks.
"""

from collections.abc import Iterator
from typing import TypeVar

from report.results import Results
from report.results.market import Notice
from report.results.record import Facts
from report.results.verdict import Finding

AnyResults = TypeVar("AnyResults", bound=Results)

NOTABLE_LOSS = 0.05
"""Leaving out more than this share of the rows may change whom the answer speaks of."""


def with_implied_findings(results: AnyResults) -> AnyResults:
    stated = {finding.code for finding in results.findings}
    implied = [*_prices(results), *_failed_methods(results), *_rows_left_out(results)]
    findings = [finding for finding in implied if finding.code not in stated] + results.findings
    findings.sort(key=lambda finding: finding.severity != "warning")
    return results.model_copy(update={"findings": findings})


def _failed_methods(results: Results) -> Iterator[Finding]:
    if results.failed:
        yield Finding(code="method_failed", severity="warning", facts={"methods": results.failed})


def _rows_left_out(results: Results) -> Iterator[Finding]:
    data = results.data
    lost = data.rows_without_target + data.rows_without_time
    if lost > NOTABLE_LOSS * (data.rows + lost) and not results.market:
        facts: Facts = {
            "count": lost,
            "rows": data.rows + lost,
            "no_target": data.rows_without_target,
            "no_time": data.rows_without_time,
        }
        yield Finding(code="rows_left_out", severity="warning", columns=[data.target], facts=facts)


def _prices(results: Results) -> Iterator[Finding]:
    """One for each kind of notice; for a repair, one for each ticker, so that it has its dates."""
    kinds: dict[tuple[str, str, bool], list[Notice]] = {}
    for notice in results.market.notices if results.market else ():
        about = notice.ticker if notice.is_repair else ""
        kinds.setdefault((notice.code, about, notice.is_warning), []).append(notice)
    # Old prices come first: they change what the forecast is for.
    for code, about, warning in sorted(kinds, key=lambda kind: kind[0] != "stale"):
        notices = kinds[code, about, warning]
        facts: Facts = {
            "kind": code,
            "tickers": list(dict.fromkeys(notice.ticker for notice in notices)),
            "sessions": sorted({notice.session.isoformat() for notice in notices}),
        }
        yield Finding(code="prices", severity="warning" if warning else "note", facts=facts)
