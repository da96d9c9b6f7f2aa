"""Works out what a results.json of release 0.1 does not state."""

from typing import TYPE_CHECKING

from report.results.years import names_years

if TYPE_CHECKING:
    from report.results import Column, Data, Results


def with_terms_and_years(results: "Results") -> "Data":
    """There, a term's column shows only in the term's name, and years only in the column's."""
    data = results.data
    if all("terms" in column.model_fields_set for column in data.columns):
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

    return data.model_copy(update={"columns": list(map(completed, data.columns))})
