"""Works out what a results.json of release 0.1 does not state. Only here are our names parsed."""

import re
from typing import TYPE_CHECKING

from report.column_names import names_years
from report.results.exhibits import Exhibit
from report.results.market import Market, MarketColumn

if TYPE_CHECKING:
    from report.results import Column, Data, MethodResult, Results

_METRICS = {"regression": ("rmse", "mae"), "classification": ("log_loss", "accuracy")}
_PERCENT_AXES = {"residuals": "y", "roc": "xy"}
_GROUP = re.compile(r"(?P<first>.+) \(\+(?P<others>\d+)\)")
_MARKET_COLUMN = re.compile(
    r"(?P<ticker>.+?) (?:(?P<next>next) |(?P<sessions>\d+)-session )?"
    r"(?P<kind>return|range|gap|volume|direction)(?: lag (?P<lag>\d+))?"
)


def completed_market(results: "Results") -> Market | None:
    market = results.market
    if market is None or "columns" in market.model_fields_set:
        return market
    columns = {
        column.name: MarketColumn(
            ticker=parts["ticker"],
            kind=parts["kind"],
            lag=int(parts["lag"] or 0),
            ahead=int(parts["sessions"] or bool(parts["next"])),
        )
        for column in results.data.columns
        if (parts := _MARKET_COLUMN.fullmatch(column.name))
    }
    return market.model_copy(update={"columns": columns})


def completed_methods(results: "Results") -> "dict[str, MethodResult]":
    """There, a row of the forest's chart shows only in its label that it stands for a group."""
    if results.data.error_metric:
        return results.methods
    columns = {column.name for column in results.data.columns}

    def completed(exhibit: Exhibit) -> Exhibit:
        if exhibit.kind == "curves" and exhibit.key == "out_of_bag" and results.data.classes:
            return exhibit.model_copy(update={"percent_axes": "y"})
        if exhibit.kind != "bars":
            return exhibit
        labels = (_GROUP.fullmatch(label) for label in exhibit.labels if label not in columns)
        groups = {parts["first"]: int(parts["others"]) for parts in labels if parts}
        return exhibit.model_copy(update={"groups": groups})

    return {
        name: method.model_copy(update={"exhibits": list(map(completed, method.exhibits))})
        for name, method in results.methods.items()
    }


def completed_diagnostics(results: "Results") -> list[Exhibit]:
    if results.data.error_metric:
        return results.diagnostics
    return [
        shown.model_copy(update={"percent_axes": _PERCENT_AXES[shown.key]})
        if shown.key in _PERCENT_AXES
        else shown
        for shown in results.diagnostics
    ]


def completed_data(results: "Results") -> "Data":
    """There, a term's column shows only in the term's name, and years only in the column's."""
    data = results.data
    if data.error_metric:
        return data
    methods = results.methods.values()
    tables = [table for m in methods for table in (m.coefficients, *m.by_class.values())]
    dummies = {term: None for table in tables for term in table}
    levels: dict[str, dict[str, str]] = {column.name: {} for column in data.columns}
    for term in (term for term in dummies if term not in levels):
        owners = (term[:end] for end in range(len(term) - 1, -1, -1) if term[end] == "=")
        if owner := next((name for name in owners if name in levels), None):
            levels[owner][term] = term[len(owner) + 1 :]

    def completed(column: "Column") -> "Column":
        years = column.kind == "number" and names_years(column.name)
        return column.model_copy(update={"terms": levels[column.name], "years": years})

    metrics = dict(zip(("error_metric", "plain_metric"), _METRICS[data.task], strict=True))
    event = list(data.classes)[1] if len(data.classes) == 2 else None
    columns = list(map(completed, data.columns))
    return data.model_copy(update={"columns": columns, "event": event, **metrics})
