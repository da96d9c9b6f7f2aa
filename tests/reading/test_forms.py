import datetime as dt
import gzip
import io
import re
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from report.config.reading import ReadOptions
from report.errors import ReportError, UserError
from report.tables import from_frame, parquet, read_table

TABLE = "x,y\n1,a\n2,b\n3,c\n"


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def zipped(**parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    body = (
        f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    )
    return zipped(
        **{
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}/>",
            "content.xml": f"<office:document-content {spaces}><office:body>{body}</office:body>"
            "</office:document-content>",
        }
    )


def ods_row(value, rows=1, columns=1):
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
        f'table:number-columns-repeated="{columns}" office:value-type={kind}>'
        f"<text:p>{value}</text:p></table:table-cell></table:table-row>"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp949"])
def test_encodings(read, plain, encoding):
    content = "지역\t가격\n서울\t1\n부산\t2\n".encode(encoding)
    assert plain(read(content)) == {"지역": ["서울", "부산"], "가격": [1, 2]}


WORDS = {
    "cp949": "일자 종가 대비 등락률 시가 고가 거래량 거래대금 성별 나이 지역 매출 면적 만족도",
    "cp1252": "Zürich crème São Málaga año Größe Straße °C £ € µg/m³ Müller März número",
    "cp932": "東京 日付 始値 高値 終値 出来高 売上 性別 年齢 地域 気温 降水量 商品名 カテゴリ",
    "gbk": "日期 股票代码 名称 收盘价 最高价 成交量 性别 年龄 地区 销售额 北京 价格 数量 客户",
}


@pytest.mark.parametrize("script", WORDS)
@pytest.mark.parametrize("unicode", [None, "utf-8", "utf-16"])
def test_a_few_words_over_many_figures(read, script, unicode):
    rng, right = np.random.default_rng(0), 0
    for _ in range(50):
        names = rng.choice(WORDS[script].split(), rng.integers(2, 7), replace=False).tolist()
        text = pd.DataFrame(rng.normal(50, 20, (99, len(names))).round(2), columns=names).to_csv()
        right += list(read(text.encode(unicode or script)).frame)[1:] == names
    assert right >= (50 if unicode else 48)


@pytest.mark.parametrize("end", ["\x1a", "\n\x1a", "\0", "\0\0\0"])
def test_a_control_character_does_not_make_a_file_binary(read, end):
    assert read("a,b\n" + "1,2\n3,4\n" * 99 + end).frame["b"].sum() == 6 * 99


def test_a_given_encoding_is_used(read):
    content = "цена,x\n1,2\n".encode("cp1251")
    assert list(read(content, encoding="cp1251").frame) == ["цена", "x"]
    with pytest.raises(UserError, match=r"not UTF-8 text.*--encoding"):
        read(content, encoding="utf-8")


def test_standard_input(monkeypatch, plain):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TABLE.encode()))))
    assert plain(read_table(Path("-"), ReadOptions())) == {"x": [1, 2, 3], "y": ["a", "b", "c"]}


def test_a_workbooks_cells_keep_their_meaning(read, plain):
    rows = [
        [None, "day", "code", "rate", "sum", "ok", "price", 2024],
        [None, dt.date(2024, 1, 2), "005930", 1.234, "1.234", True, "2,5", "#N/A"],
        [None, dt.datetime(2024, 1, 3, 9, 30), "NA", 2.345, "2.345", False, "3,5", 7],
    ]
    assert plain(read(workbook(data=[[], *rows]), "a.xlsx")) == {
        "day": ["2024-01-02", "2024-01-03 09:30:00"],
        "code": ["005930", "NA"],
        "rate": [1.234, 2.345],
        "sum": [1234, 2345],
        "ok": ["TRUE", "FALSE"],
        "price": [2.5, 3.5],
        "2024": [None, 7],
    }


def test_the_sheet_with_the_table_is_chosen(read, decided):
    content = workbook(About=[["Some notes"]] * 30, Data=[["x", "y"], *[[1, 2], [4, 3]] * 5])
    assert decided(read(content))["sheet"] == {"sheet": "Data", "sheets": 2}
    assert decided(read(content, sheet="about"))["sheet"]["sheet"] == "About"
    assert decided(read(content, sheet=1))["sheet"]["sheet"] == "About"
    with pytest.raises(UserError, match="did you mean 'Data'"):
        read(content, sheet="Dta")


def test_xls(plain):
    dataset = read_table(Path(__file__).with_name("prices.xls"), ReadOptions())
    assert plain(dataset) == {
        "날짜": ["2024-01-02", "2024-01-03"],
        "code": ["005930", "000660"],
        "종가": [79600, 1.5],
    }


