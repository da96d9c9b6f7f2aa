"""Everything that a part of a report is composed from."""

from dataclasses import dataclass

from report.document.digest import Digest
from report.document.naming import names_of
from report.document.wording import Wording
from report.results import Results
from report.results.implied import with_implied_findings


@dataclass(frozen=True)
class Context:
    results: Results
    digest: Digest
    t: Wording
    screen: bool
    """The HTML lists everything, where paper gives the leaders."""


def context_of(results: Results, wording: Wording, screen: bool = True) -> Context:
    results = with_implied_findings(results)
    digest = Digest(results)
    t = wording.knowing(
        names_of(results, wording),
        target=results.data.target,
        classes=list(results.data.classes),
        event=results.data.event,
        baseline=results.baseline.name,
        total=len(digest.variables),
    )
    return Context(results, digest, t, screen)
