"""Reads new rows the way that a table was read, so that a model can be applied to them."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from report.config.reading import ReadOptions
from report.dataset import Dataset, as_years
from report.errors import UserError
from report.labels import folded, label_key
from report.tables import missing
from report.tables.categories import EXCEL_TEXT, category
from report.tables.cells import PADDING, Floats, Text, example, filled, trimmed
from report.tables.dates import counted_dates, written_dates
from report.tables.flags import bare_marks
from report.tables.frames import frame_cells
from report.tables.log import Log
from report.tables.names import unique_names
from report.tables.numbers import plain_numbers, written_numbers

_GAPS_TO_PANDAS = ("NA", "None", "N/A", "null")
"""Labels that `pandas.read_csv` turns into gaps."""


@dataclass(frozen=True)
class NumberColumn:
    """What the table showed about one column, which a few new rows cannot show by themselves."""

    decimal_comma: bool
    had_words: bool
    unit: str
    codes: tuple[float, ...]
    low: float
    high: float


@dataclass(frozen=True)
class LabelColumn:
    labels: list[str]
    gap: str | None
    """The label that a gap most likely stands for, if pandas has read the new rows."""


@dataclass(frozen=True)
class DateColumn:
    order: str | None
    """Of day and month, as the table showed it."""


@dataclass(frozen=True)
class RowReader:
    options: ReadOptions
    columns: dict[str, NumberColumn | LabelColumn | DateColumn]
    proven_codes: frozenset[float]

    @classmethod
    def like(cls, dataset: Dataset, options: ReadOptions, names: list[str]) -> Self:
        decisions = dataset.source.decisions

        def decided(code: str) -> set[str]:
            return {name for one in decisions if one.code == code for name in one.columns}

        def fact_of(code: str, key: str) -> dict[str, str]:
            made = (one for one in decisions if one.code == code)
            return {name: str(one.facts[key]) for one in made for name in one.columns}

        codes = {
            float(str(one.facts["value"])): set(one.columns)
            for one in decisions
            if one.code == "sentinel"
        }
        units, orders = fact_of("unit", "unit"), fact_of("date_order", "order")
        commas, wordy = decided("decimal_comma"), decided("stray_words")
        columns: dict[str, NumberColumn | LabelColumn | DateColumn] = {}
        for name in names:
            if (column := dataset.frame[name]).dtype.kind == "M":
                columns[name] = DateColumn(orders.get(name))
                continue
            if column.dtype.kind != "f":
                columns[name] = _label_column(column, from_file=bool(dataset.source.name))
                continue
            values = column.to_numpy()
            # Whole numbers show no mark, and follow the rest of the table.
            comma = name in commas or (bool(commas) and not (values % 1 > 0).any())
            columns[name] = NumberColumn(
                decimal_comma=options.decimal == "," or comma,
                had_words=name in wordy,
                unit=units.get(name, ""),
                codes=tuple(code for code, where in codes.items() if name in where),
                low=np.fmin.reduce(values),
                high=np.fmax.reduce(values),
            )
        return cls(options, columns, frozenset(codes))

    def __call__(self, rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        """These columns, found by name and typed as they were in the table; any other as labels."""
        cells = frame_cells(rows, self.options, Log())
        given = self._renamed(unique_names(cells.names, {}, Log()))
        places = {folded(name): at for at, name in enumerate(given)}
        places |= {name: at for at, name in enumerate(given)}
        typed = {}
        for name in names:
            if (at := places.get(name, places.get(folded(name)))) is None:
                raise UserError(f"The model needs the column {name!r}.")
            kind, column = self.columns.get(name, LabelColumn([], None)), cells.columns[at]
            if isinstance(kind, LabelColumn):
                typed[name] = self._labels(name, column, kind)
            elif isinstance(kind, DateColumn):
                typed[name] = as_years(pd.Series(self._dates(name, column, kind)))
            else:
                typed[name] = self._numbers(name, column, kind)
        return pd.DataFrame(typed, index=range(len(rows)))

    def _renamed(self, names: list[str]) -> list[str]:
        """New rows may come with the file's names or with those of `read.rename`."""
        known = set(map(folded, names))
        rename = {folded(old): new for old, new in self.options.rename.items()}
        if known >= set(map(folded, rename.values())) and not known >= rename.keys():
            return names
        return [rename.get(folded(name), name) for name in names]

    def _dates(self, name: str, column: Any, kind: DateColumn) -> Any:
        if isinstance(column, np.ndarray) and column.dtype.kind == "M":
            return column
        given = {"dates": (name,), "date_order": self.options.date_order or kind.order}
        options = self.options.model_copy(update=given)
        text, _ = missing.without_marks(trimmed(_as_text(column)), missing.AMONG_VALUES)
        if not filled(text).any():
            return np.full(len(text), np.nan)
        found = written_dates(name, text, options, Log())
        if found is None and (counts := plain_numbers(text)):
            found = counted_dates(name, counts.values, options, Log())
        if found is None:
            raise UserError(f"Column {name!r} must hold dates, not {example(text, filled(text))}.")
        return found

    def _numbers(self, name: str, column: Any, kind: NumberColumn) -> Any:
        if isinstance(column, np.ndarray) and column.dtype.kind == "f":
            values = column
        else:
            values = self._written_numbers(name, _as_text(column), kind)
        codes = [*(self.options.sentinels or ()), *kind.codes]
        codes += [
            float(mark) for mark in self.options.missing if re.fullmatch(r"-?\d+\.?\d*", mark)
        ]
        if self.options.sentinels is None:
            codes += missing.new_codes(values, kind.low, kind.high, self.proven_codes)
        return np.where(np.isinf(values) | np.isin(values, codes), np.nan, values)

    def _written_numbers(self, name: str, text: Text, kind: NumberColumn) -> Floats:
        text, _ = missing.without_given_marks(name, bare_marks(trimmed(text)), self.options)
        text, _ = missing.without_marks(text, missing.AMONG_VALUES)
        if not filled(text).any():
            return np.full(len(text), np.nan)
        for truth, digit in {"(?i)^true$": "1", "(?i)^false$": "0"}.items():
            text = pc.replace_substring_regex(text, truth, digit)
        if kind.unit:
            text = pc.replace_substring_regex(text, f" ?{re.escape(kind.unit.strip())}$", "")
        trial, percent = Log(), self.options.percent or "points"
        forced = self.options.model_copy(update={"numbers": (name,), "percent": percent})
        numbers = plain_numbers(text) or written_numbers(name, text, forced, trial)
        assert numbers is not None
        other_unit = any(decision.code == "unit" for decision in trial.decisions())
        if other_unit or (np.isnan(numbers.values).all() and not kind.had_words):
            raise UserError(
                f"Column {name!r} must hold numbers, not {example(text, filled(text))}."
            )
        if kind.decimal_comma and numbers.with_comma is not None and numbers.mark != ".":
            return numbers.with_comma
        return numbers.values

    def _labels(self, name: str, column: Any, kind: LabelColumn) -> Any:
        # pandas reads the label 005930 as the number 5930.
        known = {label_key(label).lstrip("0"): label for label in kind.labels}
        known |= {label_key(label): label for label in kind.labels}
        if known.keys() == {"true", "false"}:
            known |= {"1": known["true"], "": known["false"]}
        exact = set(kind.labels)
        marks = {"", "NA", *missing.IN_TEXT}
        given_marks = set(map(label_key, self.options.missing))

        def label(cell: str | None) -> str | None:
            if cell is None:
                return kind.gap
            cell = re.sub(EXCEL_TEXT, r"\1", cell.strip(PADDING))
            key = label_key(cell)
            if cell in exact:
                return cell
            if cell in marks or key in given_marks:
                return None
            return known.get(key) or known.get(key.removesuffix(".0").lstrip("0"), cell)

        text = _as_text(column)
        cells = text.unique()
        labels = pa.array(list(map(label, cells.to_pylist())), pa.string())
        as_written = self.options.model_copy(update={"text": (name,) if kind.labels else ()})
        read = labels.take(pc.index_in(text, cells, skip_nulls=False))
        return category(name, read, as_written, Log())


def _label_column(column: pd.Series, from_file: bool) -> LabelColumn:
    rows = column.value_counts()
    likeliest = next((label for label in rows.index if label in _GAPS_TO_PANDAS), None)
    gaps = int(column.isna().sum())
    stands_for_gap = likeliest is not None and (rows[likeliest] > gaps if from_file else not gaps)
    return LabelColumn(column.cat.categories.tolist(), likeliest if stands_for_gap else None)


def _as_text(column: Any) -> Text:
    if isinstance(column, pa.ChunkedArray):
        return column
    text = pd.Series(column).astype("str")
    if column.dtype.kind == "f":
        text = text.str.removesuffix(".0")
    return pa.chunked_array([pa.array(text.to_numpy(object), pa.string(), from_pandas=True)])
