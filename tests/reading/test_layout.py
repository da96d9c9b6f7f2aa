import statistics

import pytest

from report.errors import UserError
from report.tables import find_column

XY = {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2\n3,4",
        "x,y\r1,2\r3,4\r",
        "\ufeffx;y\r\n1;2\r\n3;4\r\n",
        "sep=;\nx;y\n1;2\n3;4\n",
        "x  y\n 1 2\n3   4\n",
        ' x , "y"\n 1, "2"\n 3 , 4\n',
        "x,y\n1,2,\n3,4,\n",
        ",x,,y,\n,1,,2,\n,3,,4,\n",
        "x,y\n\n1,2\n   \n,\n3,4\n,\n\n",
        "Sales, by region\n\nx,y\n1,2\n3,4\n",
        "Account,1234\nExported,2024-01-02\n\nx,y\n1,2\n3,4\n",
        "Inputs,\nx,y\n1,2\n3,4\n",
        "x,y\nm,kg\n1,2\n3,4\n",
        "x,y\n-,-\n1,2\n3,4\n",
        "x,y\n1,2\nx,y\n3,4\n",
        "x,y\n1,2\n# checked\n3,4\n",
        "x,y\n1,2\n3,4\n\nProvisional figures\n2024-01-02\n",
        "x,y\n1,2\n3,4\nSource: ours, 2024\n",
        "x,y\n1,2\n3,4\nMade by us, at home, by hand\n",
        "| x | y |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n",
    ],
)
def test_the_table_is_found(read, plain, text):
    assert plain(read(text)) == XY


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,a,,a (2)\n1,2,3,4\n5,6,7,9\n", ["a", "a (3)", "column 3", "a (2)"]),
        ('"a\nb",c\n1,2\n3,4\n', ["a b", "c"]),
        ("Unnamed: 0,a\n0,2\n1,4\n", ["row names", "a"]),
        ('"a" "b"\n"1" 2 3\n"2" 5 6\n', ["row names", "a", "b"]),
        (",a\n2024-01-02,2\n2024-01-03,4\n", ["Date", "a"]),
        ("1,2\n3,5\n", ["column 1", "column 2"]),
        ("0,1,2\n3,5,1\n2,8,3\n", ["0", "1", "2"]),
        ("Title,,\nland,2019,2020\nKR,1.5,2\nUS,3,4\n", ["land", "2019", "2020"]),
        ("land,2019\nKR,1.5\nUS,3\n", ["land", "2019"]),
        ("year,built\n2019,2020\n2020,2020\n", ["year", "built"]),
        ("Date,1M,3M\n2024-01-02,5.1,5.2\n2024-01-03,5.1,5.3\n", ["Date", "1M", "3M"]),
        ("Station,Seoul\nDate,Temp\n2024-01-02,1\n2024-01-03,2\n", ["Date", "Temp"]),
        ("Title,,\na,b,c\nx,y,z\nz,w,q\n", ["a", "b", "c"]),
        ("price\n1,5\n2,5\n", ["price"]),
        ("name\nJohn Smith\nAnn Lee\n", ["name"]),
        (
            ",men,,women,\nid,n,age,n,age\na,1,2,3,4\nb,5,6,7,9\n",
            ["id", "men n", "men age", "women n", "women age"],
        ),
        (
            "Ticker,A,A\nPrice,Open,Close\nDate,,\n2024-01-02,1,2\n2024-01-03,1,2\n",
            ["Date", "Open", "Close"],
        ),
        (
            "Price,H,H,L,L\nTicker,A,B,A,B\nDate,,,,\n" + "2024-01-02,4,2,3,1\n" * 2,
            ["Date", "H A", "H B", "L A", "L B"],
        ),
    ],
)
def test_names(read, text, names):
    frame = read(text).frame
    assert list(frame) == names
    assert len(frame) == 2


def test_awkward_names_stay_literal(read):
    names = ["a$$", "cost_$_per_$", "_id", "<b>x</b>", "{{ x }}", "=1+2", "가격", "bell\x07"]
    names += ["n" * 120, "n" * 119 + "m"]
    assert list(read(",".join(names) + "\n" + "1,5,2,7,1,8,2,8,1,8\n" * 3).frame) == names


