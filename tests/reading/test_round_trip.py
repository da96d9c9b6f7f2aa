"""Random tables, written in random ordinary dialects, are read back equal."""

import csv
import gzip
import io
import random
from collections import Counter
from datetime import datetime, timedelta

import openpyxl
import pytest

from report.errors import UserError

LABELS = {
    "ascii": ["north", "south east", "NA", "None", 'say "hi"', "a,b", "c;d", "two\nlines", "x|y"],
    "cp1252": ["Zürich", "café crème", "São Paulo", "Málaga", "Besançon"],
    "cp949": ["서울", "부산광역시", "강남구 역삼동", "경기도", "제주"],
    "cp932": ["東京都", "大阪府 北区", "北海道", "さいたま市", "カテゴリ"],
    "gbk": ["北京市", "上海 浦东", "广东省", "深圳", "销售部"],
}
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y.%m.%d", "%Y%m%d"]
DAYS += ["%b %d, %Y", "%d %B %Y", "%d-%b-%y", "%m/%d/%y", "%Y-%m-%d %H:%M:%S", "%d/%m/%Y %I:%M %p"]
AMOUNTS = [("{}", "-{}"), ("${}", "-${}"), ("{}", "({})"), ("{}%", "-{}%"), ("{} EUR", "-{} EUR")]


