"""Which variables a table of limited length shows."""

from collections.abc import Collection

from report.results.verdict import Evidence

ByStatus = dict[str, list[Evidence]]


def leaders(by_status: ByStatus, rows: int, assured: Collection[str] | None = None) -> ByStatus:
    """The rows shared out among the verdicts: the better first, but two for each of the `assured`
    (by default, all)."""
    shown, groups = {}, list(by_status.items())
    least = {status: 2 * (assured is None or status in assured) for status in by_status}
    for index, (status, group) in enumerate(groups):
        reserved = sum(min(least[name], len(later)) for name, later in groups[index + 1 :])
        count = max(least[status], rows - reserved)
        # A line saying "and one more" would take that one's place.
        shown[status] = group[: count + (1 < len(group) == count + 1)]
        rows -= len(shown[status])
    return shown


def in_order(by_status: ByStatus) -> list[Evidence]:
    return [evidence for group in by_status.values() for evidence in group]