def test_rows_with_a_stray_word_or_a_gap_are_data(read, plain):
    dataset = read("name,score\nBob,absent\nAl,2\nCy,3\nEd,5\nDi,\n")
    assert plain(dataset) == {
        "name": ["Bob", "Al", "Cy", "Ed", "Di"],
        "score": [None, 2, 3, 5, None],
    }


@pytest.mark.parametrize(("rows", "cells"), [(1, "absent,absent"), (8, "low,high")])
def test_leading_rows_of_words_are_not_taken_for_units(read, rows, cells):
    assert len(read("n,a,b\n" + f"Bob,{cells}\n" * rows + "Al,1,2\n" * 40).frame) == rows + 40


@pytest.mark.parametrize(("separator", "other"), ["\t,", ",;", ";,", ",|", "|;"])
def test_another_separator_in_every_row_is_text(read, plain, separator, other):
    label = f"a{other} b{other} c"
    text = f"n{separator}y\n" + f"{label}{separator}1\n" * 200
    assert plain(read(text)) == {"n": [label] * 200, "y": [1] * 200}


def test_commas_in_the_title_a_name_and_the_numbers_are_not_the_separator(read, plain):
    dataset = read("Sales, final\nshop, town\ty\n" + "a\t1,5\n" * 9)
    assert plain(dataset) == {"shop, town": ["a"] * 9, "y": [1.5] * 9}


def test_what_is_dropped_is_counted(read, decided):
    dataset = read("Title\nMore\nn,x,y,\n,m,kg,\na,1,2,\n\nb,3\nc,5,6,\nTotal,9,8,\nNote: none\n")
    assert len(dataset.frame) == 3
    assert {code: facts["count"] for code, facts in decided(dataset).items()} == {
        "title_rows": 2,
        "header_rows": 1,
        "empty_rows": 1,
        "empty_columns": 1,
        "short_rows": 1,
        "totals": 1,
        "footnotes": 1,
    }


@pytest.mark.parametrize("layout", ["n,x,y\n{}World,15,30\n", "n,x,y\nWorld,15,30\n{}"])
def test_a_row_that_sums_the_others_is_dropped_whatever_its_label(read, layout):
    text = layout.format("a,1,2\nb,2,4\nc,3,6\nd,4,8\ne,5,10\n")
    assert list(read(text).frame["n"].cat.categories) == list("abcde")
    assert len(read(text, drop_totals=False).frame) == 6


@pytest.mark.parametrize(
    ("foot", "rows"),
    [("Average,7,9", 4), ("Average,2.67,4", 3), ("Total,8,12\nAverage,2.7,4.0", 3)],
)
def test_a_last_row_called_average_must_be_one(read, foot, rows):
    assert len(read(f"grade,x,y\nPoor,1,2\nGood,3,3\nGreat,4,7\n{foot}\n").frame) == rows


def test_the_last_row_of_a_doubling_series_is_no_total(read):
    assert len(read("a,b\n" + "".join(f"{2**n},{3 * 2**n}\n" for n in range(20))).frame) == 20


def test_a_first_row_below_the_limit_of_detection_is_data(read, plain):
    text = "x,y\n<5,<2\n" + "".join(f"{n},{n * n}\n" for n in range(6, 30))
    assert plain(read(text))["y"][:2] == [2, 36]


