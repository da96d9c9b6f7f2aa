"""Checks on the columns: what names rows, what gives the target away, and what repeats."""

from collections.abc import Iterator

import numpy as np

from report.results.record import Facts
from report.results.verdict import Finding
from report.study.study import LEAK, Study, thin

SUSPICIOUS = {"regression": 0.02, "classification": 0.05}
IDENTICAL = 0.9999
MOST_GROUPS = 50


def identifiers(study: Study) -> Iterator[Finding]:
    if names := [name for name, role in study.roles.items() if role == "identifier"]:
        yield Finding(code="identifier", severity="warning", columns=names)


def leaks(study: Study) -> Iterator[Finding]:
    """A `leak` alone gives the target away; a `suspicious` column nearly does."""
    exact, near = LEAK[study.task], SUSPICIOUS[study.task]
    kinds: dict[str, list[str]] = {"set_aside": [], "kept": [], "suspicious": []}
    for name, left in sorted(study.alone.items(), key=lambda item: item[1]):
        if left <= exact:
            kinds["set_aside" if name in study.roles else "kept"].append(name)
        elif left <= near:
            kinds["suspicious"].append(name)
    for kind, names in kinds.items():
        if names:
            yield Finding(
                code="suspicious" if kind == "suspicious" else "leak",
                severity="warning",
                columns=names,
                facts={"kind": kind, "explained": 1 - study.alone[names[0]]},
            )


def sums(study: Study) -> Iterator[Finding]:
    """A few columns of which the target is an exact weighted sum, such as a total's parts."""
    alone = min(study.alone.get(name, 1) for name in study.encoder.features)
    if study.task != "regression" or alone <= LEAK[study.task]:
        return
    encoder, rows = study.encoder, thin(study.train, 5000)
    x = study.glimpse[:, : len(encoder.numbers)]
    x, y = x - x.mean(axis=0), study.y[rows, 0] - study.y[rows, 0].mean()
    if not 2 <= x.shape[1] <= min(len(x) - 10, 500):
        return
    # A gap in a part breaks the sum, so rows with a gap in a likely part are left out.
    gaps = study.matrix[rows, len(encoder.terms) :]
    slopes = np.linalg.lstsq(x, y)[0]
    whole = ~gaps[:, np.abs(slopes[encoder.gappy]) > 0.05].any(axis=1)
    if not whole.all() and whole.sum() >= x.shape[1] + 10:
        x, y = x[whole] - x[whole].mean(axis=0), y[whole] - y[whole].mean()
        slopes = np.linalg.lstsq(x, y)[0]
    left = np.sum((y - x @ slopes) ** 2) / max(y @ y, 1e-300) * len(x) / (len(x) - x.shape[1] - 1)
    if left < 1e-6:
        parts = np.flatnonzero(np.abs(slopes) > max(1e-6, 3 * np.sqrt(left)))
        names = [encoder.numbers[at] for at in parts[np.argsort(-np.abs(slopes[parts]))]]
        facts: Facts = {"kind": "sum", "explained": float(1 - left)}
        yield Finding(code="leak", severity="warning", columns=names, facts=facts)


def near_duplicates(study: Study) -> Iterator[Finding]:
    """Each group (`kind` alike or sum), and within it any pairs that are all but one column."""
    names, numbers = study.encoder.features, len(study.encoder.numbers)
    groups = sorted((group for group in study.groups if len(group) > 1), key=len, reverse=True)
    for group in groups[:MOST_GROUPS]:
        members = [names[feature] for feature in sorted(group)]
        numeric = sorted(feature for feature in group if feature < numbers)
        with np.errstate(all="ignore"):
            alike = (
                np.nan_to_num(np.abs(np.corrcoef(study.glimpse[:, numeric].T)))
                if len(numeric) > 1
                else None
            )
        weakest = None if alike is None or len(numeric) < len(group) else float(alike.min())
        kind = "sum" if weakest is not None and weakest < 0.949 else "alike"
        facts: Facts = {"kind": kind, "correlation": weakest, "groups": len(groups)}
        yield Finding(code="near_duplicates", severity="note", columns=members, facts=facts)
        if alike is not None and 2 < len(group) <= 12:
            for twins in np.unique(alike >= IDENTICAL, axis=0):
                if 1 < twins.sum() < len(group):
                    yield Finding(
                        code="near_duplicates",
                        severity="note",
                        columns=[names[feature] for feature in np.array(numeric)[twins]],
                        facts={
                            **facts,
                            "kind": "identical",
                            "correlation": float(alike[twins][:, twins].min()),
                        },
                    )
