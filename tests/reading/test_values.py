import pytest

from report.errors import UserError


@pytest.fixture
def column(read, plain):
    """Reads cells, parted by |, as one column of a table."""

    def column(cells, name="x", separator=",", **options):
        rows = [f'"{cell}"{separator}r{row}' for row, cell in enumerate(cells.split("|"))]
        return plain(read("\n".join([f"{name}{separator}id", *rows]), **options))[name]

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("0.1|1e-320|0.30000000000000004", [0.1, 1e-320, 0.30000000000000004]),
        ("1,234.5|12,34,567|1'000|1 000", [1234.5, 1234567, 1000, 1000]),
        ("1.234,5|2,5|1.000", [1234.5, 2.5, 1000]),
        ("1,234|2,345", [1234, 2345]),
        ("(5)|−3|4-|+2|▼7|▲1", [-5, -3, -4, 2, -7, 1]),
        ("$1.5|-$2|($4)|$-1", [1.5, -2, -4, -1]),
        ("1,500원|5원", [1500, 5]),
        ("5%|-6.5 %", [5, -6.5]),
        ("1.09B|797.87K|3M|2.5만", [1.09e9, 797870, 3e6, 25000]),
        ("１２|3", [12, 3]),
        ("1|inf|-Infinity|2", [1, None, None, 2]),
        ("1|NA|None|.|…|#DIV/0!| |2", [1, None, None, None, None, None, None, 2]),
        ("120|05|340", [120, 5, 340]),
        ("1|2|pending|3", [1, 2, None, 3]),
        ("|".join(f"{n} kg" for n in range(20)), list(range(20))),
        ("NA|None|EU|-|?|", ["NA", "None", "EU", "-", None, None]),
        ("005930|035420|373220", ["005930", "035420", "373220"]),
        ('=""005930""|=""000660""', ["005930", "000660"]),
        ("9007199254740993|9007199254740992", ["9007199254740993", "9007199254740992"]),
        ("1|2|3+|3+|1|2", ["1", "2", "3+", "3+", "1", "2"]),
        ("1|2|" * 200 + "5a|5a", ["1", "2"] * 200 + ["5a", "5a"]),
        ("1|2|" * 200 + "3+|3+", ["1", "2"] * 200 + ["3+", "3+"]),
        ("|".join(map(str, range(20))) + "|<5|< 0.5|90+", [*range(20), 5, 0.5, 90]),
        ("|".join(map(str, range(20))) + "|12B", [*range(20), None]),
        ("(1)|(2)|(1)", ["(1)", "(2)", "(1)"]),
        ("1-3|4-6|10-12", ["1-3", "4-6", "10-12"]),
        ("1B|2B|1B", ["1B", "2B", "1B"]),
        ("36 months|60 months", ["36 months", "60 months"]),
        ("$5|€6", ["$5", "€6"]),
        ("17.3 e|4.1|: c|2.5 bp|9.0*|1.5¹|3.5 (p)", [17.3, 4.1, None, 2.5, 9, 1.5, 3.5]),
        ("1.5 cr|2.5 dr|3.5 cr", ["1.5 cr", "2.5 dr", "3.5 cr"]),
        ("1.5 (kg)|2.5 (lb)|3.5 [kg]", ["1.5 (kg)", "2.5 (lb)", "3.5 [kg]"]),
        ("|".join(map(str, range(20))) + "|12 d", [*range(20), None]),
        ("3*|4*|5*|4*", ["3*", "4*", "5*", "4*"]),
        ("1.5 s|2.5 d|3.5 s", ["1.5 s", "2.5 d", "3.5 s"]),
        ("1.5 bn|2.5 bn|7", [1.5e9, 2.5e9, 7]),
        ("1|1,2|2,3,4|3", ["1", "1,2", "2,3,4", "3"]),
        ("1,5|2,5|3|3,5|4,5|1,5", [1.5, 2.5, 3, 3.5, 4.5, 1.5]),
        ("Yes|yes|Yes|ＹＥＳ|No|no |No", ["Yes"] * 4 + ["No"] * 3),
        ("New York|New  York|NewYork|New York", ["New York"] * 4),
        ("서울 특별시|서울특별시|서울특별시", ["서울특별시"] * 3),
        ("AA|Aa|aa|Aa", ["AA", "Aa", "aa", "Aa"]),
        ("a 1 2|a 12", ["a 1 2", "a 12"]),
        ("true|TRUE|False", ["TRUE", "TRUE", "FALSE"]),
        ("\u1100\u1161|가 |a\xa0b", ["가", "가", "a b"]),
    ],
)
def test_numbers_and_labels(column, cells, values):
    assert column(cells) == values


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "2024.01.31", "2024. 1. 31.", "2024- 01- 31", "20240131"),
        *("31/01/2024", "1/31/2024", "31.01.2024", "1/31/24", "31-Jan-24", "31JAN2024"),
        *("Jan 31, 2024", "Wednesday, January 31st, 2024", "2024년 1월 31일 (수)"),
        *("2024-01-31 00:00:00+09:00", "2024-01-31T00:00:00Z", "20240131T000000"),
    ],
)
def test_spellings_of_a_day(column, cell):
    assert column(f"{cell}|{cell}|") == ["2024-01-31", "2024-01-31", None]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *((cell, "2024-10-01") for cell in ("2024M10", "2024-10", "2024.10", "202410", "Oct 2024")),
        *((cell, "2024-10-01") for cell in ("2024Q4", "2024년 10월", "45566", "1727740800")),
        ("2024. 1. 2. 오후 3:04", "2024-01-02 15:04:00"),
        ("1/13/2024 12:04 AM", "2024-01-13 00:04:00"),
        ("20240102093000", "2024-01-02 09:30:00"),
    ],
)
def test_months_counts_and_times_under_a_dates_name(column, cell, moment):
    assert column(f"{cell}|{cell}", "Date") == [moment, moment]