def test_a_recurring_label_is_not_a_total(read):
    assert len(read("grade,x\nAverage,1\nGood,2\nAverage,3\n").frame) == 3


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x~y\n1~2\n3~4\n", {"separator": "~"}),
        ("x\ty\n1\t2\n3\t4\n", {"separator": "tab"}),
        ("'x','y'\n'1',2\n'3',4\n", {"quote": "'"}),
        ("a,b\n7,8\nx,y\n1,2\n3,4\n", {"header_row": 3}),
        ("x,y\n0,0\n1,2\n3,4\n5,6\n", {"first_row": 3, "last_row": 4}),
        ("1,2\n3,4\n", {"header_row": 0, "rename": {"column 1": "x", "Column 2": "y"}}),
        ("x,y\n1,2\n3,4\n\nc,d\n5,6\n7,8\n", {"last_row": 4}),
    ],
)
def test_overrides(read, plain, text, options):
    assert plain(read(text, **options)) == XY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells but the header has 2"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Row 2 has a quote.*read.quote"),
        ('a,b\n1,y\n2,"z\n', "Row 3 has a quote"),
        ("a,b\n1,2\n3,4\n\nc,d\n5,6\n7,8\n", "second table starts at row 5.*read.last_row=3"),
    ],
)
def test_broken_rows_are_named(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_find_column():
    assert find_column("price", ["Price", "price"]) == "price"
    assert find_column(" SALE price", ["Sale Price"]) == "Sale Price"
    assert find_column("\u1100\u1161", ["가"]) == "가"
    with pytest.raises(UserError, match="did you mean 'SalePrice'"):
        find_column("saleprize", ["SalePrice"])
    with pytest.raises(UserError, match="Unknown column"):
        find_column("PRICE", ["Price", "price"])


ANSWERS = "".join(
    f"{5100 + at},{'Yes' if at % 3 else 'No'},{'Apples' * (at % 2)},{'Pears' * (at % 5 > 1)}\n"
    for at in range(30)
)


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("id,Cycle?,A,P\n,Response,Response,Response\n", ["id", "Cycle?", "A", "P"]),
        ("id,Cycle?,A,P\n,Response,,\n", ["id", "Cycle?", "A", "P"]),
        (
            "id,Cycle?,Buy?,\n,Response,Apples,Pears\n",
            ["id", "Cycle?", "Buy? Apples", "Buy? Pears"],
        ),
    ],
)
def test_a_surveys_second_header_row_is_no_respondent(read, head, names):
    frame = read(head + ANSWERS).frame
    assert (list(frame), len(frame), frame["Cycle?"].nunique()) == (names, 30, 2)


@pytest.mark.parametrize("first", ["5099,Maybe,,", ",Yes,Plums,Plums", ",,Apples,"])
def test_an_odd_first_respondent_stays(read, first):
    assert len(read(f"id,Cycle?,A,P\n{first}\n{ANSWERS}").frame) == 31


@pytest.mark.parametrize(
    ("second", "row"),
    [
        ("\n# Pages\n# 2024\npage,views,users\n/a,5,6\n/b,7,8\n", 13),
        ("\nCities\ncity,people\nRome,5\nOslo,7\n", 12),
        ("\n\nc,d\nm,kg\n5,6\n", 12),
    ],
)
def test_a_second_table_is_named_with_the_ways_to_choose(read, second, row):
    text = "day,users\n" + "".join(f"{at},{at * at}\n" for at in range(8)) + second
    with pytest.raises(UserError, match=rf"second table starts at row {row}.*last_row=9\b"):
        read(text)
    assert len(read(text, last_row=9).frame) == 8
    assert len(read(text, header_row=row).frame) <= 2


def test_numbered_footnotes_are_no_data(read):
    rows = "".join(f"{2000 + at},{at * at},{90 - at}\n" for at in range(25))
    notes = "".join(f"{at},The islands of group {at} are left out.,\n" for at in range(1, 13))
    assert len(read(f"year,a,b\n{rows},,\nFootnotes:,,\n{notes}").frame) == 25


def test_a_level_that_sums_the_other_levels_is_no_data_wherever_it_stands(read):
    counts = {
        (year, sex): year % 7 * 10 + len(sex) for year in range(2001, 2009) for sex in ("F", "Male")
    }
    totals = [
        f"{year},Total,{counts[year, 'F'] + counts[year, 'Male']}" for year in range(2001, 2009)
    ]
    parts = [f"{year},{sex},{count}" for (year, sex), count in counts.items()]
    assert read("\n".join(["year,sex,n", *totals, *parts])).frame["n"].tolist() == [
        *counts.values()
    ]