def test_ods(read, plain):
    assert plain(read(ods(ods_row("x") + ods_row(1.5, rows=2)))) == {"x": [1.5, 1.5]}


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "whole": pd.array([1, None], "Int64"),
            "float": [0.1, np.inf],
            "flag": pd.array([True, None]),
            "decimal": [Decimal("1.234"), None],
            "day": [dt.date(2024, 1, 2), None],
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "class": pd.Categorical(["1", "NA"], ["1", "NA", "unused"]),
            "text": ["005930", None],
            "written": ["$1,200.50", "$3"],
            "wait": pd.to_timedelta([1, None], "h"),
            "id": [2**53, 2**53 + 1],
        },
        index=pd.date_range("2024-01-01", periods=2, tz="Asia/Seoul"),
    )


TYPED = {
    "Date": ["2024-01-01", "2024-01-02"],
    "whole": [1, None],
    "float": [0.1, None],
    "flag": ["True", None],
    "decimal": [1.234, None],
    "day": ["2024-01-02", None],
    "month": ["2024-01-01", "2024-02-01"],
    "class": ["1", "NA"],
    "text": ["005930", None],
    "written": [1200.5, 3],
    "wait": [3600, None],
    "id": ["9007199254740992", "9007199254740993"],
}


def test_a_frame_is_typed_and_left_unchanged(frame, plain):
    before = frame.copy()
    dataset = from_frame(frame, ReadOptions())
    assert plain(dataset) == TYPED
    assert isinstance(dataset.frame.index, pd.RangeIndex)
    assert list(dataset.frame["class"].cat.categories) == ["1", "NA"]
    pd.testing.assert_frame_equal(frame, before)
    assert from_frame(before, ReadOptions()).source == dataset.source
    assert from_frame(frame.assign(whole=2), ReadOptions()).source.sha256 != dataset.source.sha256


def test_digits_that_a_frame_holds_as_text_stay_codes(plain):
    frame = pd.DataFrame({"zip": ["10001", "94110"], "n": ["100", "?"], "y": [1.5, 2.5]})
    typed = plain(from_frame(frame, ReadOptions()))
    assert (typed["zip"], typed["n"]) == (["10001", "94110"], [100, None])
    assert plain(from_frame(frame, ReadOptions(numbers="zip")))["zip"] == [10001, 94110]
    assert plain(from_frame(frame.astype(str), ReadOptions()))["zip"] == [10001, 94110]


@pytest.mark.parametrize("batch", [4, 4_000_000])
def test_parquet_reads_as_its_frame_does(read, frame, plain, decided, monkeypatch, batch):
    monkeypatch.setattr(parquet, "BATCH_CELLS", batch)
    dataset = read(frame.assign(lists=[[1], [2]]).to_parquet())
    assert plain(dataset) == TYPED
    assert "nested" in decided(dataset)


