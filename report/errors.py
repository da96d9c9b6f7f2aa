"""Errors whose message names the cause and the fix, and is shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReportError(Exception):
    """The run failed for a reason outside the user's input, such as an outage."""

    exit_code = 1


class UserError(ReportError):
    """The user must change something."""

    exit_code = 2


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a misspelt name, with the nearest right one."""
    by_folded = {choice.casefold(): choice for choice in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return UserError(f"Unknown {what} {name!r}; did you mean {by_folded[close[0]]!r}?")
    choices = [repr(choice) for choice in by_folded.values()]
    more = f" and {len(choices) - 12} more" if len(choices) > 12 else ""
    return UserError(f"Unknown {what} {name!r}. Choose from {', '.join(choices[:12])}{more}.")