def test_subtotals_of_averages_are_known_by_their_blank_item(read, plain):
    text = "r,i,mean\nA,x,1\n,y,3\nA Total,,2\nB,x,5\n,y,9\nB Total,,7\nGrand Total,,4.5\n"
    assert plain(read(text)) == {"r": list("AABB"), "i": list("xyxy"), "mean": [1, 3, 5, 9]}


def test_a_product_called_total_is_data(read):
    rows = [f"{name},{at * at % 17}" for at, name in enumerate(["Shell", "Total", "Esso"] * 9)]
    assert len(read("\n".join(["brand,price", *rows])).frame) == 27


def test_gaps_in_a_first_column_are_not_filled(read):
    rows = [f"{['a', '', '', 'b', '', 'a'][at % 6]},{'xy'[at % 2]},{at * at}" for at in range(30)]
    assert read("\n".join(["kind,side,n", *rows])).frame["kind"].isna().sum() == 15


@pytest.mark.parametrize("label", ["Total", "Total knee replacement", "Lump sum"])
def test_a_label_like_total_beside_a_blank_is_data(read, label):
    rows = [
        f"{label},,{at * 37 % 101}" if at % 7 < 2 else f"Partial,left,{at * 37 % 101}"
        for at in range(70)
    ]
    assert len(read("\n".join(["procedure,side,days", *rows])).frame) == 70


@pytest.mark.parametrize("summary", [sum, statistics.mean, lambda values: ""])
@pytest.mark.parametrize("layout", ["outline", "repeated", "compact"])
def test_subtotals_above_their_items_become_a_column(read, summary, layout):
    runs = {"East": [120, 45, 310], "West": [75, 260, 31], "North": [410, 18, 97]}
    lines = ["label,n" if layout == "compact" else "region,item,n"]
    for region, values in runs.items():
        lead = {"outline": ",", "repeated": f"{region},", "compact": ""}[layout]
        lines += [f"{region}{',' * (1 + bool(lead))}{summary(values)}"]
        lines += [f"{lead}{item},{value}" for item, value in zip("abc", values, strict=True)]
    expected = [[r, item, n] for r, run in runs.items() for item, n in zip("abc", run, strict=True)]
    assert read("\n".join(lines)).frame.to_numpy().tolist() == expected


PLAIN = "".join(f"p{at},{at * at % 23},{at % 5}\n" for at in range(16))


@pytest.mark.parametrize("foot", ["\nMean,9,2\nSD,7,1\nMin,0,0\nMax,18,4\n", "Source: ONS,2024,\n"])
def test_statistics_and_a_dated_source_are_no_data(read, foot):
    assert len(read(f"who,a,b\n{PLAIN}{foot}").frame) == 16


def test_the_same_names_under_a_new_title_are_a_second_table(read):
    with pytest.raises(UserError, match="second table starts at row 21"):
        read(f"Men\nwho,a,b\n{PLAIN}\nWomen\nwho,a,b\n{PLAIN}")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("name,score\n" + "al,1\ncy,4\n" * 9 + "\nbob,absent\ndi,2\ned,9\n", 21),
        ("year,year\n2010,2010\n" + "1.5,2.5\n" * 9, 10),
        ("a,b\nodd,rare\n" + "x,y\nz,w\n" * 30, 61),
    ],
)
def test_an_unusual_row_is_still_data(read, text, rows):
    assert len(read(text).frame) == rows


def test_a_few_events_beside_a_cycle_are_not_filled_down(read):
    events = {0: "launch", 17: "sale", 40: "strike"}
    rows = [f"{events.get(at, '')},{at % 24},{at * at % 31}" for at in range(60)]
    assert read("\n".join(["event,hour,n", *rows])).frame["event"].count() == 3


def test_a_name_merged_down_three_header_rows(read):
    head = "Region,2022,,,,2023,,,\n,Men,,Women,,Men,,Women,\n," + ",".join("npnpnpnp")
    names = list(read(head + "\nEast,1,2,3,4,5,6,7,9" * 3).frame)
    assert (names[0], names[1], names[-1]) == ("Region", "2022 Men n", "2023 Women p")
