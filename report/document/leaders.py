"""Which variables a table of limited length shows."""

from report.results.verdict import Evidence

ByStatus = dict[str, list[Evidence]]


def leaders(by_status: ByStatus, rows: int, least: int = 2) -> ByStatus:
    """The rows shared out among the verdicts: the better first, but `least` for each."""
    shown, groups = {}, list(by_status.items())
    for index, (status, group) in enumerate(groups):
        reserved = sum(min(least, len(later)) for _, later in groups[index + 1 :])
        count = max(least, rows - reserved)
        # A line saying "and one more" would take that one's place.
        shown[status] = group[: count + (1 < len(group) == count + 1)]
        rows -= len(shown[status])
    return shown


def in_order(by_status: ByStatus) -> list[Evidence]:
    return [evidence for group in by_status.values() for evidence in group]
