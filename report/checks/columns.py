"""Checks on the columns: what names rows, what gives the target away, and what repeats."""

from collections.abc import Iterator

import numpy as np

from report.column_names import IDENTIFIER
from report.linear.arrays import Array
from report.results.record import Facts
from report.results.verdict import Finding, Severity
from report.study.caps import PREVIEW_ROWS, subsample
from report.study.naming import FEWEST_NAMED, rare_levels
from report.study.overlap import NEAR_DUPLICATE
from report.study.study import Study

IDENTICAL = 0.9999
FOLLOWS = 0.3
MOST_GROUPS = 50


def identifiers(study: Study) -> Iterator[Finding]:
    if names := study.layout.labels:
        doubtful = any(_may_measure(study, name) for name in names)
        yield Finding(code="identifier", severity="warning" if doubtful else "note", columns=names)


def _may_measure(study: Study, name: str) -> bool:
    """A number that counts the rows may be a dose or a week, if the target follows it."""
    if study.layout.kinds[name] != "number" or IDENTIFIER.search(name):
        return False
    rows = subsample(study.train, PREVIEW_ROWS)
    values = np.nan_to_num(study.layout.frame[name].to_numpy()[rows])
    with np.errstate(all="ignore"):
        return bool(abs(np.corrcoef(values, study.target.values[rows])[0, 1]) > FOLLOWS)


def people(study: Study) -> Iterator[Finding]:
    layout = study.layout
    if layout.people:
        facts: Facts = {"use": "none", "column": layout.entity}
        if layout.entity in layout.people:
            facts["use"] = "allowed_for" if layout.few_people else "group"
        # One of a few people, such as a salesperson, may be just what the reader asks about.
        severity: Severity = "warning" if layout.few_people else "note"
        yield Finding(code="people", severity=severity, columns=layout.people, facts=facts)


def unnamed_levels(study: Study) -> Iterator[Finding]:
    layout, target = study.layout, study.target.name
    names = [*study.encoder.levels, *[target] * (layout.kinds[target] == "category")]
    if names := [name for name in names if rare_levels(layout.frame[name], layout.rows)]:
        yield Finding(
            code="rare_levels", severity="note", columns=names, facts={"fewest": FEWEST_NAMED}
        )


def leaks(study: Study) -> Iterator[Finding]:
    """A `leak` alone gives the target away; a `suspicious` column nearly does."""
    exact, near = study.target.leak_share, study.target.suspicious_share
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
    alone = min(study.alone[name] for name in study.encoder.features)
    if study.target.quantity is None or alone <= study.target.leak_share:
        return
    encoder, rows = study.encoder, subsample(study.train, PREVIEW_ROWS)
    x, y = (
        np.c_[study.sampled_terms[:, : len(encoder.numbers)], np.ones(len(rows))],
        study.target.y[rows, 0],
    )
    if not 3 <= x.shape[1] <= min(len(x) - 10, 500):
        return
    # A gap in a part or a slip in a row breaks the sum, so such rows are left out.
    slopes = np.linalg.lstsq(x, y)[0]
    gaps = study.encoded(rows)[:, len(encoder.terms) :][:, np.abs(slopes[encoder.gappy]) > 0.05]
    whole = ~gaps.any(axis=1)
    for _ in range(2):
        if whole.sum() < x.shape[1] + 10:
            return
        slopes = np.linalg.lstsq(x[whole], y[whole])[0]
        errors = np.abs(y - x @ slopes)
        left = np.sum(errors[whole] ** 2) / (whole.sum() - x.shape[1])
        whole &= errors <= np.quantile(errors[whole], 0.98)

    sizes = np.abs(slopes[:-1])
    parts = np.flatnonzero(sizes > max(1e-6, 3 * np.sqrt(left)))
    if left >= 1e-6:
        # Rounded figures add up less exactly, but then each is added or taken away just once.
        once = encoder.scale[: len(sizes)] / study.target.scale
        parts = parts[np.abs(sizes[parts] / once[parts] - 1) < 0.1]
        left = np.var((y - x[:, parts] @ (np.sign(slopes[parts]) * once[parts]))[whole])
    if len(parts) > 1 and left < 1e-3:
        names = [encoder.numbers[at] for at in parts[np.argsort(-sizes[parts])]]
        facts: Facts = {"kind": "sum", "explained": float(1 - left)}
        yield Finding(code="leak", severity="warning", columns=names, facts=facts)


def near_duplicates(study: Study) -> Iterator[Finding]:
    """Each group, and within it any columns that are all but identical."""
    names = np.array(study.encoder.features, dtype=object)
    groups = sorted((group for group in study.groups if len(group) > 1), key=len, reverse=True)

    def finding(members: Array, kind: str, correlation: float | None) -> Finding:
        facts: Facts = {"kind": kind, "correlation": correlation, "groups": len(groups)}
        return Finding(
            code="near_duplicates", severity="note", columns=names[members].tolist(), facts=facts
        )

    for group in map(np.sort, groups[:MOST_GROUPS]):
        if group[-1] >= len(study.encoder.numbers):
            yield finding(group, "alike", None)
            continue
        signed = _correlations(study, group)
        alike, kind = np.abs(signed), "alike"
        if alike.min() < NEAR_DUPLICATE - 0.001:
            kind = "sum" if np.linalg.eigvalsh(signed)[0] < 1e-9 else "derived"
            with np.errstate(all="ignore"):
                if np.abs(np.corrcoef(study.variation[:, group].T)).min() >= NEAR_DUPLICATE:
                    continue  # they are alike in the sample of rows only
        yield finding(group, kind, float(alike.min()))
        for twins in np.unique(alike >= IDENTICAL, axis=0) if len(group) <= 12 else ():
            if 1 < twins.sum() < len(group):
                yield finding(group[twins], "identical", float(alike[twins][:, twins].min()))


def _correlations(study: Study, numbers: Array) -> Array:
    """On all the training rows; for a series, of the changes."""
    if len(study.train) <= len(study.sampled_terms):
        values = study.variation[:, numbers]
    else:
        encoder, rows, previous = study.encoder, study.train, study.layout.previous
        table = study.layout.frame[[encoder.numbers[at] for at in numbers]].to_numpy()
        table = np.nan_to_num((table - encoder.center[numbers]) / encoder.scale[numbers])
        values = table[rows]
        if study.is_series:
            values = (values - table[previous[rows]])[previous[rows] >= 0]
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(np.corrcoef(values.T)))