@pytest.mark.parametrize(
    "name", ["pay", "pay_per_month", "sales to date", "milesAtDate", "period", "일자리"]
)
def test_amounts_are_not_taken_for_serial_days(column, name):
    assert column("45566|45000", name) == [45566, 45000]


@pytest.mark.parametrize(
    "name", ["zip", "Postal Code", "county_fips", "storeId", "우편번호", "지역코드"]
)
def test_recurring_numbers_under_a_codes_name_are_labels(column, name):
    assert column("98101|98052||98101", name) == ["98101", "98052", None, "98101"]
    assert column("98101|98101", name, numbers=name) == [98101, 98101]


@pytest.mark.parametrize("name", ["lines of code", "linesOfCode", "zip_size", "paid", "ACID"])
def test_other_names_keep_their_amounts(column, name):
    assert column("120|80|120", name) == [120, 80, 120]


def test_one_late_date_settles_the_order_of_the_whole_column(column):
    assert column("01/02/2024|" * 500 + "13/02/2024")[0] == "2024-02-01"
    assert column("01/02/2024|" * 500 + "02/13/2024")[0] == "2024-01-02"


def test_a_monthly_series_settles_its_order(column):
    cells = [f"{month}/1/{year}" for year in (2022, 2023) for month in range(1, 13)]
    assert column("|".join(cells))[1] == "2022-02-01"


@pytest.mark.parametrize("spelling", ["24/{month:02}/{day:02}", "{day:02}/{month:02}/24"])
def test_time_order_shows_where_a_short_year_stands(column, spelling):
    cells = [spelling.format(month=month, day=day) for month in (1, 2) for day in range(1, 29)]
    assert column("|".join(cells))[14] == "2024-01-15"


def test_offsets_keep_daily_dates_and_the_order_within_a_day(column):
    daily = "2024-03-08 00:00:00-05:00|2024-03-11 00:00:00-04:00"
    assert column(daily) == ["2024-03-08", "2024-03-11"]
    autumn = "2024-11-03 01:30:00-04:00|2024-11-03 01:10:00-05:00"
    assert column(autumn) == ["2024-11-03 05:30:00", "2024-11-03 06:10:00"]


