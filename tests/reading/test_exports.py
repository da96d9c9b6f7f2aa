"""Real exports, each compared cell by cell with its raw text under rules given for that file."""

import csv
import hashlib
from datetime import datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

from report.config.reading import ReadOptions
from report.tables import read_table

ISO = "%Y-%m-%d"
# File: rows, and how it is written.
EXPORTS = {
    "AirQualityUCI_semicolon.csv": (9357, {"sep": ";", "date": "%d/%m/%Y %H.%M.%S", "na": "-200"}),
    "fred_DEXKOUS.csv": (299, {"date": ISO, "na": "."}),
    "investing_en.csv": (299, {"date": "%b %d, %Y"}),
    "investing_ko.csv": (299, {"date": "%Y- %m- %d"}),
    "krx_site_cp949_data_5209_20240829.csv": (246, {"encoding": "cp949", "date": "%Y/%m/%d"}),
    "nasdaq_com.csv": (299, {"date": "%m/%d/%Y"}),
    "question_mark_Auto.csv": (397, {"na": "?", "text": [8]}),
    "r_write_csv_Advertising.csv": (200, {"first": "row names"}),
    "utf16_starbucks_food.csv": (113, {"encoding": "utf-16", "first": "row names", "text": [0]}),
    "world_bank_title_rows.csv": (264, {"header": 4, "start": 5, "text": [0, 1, 2, 3]}),
    "worldbank_pinksheet_title_rows.xlsx": (
        773,
        {"header": 4, "start": 7, "first": "Date", "date": "%YM%m", "na": "… ..."},
    ),
    "yahoo_download_null_rows.csv": (1225, {"date": ISO, "na": "null"}),
    "yfinance_3row_header.csv": (297, {"start": 3, "first": "Date", "date": ISO}),
    "yfinance_history_tz.csv": (299, {"date": "%Y-%m-%d %H:%M:%S%z"}),
}


def raw_rows(path, form):
    if path.suffix == ".xlsx":
        sheet = openpyxl.load_workbook(path, data_only=True)["Monthly Prices"]
        return [["" if cell is None else str(cell) for cell in row[:72]] for row in sheet.values]
    with path.open(encoding=form.get("encoding", "utf-8-sig"), newline="") as file:
        rows = list(csv.reader(file, delimiter=form.get("sep", ",")))
    if form.get("sep") == ";":
        rows = [[f"{row[0]} {row[1]}", *(c.replace(",", ".") for c in row[2:-2])] for row in rows]
        rows[0][0] = "Date"
    return rows


def raw_value(cell, place, form):
    if place in form.get("text", []):
        return cell
    if place == 0 and "date" in form:
        return datetime.strptime(cell, form["date"]).replace(tzinfo=None)
    if not cell or cell.removesuffix(".0") in form.get("na", "").split():
        return None
    power = {"K": 3, "M": 6, "B": 9}.get(cell[-1], 0)
    return float(Decimal(cell.replace(",", "").strip("$%KMB")).scaleb(power))


def test_every_export_is_listed(data):
    assert {path.name for path in (data / "exports").iterdir()} == set(EXPORTS)


@pytest.mark.parametrize("name", EXPORTS)
def test_export_matches_its_raw_text(data, name):
    path, (count, form) = data / "exports" / name, EXPORTS[name]
    rows = [[cell.strip() for cell in row] for row in raw_rows(path, form)]
    names = rows[form.get("header", 0)]
    body = [row for row in rows[form.get("start", 1) :] if any(row)]

    dataset = read_table(path, ReadOptions())

    frame = dataset.frame
    assert list(frame) == [form.get("first", names[0]), *names[1:]]
    assert len(frame) == count
    assert frame.astype(object).where(frame.notna(), None).to_numpy().tolist() == [
        [raw_value(cell, place, form) for place, cell in enumerate(row)] for row in body
    ]
    assert dataset.source.name == name
    assert dataset.source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    "name", ["riboflavin.csv", "california_housing.csv", "loan_data.csv.gz", "AmesHousing.csv"]
)
def test_clean_tables_have_the_numbers_that_pandas_reads(data, name):
    path = data / "tables" / name
    expected = pd.read_csv(path).select_dtypes("number")
    expected = expected.rename(columns={"Unnamed: 0": "row names"}).astype(float)
    numbers = read_table(path, ReadOptions()).frame.select_dtypes("number")
    assert list(numbers) == list(expected)
    assert numbers.equals(expected)