@pytest.mark.parametrize(
    ("columns", "index", "names"),
    [
        ([0, 1], [7, 3], ["0", "1"]),
        (["a", " a"], ["x", "y"], ["row names", "a", "a (2)"]),
        (["a", "b"], pd.Index([1, 3], name="a"), ["a", "b"]),
        (pd.MultiIndex.from_product([["Open", "Close"], ["SPY"]]), None, ["Open", "Close"]),
        (pd.MultiIndex.from_tuples([("Open", "B"), ("Close", "A")]), None, ["Open B", "Close A"]),
    ],
)
def test_a_frames_names(columns, index, names):
    frame = pd.DataFrame([[1, 2], [3, 4]], index, columns)
    assert list(from_frame(frame, ReadOptions()).frame) == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"x,y\n", "no rows of data"),
        (workbook(data=[]), "is empty"),
        (pd.DataFrame({"x": []}).to_parquet(), "no rows of data"),
        (gzip.compress(TABLE.encode())[:-9], "gzip file is damaged"),
        (workbook(data=[["x"], [1]])[:-200], "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook is damaged"),
        (pd.DataFrame({"x": [1]}).to_parquet()[:-9], "Parquet file is damaged"),
        (zipped(a=TABLE), "zip archive"),
        (b"<html><table><tr><td>1", "web page"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_name_the_cause(read, content, message):
    with pytest.raises(UserError, match=f"^table.csv: .*{message}"):
        read(content)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(UserError, match=r"no file.*gone\.csv"):
        read_table(tmp_path / "gone.csv", ReadOptions())
    with pytest.raises(UserError, match="is a folder"):
        read_table(tmp_path, ReadOptions())


LONG = pd.DataFrame({"x": 1.5, "y": ["a" * 100, "b", "c"] * 1000, "z": 2})
FORMS = {
    "gzip": lambda: gzip.compress(LONG.to_csv(index=False).encode()),
    "xlsx": lambda: workbook(data=[list(LONG), *LONG.to_numpy().tolist()]),
    "parquet": LONG.to_parquet,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "limit", [{"bytes": 90_000}, {"rows": 2999}, {"columns": 2}, {"cells": 8999}, {"categories": 2}]
)
def test_limits(read, form, limit):
    ((measure, size),) = limit.items()
    content = FORMS[form]()
    assert len(content) < 90_000
    with pytest.raises(UserError, match=rf"more than {size:,} {measure}.*read\.max_{measure}"):
        read(content, **{f"max_{measure}": size})


@pytest.mark.parametrize("form", FORMS)
def test_a_table_at_its_limits_is_read(read, form):
    limits = {"max_rows": 3000, "max_columns": 3, "max_cells": 9000, "max_categories": 3}
    assert read(FORMS[form](), **limits).frame.shape == (3000, 3)


def test_an_endless_line_is_refused_while_it_unpacks(read):
    with pytest.raises(UserError, match="line is over 16 MB"):
        read(gzip.compress(b"0" * 2**20) * 4000)


def test_a_far_stray_cell_is_refused_before_the_sheet_is_laid_out(read):
    with zipfile.ZipFile(io.BytesIO(workbook(data=[["x"], [1], [2]]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(rb'r="A3"', b'r="XFD1048576"', parts[sheet])
    with pytest.raises(UserError, match="row 1,048,576 and column 16,384"):
        read(zipped(**parts))


def test_repeated_ods_cells_are_refused_before_they_are_laid_out(read):
    with pytest.raises(UserError, match="row 90,001 and column 1,000"):
        read(ods(ods_row("x") + ods_row(1, rows=90_000, columns=1000)))


def test_cells_merged_down_in_ods(read, plain):
    def row(first, number):
        return f"<table:table-row>{first}{cell(number)}</table:table-row>"

    def cell(text, more=""):
        return (
            f'<table:table-cell {more} office:value-type="string">'
            f"<text:p>{text}</text:p></table:table-cell>"
        )

    rows = row(cell("team"), "n") + row(cell("red", 'table:number-rows-spanned="2"'), 1)
    rows += row("<table:covered-table-cell/>", 2) + row("<table:table-cell/>", 7)
    assert plain(read(ods(rows))) == {"team": ["red", "red", None], "n": [1, 2, 7]}


def note_filled_down(form, rows, length):
    if form == "ods":
        return ods(ods_row("note") + ods_row("n" * length, rows=rows))
    with zipfile.ZipFile(io.BytesIO(workbook(data=[["note"], ["n" * length]]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    cells = '<row><c t="s"><v>0</v></c></row>' + '<row><c t="s"><v>1</v></c></row>' * rows
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(
        "<sheetData>.*</sheetData>", f"<sheetData>{cells}</sheetData>", parts[sheet]
    )
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>note</t></si><si><t>{'n' * length}</t></si></sst>"
    return zipped(**parts)


@pytest.mark.parametrize("form", ["xlsx", "ods"])
def test_repeated_text_is_counted_before_it_is_laid_out(read, form):
    assert read(note_filled_down(form, 1000, 999), max_text=1_000_000).frame.shape == (1000, 1)
    with pytest.raises(UserError, match=r"more than 1,000,000 bytes of text.*read\.max_text"):
        read(note_filled_down(form, 1000, 1001), max_text=1_000_000)


@pytest.mark.parametrize("form", ["xlsx", "ods"])
def test_a_small_workbook_of_gigabytes_is_refused_within_little_memory(tmp_path, form):
    (tmp_path / "notes").write_bytes(note_filled_down(form, 200_000, 30_000))
    script = (
        "import resource; from report.cli import execute; code = execute(['inspect', 'notes']);"
        "print(code, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 1_500_000)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.stdout.strip(), b"read.max_text" in done.stderr) == (b"2 True", True)


@pytest.mark.parametrize("row", [1, 4, 300])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_very_long_cell_is_only_long(read, row, quote):
    lines = ["n,note", *(f"{at},short" for at in range(400)), "", "Source: ours"]
    lines[row] = f"0,{quote}{'x1 ' * 47_000}x{quote}"
    frame = read("\n".join(lines)).frame
    assert (len(frame), len(frame["note"][row - 1])) == (400, 141_001)


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_delta_encoded_parquet(read, plain, encoding):
    content = LONG.to_parquet(use_dictionary=False, column_encoding={"y": encoding})
    assert plain(read(content))["y"] == LONG["y"].tolist()
    with pytest.raises(UserError, match="max_bytes"):
        read(content, max_bytes=110_000)


def test_other_programs_files_are_named_for_what_they_are(read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.execute("CREATE TABLE a (b)")
    forms = {
        "SQLite": (tmp_path / "a.db").read_bytes(),
        "SPSS": b"$FL2@(#) SPSS DATA FILE" + bytes(99),
    }
    forms["ARFF"] = b"% Trial, 2024\n@RELATION a\n@ATTRIBUTE x real\n@DATA\n1\n2\n"
    for name, write in {"Stata": LONG.to_stata, "Feather": LONG.to_feather}.items():
        write(content := io.BytesIO())
        forms[name] = content.getvalue()
    for name, content in forms.items():
        with pytest.raises(UserError, match=name) as refusal:
            read(content)
        assert "--encoding" not in str(refusal.value)


def test_a_full_temporary_folder_is_not_blamed_on_the_file(read, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: Path("/dev/full").open("w+b"))  # noqa: SIM115
    with pytest.raises(ReportError, match=r"temporary folder.*No space left.*TMPDIR"):
        read(gzip.compress(TABLE.encode()))