def random_column(rng, rows, labels, marks):
    """Values, and their spellings with `marks` for thousands and decimals."""
    kind = rng.choice(["float", "amount", "whole", "label", "code", "date"])
    if kind == "label":
        values = labels[:2] + rng.choices(labels, k=rows - 2)
        # A label that is common enough is now and then typed another way.
        seen = Counter(values)
        slips = {values.index(label) for label in seen if seen[label] > 3 and label != "NA"}
        retype = rng.choice([str, str.swapcase, lambda label: label.replace(" ", "  ")])
        return values, [retype(one) if at in slips else one for at, one in enumerate(values)]
    if kind == "code":
        values = ["005930"] + [f"{rng.randrange(10**6):06d}" for _ in range(rows - 1)]
        return values, values
    if kind == "date":
        spelling = rng.choice(DAYS)
        start = datetime(2020, 1, 13) + timedelta(minutes=rng.randrange(1440) * (":" in spelling))
        values = [start + timedelta(days=3 * row) for row in range(rows)][:: rng.choice([1, -1])]
        return values, [value.strftime(spelling) for value in values]
    if kind == "float":
        scale = 10.0 ** rng.randint(-9, 9)
        values = [rng.gauss(0, scale) for _ in range(rows)]
        texts = [repr(value) for value in values]
    elif kind == "whole":
        values = [float(rng.randrange(10 ** rng.randint(1, 7))) for _ in range(rows)]
        texts = [f"{value:,.0f}" for value in values]
    else:
        values, signs = [round(rng.gauss(0, 5000), 2) for _ in range(rows)], rng.choice(AMOUNTS)
        texts = [signs[value < 0].format(f"{abs(value):,.2f}") for value in values]
    if kind != "amount" and rows > 12 and rng.random() < 0.2:
        texts = [text + rng.choice(["", "", "", " e", " p", "*", " [1]"]) for text in texts]
    texts = [text.translate({ord(","): marks[0], ord("."): marks[1]}) for text in texts]
    mark = rng.choice(["", "NA", "n/a", "null", "-", "?", "#N/A"])
    for row in rng.sample(range(rows), rng.choice([0, rows // 5])):
        values[row], texts[row] = None, mark
    return values, texts


def random_table(rng, labels, marks):
    rows = rng.choice([4, 9, 40, 150])
    columns = {
        f"{rng.choice(labels).split()[0]} {place}": random_column(rng, rows, labels, marks)
        for place in range(rng.randint(1, 6))
    }
    targets = [rng.randrange(1, 900) + 0.25 for _ in range(rows)]
    columns["y"] = targets, [str(value).replace(".", marks[1]) for value in targets]
    grid = [list(columns), *map(list, zip(*(texts for _, texts in columns.values()), strict=True))]
    if rng.random() < 0.2:
        grid.insert(1, ["(unit)"] * len(columns))
    if rng.random() < 0.2:
        grid.insert(rng.randrange(3, len(grid)), [])
    if rng.random() < 0.3:
        grid = [["Quarterly figures, final"], *[[]] * rng.randint(0, 1), *grid]
    if rng.random() < 0.3:
        grid += [*[[]] * rng.randint(0, 1), ["Source: the statistics office"]]
    if rng.random() < 0.3:
        width = len(columns) + rng.randint(0, 2)
        grid = [row + [""] * (width - len(row)) for row in grid]
    return {name: values for name, (values, _) in columns.items()}, grid


def values_of(dataset):
    frame = dataset.frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize("seed", range(300))
def test_delimited_text(read, seed):
    rng = random.Random(seed)
    script = rng.choice(list(LABELS))
    marks = rng.choice([("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ","), ("'", ".")])
    expected, grid = random_table(rng, LABELS[script], marks)
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(grid)
    legacy = [script] if marks[0] != "\xa0" else []
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", *legacy])
    content = text.getvalue().encode(encoding)
    if seed % 7 == 0:
        content = gzip.compress(content)
    # From a few words alone, chardet confuses the code pages about once in a hundred files.
    few_words = sum(not letter.isascii() for letter in text.getvalue()) < 20
    given = encoding if encoding in legacy and few_words else None

    assert values_of(read(content, encoding=given)) == expected


@pytest.mark.parametrize("seed", range(30))
def test_workbooks_of_text_cells(read, seed):
    rng = random.Random(seed)
    expected, grid = random_table(rng, LABELS["cp949"], ("", rng.choice(".,")))
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in grid:
        book.active.append(row)
    book.save(content)

    assert values_of(read(content.getvalue(), "table.xlsx")) == expected


@pytest.mark.parametrize("seed", range(5))
def test_damaged_text_is_read_or_refused_but_never_crashes(read, seed):
    rng = random.Random(seed)
    for _ in range(40):
        _, grid = random_table(rng, LABELS["ascii"], (",", "."))
        text = list("\n".join(";".join(row) for row in grid[:8]))
        for _ in range(rng.randint(1, 12)):
            text[rng.randrange(len(text))] = rng.choice([*'";,\n\r\t .-e%(/:０٣', ""])
        try:
            frame = read("".join(text[: rng.randint(0, 2 * len(text))])).frame
        except UserError:
            continue
        assert len(frame)
        assert frame.columns.is_unique


def random_pivot(rng):
    """Regions by items, as values and as a pivot table that has subtotals in one of its styles."""
    regions = rng.sample(["East", "West", "North", "South", "Coast", "Alps"], rng.randint(3, 6))
    items = [f"Item {letter}" for letter in "ABCDEFGH"[: rng.randint(3, 8)]]
    word, before, outline = rng.choice(["Total", "소계", "all"]), *rng.choices([0, 1], k=2)
    rows, grid = [], []
    for region in regions:
        block = [[region, item, rng.randint(10, 900), rng.randint(100, 9000) / 4] for item in items]
        sums = [sum(row[at] for row in block) for at in (2, 3)]
        lines = [[region * (not outline or not at), *row[1:]] for at, row in enumerate(block)]
        total = [f"{region} {word}", "", *sums] if outline else [region, word, *sums]
        rows, grid = rows + block, grid + ([total, *lines] if before else [*lines, total])
    if rng.random() < 0.5:
        grid.append(["Grand Total", "", *(sum(row[at] for row in rows) for at in (2, 3))])
    names = ["Region", "Item", "Units", "Sales"]
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True)), [names, *grid]


def saved(grid, form, merged=()):
    if form == "csv":
        text = io.StringIO()
        csv.writer(text).writerows(grid)
        return text.getvalue()
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in grid:
        book.active.append([None if cell == "" else cell for cell in row])
    for top, left, bottom, right in merged:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("seed", range(60))
def test_pivot_tables(read, seed):
    rng = random.Random(seed)
    expected, grid = random_pivot(rng)
    assert values_of(read(saved(grid, rng.choice(["csv", "xlsx"])))) == expected


@pytest.mark.parametrize("seed", range(60))
def test_headers_of_two_rows(read, seed):
    rng = random.Random(seed)
    groups = rng.choice([["2021", "2022", "2023"], ["2024.01", "2024.02"], ["Men", "Women"]])
    measures = rng.sample(["count", "share (%)", "mean age"], rng.randint(2, 3))
    if rng.random() < 0.3:
        groups, measures = measures, groups
    form, repeated = rng.choice(["csv", "xlsx"]), rng.random() < 0.5
    pairs = [(group, measure) for group in groups for measure in measures]
    upper = [group if repeated or measure == measures[0] else "" for group, measure in pairs]
    head = [["Area", *upper], ["Area" * repeated, *(measure for _, measure in pairs)]]
    rows = [[f"area {at}", *(rng.randint(1, 999) + 0.5 for _ in pairs)] for at in range(25)]
    title = [["Households by area"], []] * rng.randint(0, 1)

    names = ["Area", *map(" ".join, pairs)]
    expected = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    assert values_of(read(saved([*title, *head, *rows], form))) == expected


@pytest.mark.parametrize("seed", range(20))
def test_cells_merged_down(read, seed):
    rng = random.Random(seed)
    rows, grid, merged = [], [["id", "team", "budget", "score"]], []
    for team in rng.choices(["red", "green", "blue"], k=6):
        size, budget = rng.randint(1, 5), rng.randint(1000, 9999)
        block = [[f"r{len(rows) + at}", team, budget, rng.random()] for at in range(size)]
        merged += [(len(grid), at, len(grid) + size - 1, at) for at in (1, 2) if size > 1]
        rows, grid = rows + block, grid + block
    frame = read(saved(grid, "xlsx", merged)).frame
    assert frame.iloc[:, :3].to_numpy().tolist() == [row[:3] for row in rows]


@pytest.mark.parametrize("seed", range(100))
def test_rows_of_plain_numbers_are_never_taken_for_totals(read, seed):
    rng = random.Random(seed)
    size = rng.choice([8, 12, 30, 200])
    columns = [
        [rng.randint(0, 9) for _ in range(size)],
        [5_000_000 + 37 * at for at in range(size)],
        [at % 3 + 1 for at in range(size)],
        sorted((round(rng.paretovariate(1) * 100) for _ in range(size)), reverse=True),
        [value for _ in range(size // 2) for value in [rng.randint(1, 999)] * 2],
    ]
    assert len(read(saved([list("abcde"), *zip(*columns, strict=True)], "csv")).frame) == size