@pytest.mark.parametrize(
    ("cells", "separator", "message", "option", "first"),
    [
        (
            "01/02/2024|02/03/2024",
            ",",
            "'01/02/2024'.*date_order",
            {"date_order": "mdy"},
            "2024-01-02",
        ),
        ("13/02/2024|1/2/2024|02/13/2024", ",", "two orders", {"date_order": "dmy"}, "2024-02-13"),
        ("1.234|2.345", ";", "'1.234'.*read.decimal", {"decimal": ","}, 1234),
        ("1,234|2,345", "\t", "'1,234'.*read.decimal", {"decimal": ","}, 1.234),
        ("1.234|835", "\t", "'1.234'.*read.decimal", {"decimal": "."}, 1.234),
        ("1,234|2,5|3.5", ";", "'1,234'.*read.decimal", {"decimal": "."}, 1234),
        ("12,345|" * 60 + "12,34", ",", "'12,345'.*read.decimal", {"decimal": "."}, 12345),
        ("1,2|3|1,3|2,4|1,2|2,4", ",", "'1,2'.*list of choices", {"decimal": "."}, "1,2"),
        ("1,2|3|1,3|2,4|1,2|2,4", ",", "'1,2'.*list of choices", {"decimal": ","}, 1.2),
        ("5%|0.06", ",", "'5%' and '0.06'.*read.percent", {"percent": "fraction"}, 0.05),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(
    column, cells, separator, message, option, first
):
    with pytest.raises(UserError, match=f"olumn 'x'.*{message}"):
        column(cells, separator=separator)
    assert column(cells, separator=separator, **option)[0] == first


def test_other_columns_settle_the_decimal_mark(read, plain):
    assert plain(read("a;b\n1.234;2,5\n2.345;3\n"))["a"] == [1234, 2345]
    assert plain(read("a;b\n1.234;2.5\n2.345;3\n"))["a"] == [1.234, 2.345]


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        ("1|2.50", {"text": "X"}, ["1", "2.50"]),
        ("005930|7", {"numbers": "x"}, [5930, 7]),
        ("20240102|20240103", {"numbers": "x"}, [20240102, 20240103]),
        ("45566|45567", {"dates": "x"}, ["2024-10-01", "2024-10-02"]),
        ("310124|010224", {"dates": "x", "date_format": "%d%m%y"}, ["2024-01-31", "2024-02-01"]),
        ("2-Jan-60|3-Jan-05", {"first_year": 1950}, ["1960-01-02", "2005-01-03"]),
        ("2024-01-01 15:00Z|", {"timezone": "Asia/Seoul"}, ["2024-01-02", None]),
        ("Yes|yes", {"text": "x"}, ["Yes", "yes"]),
        ("Unknown|UNKNOWN|EU", {"missing": "unknown"}, [None, None, "EU"]),
        ("-86400|0|86400", {"dates": "x"}, ["1969-12-31", "1970-01-01", "1970-01-02"]),
        ("NA|EU", {"missing": "NA"}, [None, "EU"]),
        ("999|1", {"sentinels": "999"}, [None, 1]),
    ],
)
def test_overrides(column, cells, options, values):
    assert column(cells, **options) == values


@pytest.mark.parametrize("option", ["numbers", "dates"])
def test_an_override_that_cannot_hold_is_refused(column, option):
    with pytest.raises(UserError, match="Column 'x'"):
        column("a|b|c", **{option: "x"})


def test_sentinels_need_overwhelming_evidence(column):
    ages = "|".join(map(str, range(20, 60)))
    assert column(f"-999|{ages}")[0] is None
    assert column(f"-999|{ages}", sentinels=[])[0] == -999
    assert column(f"-200|-200|{ages}")[0] == -200
    assert column(f"-999|-150|150|{ages}")[0] == -999
    assert column(f"-999|-800|5000|{ages}")[0] == -999


@pytest.mark.parametrize(("columns", "first"), [(2, -200), (3, None)])
def test_a_round_hundred_is_a_code_only_in_three_columns(read, plain, columns, first):
    rows = [",".join([str(value)] * columns) for value in (-200, -200, *range(20))]
    assert plain(read("\n".join([",".join("abc"[:columns]), *rows])))["a"][0] == first


def test_r_writes_a_missing_label_without_quotes(read, plain):
    assert plain(read('"","a"\n"1","x"\n"2",NA\n'))["a"] == ["x", None]
    assert plain(read('"","a"\n"1","x"\n"2","NA"\n'))["a"] == ["x", "NA"]


def test_a_time_column_joins_its_date(read, plain):
    text = "Date,Time,y\n2024-01-02,9:30,1\n2024-01-02,18:00,2\n"
    assert plain(read(text)) == {
        "Date": ["2024-01-02 09:30:00", "2024-01-02 18:00:00"],
        "y": [1, 2],
    }
    assert list(read(text, merge_time=False).frame) == ["Date", "Time", "y"]


def test_decisions_count_cells_but_do_not_quote_them(read, decided):
    dataset = read("a,b\n1,?\nsecret,2\n3,inf\n4,5\n")
    assert decided(dataset) == {
        "stray_words": {"count": 1},
        "missing_marks": {"count": 1, "marks": ["?"]},
        "infinite": {"count": 1},
    }


def test_time_holds_unix_times_only_if_they_run_in_order(column):
    assert column("1712583000|1712669400", "time") == ["2024-04-08 13:30:00", "2024-04-09 13:30:00"]
    assert column("1712583000|512669400|912669400", "time")[0] == 1712583000
