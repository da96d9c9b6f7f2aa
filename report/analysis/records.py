"""Restates a study and its fitted models in the user's own names and units."""

from importlib.metadata import version
from pathlib import PurePath
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd
import scipy
import sklearn
from pydantic_core import to_jsonable_python

from report.analysis.refinement import own_coefficients
from report.analysis.stability import stability_index
from report.column_names import names_years
from report.comparison.scoring import Predicted, validation_rows
from report.config import Config
from report.dataset import Dataset
from report.fitting.runner import Run
from report.results import Column, Data, Provenance, Split
from report.study.caps import SEARCH_ROWS
from report.study.models import LinearModel, strengths, strongest_first
from report.study.study import Study

FIRST_YEAR, LAST_YEAR = 1000, 2200
LIBRARIES = {"numpy": np, "scipy": scipy, "pandas": pd, "scikit-learn": sklearn}


def describe_data(study: Study, dataset: Dataset) -> Data:
    layout, frame, levels = study.layout, dataset.frame, study.encoder.level_names
    terms: dict[str, dict[str, str | None]] = {name: {} for name in levels}
    for term in study.encoder.terms[len(study.encoder.numbers) :]:
        terms[term.column][term.name] = term.level
    missing = frame.isna().to_numpy()[layout.rows].sum(axis=0).tolist()
    columns = [
        Column.model_validate(
            {
                "name": name,
                "kind": "date" if name in layout.dated else kind,
                "used": name not in study.roles,
                "role": study.roles.get(name, "feature"),
                "missing": gaps,
                "levels": frame[name].nunique() if kind == "category" else None,
                "reference": levels[name][0] if name in levels else None,
                "terms": terms.get(name, {}),
                "years": kind == "number"
                and name not in layout.dated
                and names_years(name)
                and _are_years(frame[name]),
            }
        )
        for (name, kind), gaps in zip(layout.kinds.items(), missing, strict=True)
    ]
    period = None
    if layout.time and layout.kinds[layout.time] == "date":
        first, last = frame[layout.time].iloc[layout.rows[[0, -1]]]
        period = first.date().isoformat(), last.date().isoformat()
    target, values = study.target, study.target.values[layout.rows]
    without_target = int(np.isnan(target.values).sum())
    return Data(
        source=dataset.source,
        rows=len(layout.rows),
        rows_without_target=without_target,
        rows_without_time=len(frame) - len(layout.rows) - without_target,
        target=target.name,
        task=target.task,
        error_metric=target.error_metric,
        plain_metric=target.plain_metric,
        classes={name: int(np.sum(values == at)) for at, name in enumerate(target.classes)},
        event=target.outcome(0) if len(target.classes) == 2 else None,
        period=period,
        columns=columns,
    )


def _are_years(column: pd.Series) -> bool:
    """Nearly all of them, since a year of 0 often stands for "never"."""
    values = column[column > 0]
    return bool((values.between(FIRST_YEAR, LAST_YEAR) & (values % 1 == 0)).mean() > 0.95)


def describe_split(study: Study) -> Split:
    plan = study.plan
    thinned = (
        not study.target.reducible
        and max(len(plan.rows(f.train)) for f in plan.folds) > SEARCH_ROWS
    )
    return Split(
        kind=plan.kind,
        train_rows=len(study.train),
        test_rows=len(plan.test),
        folds=len(plan.folds),
        forward=plan.forward,
        resamples=len(plan.resamples),
        search_rows=SEARCH_ROWS if thinned else None,
    )


def describe_fit(study: Study, run: Run) -> dict[str, Any]:
    """The fields of a method's result that speak of its model."""
    names = study.encoder.features
    strength = strengths(run.final, len(names))
    masks = np.array([run.masks[number] for number in sorted(run.masks)]).reshape(-1, len(names))
    frequency = masks.sum(axis=0) / max(len(masks), 1)
    options, setting = run.method.model_dump(mode="json"), run.grid[run.chosen]
    fields = {
        "selected": [names[at] for at in strongest_first(strength) if strength[at] > 0],
        "settings": {k: v for k in options if (v := setting.get(k, options[k])) is not None},
        "tuned": [key for key in setting if len(run.grid) > 1 and options.get(key, 0) is None],
        "frequency": {names[at]: frequency[at] for at in np.flatnonzero(frequency)},
        "stability": stability_index(masks),
        "exhibits": run.exhibits,
    }
    if not isinstance(run.final, LinearModel):
        return fields
    intercepts, slopes = own_coefficients(study, run.final)
    place = {name: at for at, name in enumerate(study.layout.kinds)}
    order = np.argsort(
        np.array([place[name] for name in names])[study.encoder.owner], kind="stable"
    )
    terms = [study.encoder.terms[at].name for at in order]
    tables = [dict(zip(terms, (column + 0.0).tolist(), strict=True)) for column in slopes[order].T]
    if len(tables) == 1:
        return fields | {"intercept": intercepts[0], "coefficients": tables[0]}
    classes = study.target.classes
    return fields | {
        "intercepts": dict(zip(classes, intercepts, strict=True)),
        "by_class": dict(zip(classes, tables, strict=True)),
    }


def prediction_table(study: Study, predictions: dict[str, Predicted]) -> pd.DataFrame:
    layout, valid = study.layout, validation_rows(study)
    rows = np.concatenate([valid, study.plan.test])
    order = np.arange(len(rows)) if study.plan.forward else np.argsort(rows)
    rows = rows[order]

    table: dict[str, Any] = {"row": rows + 1}
    if layout.time:
        table["time"] = layout.frame[layout.time].to_numpy()[rows]
    parts = (order >= len(valid)).astype(int)
    table["part"] = pd.Categorical.from_codes(parts, categories=pd.Index(["cv", "test"]))
    table["actual"] = study.target.actual(rows)
    for name, predicted in predictions.items():
        table |= study.target.columns(name, np.vstack([predicted.cv, predicted.test])[order])
    return pd.DataFrame(table, index=rows, copy=False)


def describe_provenance(config: Config) -> Provenance:
    """What a recipient needs to get the same numbers, and nothing about the sender's machine."""
    private = {"study": {"jobs"}, "market": {"scheduler"}, "output": True, "mail": True}
    given = config.model_dump(exclude_defaults=True, exclude=private)  # type: ignore[arg-type]
    sections = {f"methods.{name}": keys for name, keys in given.pop("methods", {}).items()}
    settings = {
        f"{section}.{key}": value
        for section, keys in (given | sections).items()
        for key, value in keys.items()
        if not isinstance(value, PurePath)
    }
    versions = {name: library.__version__ for name, library in LIBRARIES.items()}
    return Provenance(
        settings=to_jsonable_python(settings),
        seed=config.study.seed,
        versions={"featreport": version("featreport"), "python": python_version(), **versions},
    )
