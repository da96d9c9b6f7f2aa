"""A shared file names no person and no rare level."""

import numpy as np
import pandas as pd
import pytest

import report
from tests.tables import as_classes, confirmed, found, linear_table, quick, roles

FIRST = ["Olivia", "Rahul", "Mateo", "Sarah", "Chinedu", "Hannah", "David", "Priya"]
LAST = ["Smith", "Patel", "Garcia", "Okafor", "Müller"]
KOREAN = ["민준", "서연", "지훈", "하은", "도윤", "수빈", "예린", "현우"]
ROMANISED = ["Min-jun", "Seo-yeon", "Ji-hoon", "Wei", "Ha-eun", "Do-yun"]
NAMES = [f"{first} {last}" for first in FIRST for last in LAST]
PEOPLE = {
    "a": [f"user{at}@example.com" for at in range(40)],
    "b": [f"Lee <lee{at}@example.org>" for at in range(40)],
    "c": [f"010-5550-{1000 + at}" for at in range(40)],
    "d": [f"(415) 555-{at:04}" for at in range(40)],
    "e": [f"+44 20 7946 {at:04}" for at in range(40)],
    "f": [f"{at + 1} Maple Street" for at in range(40)],
    "g": [f"서울시 테헤란로 {at + 1}" for at in range(40)],
    "h": NAMES,
    "i": [", ".join(name.upper().split()[::-1]) for name in NAMES],
    "j": [last + first for last in "김이박최정" for first in KOREAN],
    "k": [f"영업팀 {last}{first}님" for last in "김이박최윤" for first in KOREAN],
    "l": [f"{name} ({at})" if at % 2 else f"{at} - {name}" for at, name in enumerate(NAMES)],
    "m": [f"{last} {first}" for last in ("Kim", "Choi", "Wang", "Park") for first in ROMANISED],
    "n": [f"서울 강남구 역삼동 {at}-8" for at in range(100, 140)],
    "customer": [f"Xq{at}z" for at in range(40)],
    "Last Name": [f"Xq{at}z" for at in range(40)],
    "mobile": [4_155_550_100 + 7 * at for at in range(40)],
}  # fmt: skip


def with_levels(name, labels, rows=400):
    """Each label has an effect of its own."""
    rng = np.random.default_rng(0)
    codes, frame = rng.permutation(rows) % len(labels), linear_table(rows, 3)
    effects = np.linspace(-2, 2, len(labels))[codes]
    return frame.assign(**{name: np.array(labels)[codes], "y": frame.y + effects})


def shared_text(results, folder):
    paths = report.publish(results, folder, format="html")
    return "".join(path.read_text("utf-8") for path in paths if path.name != "predictions.csv")


@pytest.mark.parametrize("name", PEOPLE)
def test_people_who_recur_are_groups_and_are_never_named(name, tmp_path):
    frame = with_levels(name, PEOPLE[name])
    results = quick(frame)
    assert (roles(results)[name], results.split.kind) == ("group", "grouped")
    tested = results.predictions.index[results.predictions.part == "test"]
    assert not set(frame[name][tested]) & set(frame[name].drop(tested))
    text = shared_text(results, tmp_path)
    assert not [label for label in PEOPLE[name] if str(label) in text]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("salesRep", NAMES[::16]),
        ("manager", ["Иванов Иван", "Петрова Анна", "Смирнов Олег"]),
        ("agent", ["佐藤 太郎", "王伟", "李娜"]),
        ("x", FIRST[3:8:3] + NAMES[:6]),
    ],
)
def test_a_few_people_are_allowed_for_and_cost_no_skill(name, labels, tmp_path):
    frame = with_levels(name, labels)
    # It differs only between the people, so it would pass for a cause without them.
    frame["x2"] += frame.groupby(name).y.transform("mean")
    results = quick(frame)
    assert results.verdict.beats_baseline and confirmed(results) == {"x0", "x1"}
    assert found(results, "people")[0].facts == {"use": "allowed_for", "column": name}
    assert not [label for label in labels if label in shared_text(results, tmp_path)]


def test_dated_rows_of_people_name_nobody(tmp_path):
    frame = with_levels("email", PEOPLE["a"]).assign(day=pd.date_range("2020", periods=400))
    results = quick(frame)
    assert (roles(results)["email"], results.split.kind) == ("group", "time")
    assert "example.com" not in shared_text(results, tmp_path)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("customer", ["Retail", "Wholesale", "Online"]),
        ("owner", ["First Owner", "Second Owner", "Third Owner"]),
        ("who", ["man", "woman", "child"]),
        ("user", ["Free", "Pro", "Max"]),
        ("driver", ["Price", "Quality", "Service"]),
        ("plan", ["4 Wheel Drive", "2 Lane Road", "2 bed terrace"]),
        ("part", ["100-200-3001", "100-200-3002", "1.0.2.3"]),
        ("town", ["Austin", "Charlotte", "Dallas", "Madison", "Victoria"]),
        ("student", ["Yes", "No"]),
        ("phone", ["Apple", "Samsung", "Other"]),
        ("city", ["Austin", "Charlotte", "Denver", "San Jose", "New York", "Boston"]),
        ("colour", ["Brown", "White", "Green", "Black", "Grey"]),
        ("month", ["March", "April", "May", "June", "July"]),
        ("income", ["10000-19999", "20000-29999", "100000-199999"]),
        ("product name", ["Green Tea", "Dark Roast", "Chai Latte", "Cold Brew"]),
        ("지역", ["강남구", "서초구", "송파구", "김포시", "이천시"]),
        ("고용", ["정규직", "임시직", "전문직", "서비스"]),
    ],
)
def test_ordinary_categories_stay(name, labels):
    terms = quick(with_levels(name, labels)).methods["full"].coefficients
    assert sum(f"{name}={label}" in terms for label in labels) == len(labels) - 1


@pytest.mark.slow
def test_ames_keeps_its_neighbourhoods(data):
    results = quick(data / "tables/AmesHousing.csv", "SalePrice")
    rows = pd.read_csv(data / "tables/AmesHousing.csv")["Neighborhood"].value_counts()
    column = next(column for column in results.data.columns if column.name == "Neighborhood")
    assert {column.reference, *column.terms.values()} == {*rows.index[rows >= 5], "(other)"}
    assert not found(results, "people")


def test_keep_restores_names_but_no_address(tmp_path):
    brands = quick(with_levels("label", NAMES[:6]), keep="label")
    assert f"label={NAMES[0]}" in brands.methods["full"].coefficients
    frame = with_levels("email", PEOPLE["a"][:8])
    results = quick(frame, keep="email")
    assert "email" in confirmed(results) and "example.com" not in shared_text(results, tmp_path)
    tested = results.predictions.query("part == 'test'")["full"]
    assert results.estimator.predict(frame.loc[tested.index]) == pytest.approx(tested.to_numpy())


def test_an_address_among_ordinary_levels_is_not_named(tmp_path):
    results = quick(
        with_levels("source", ["ann@example.com", "James Smith", "search", "shop", "radio"])
    )
    text = shared_text(results, tmp_path)
    assert "search" in text and "example.com" not in text and "Smith" not in text


@pytest.mark.parametrize("classes", [False, True])
def test_no_level_or_class_of_under_five_rows_is_named(classes, tmp_path):
    frame = with_levels("kind", ["cold", "flu", "none"], rows=200)
    frame.loc[:3, "kind"], frame.loc[4, "kind"] = "a_rarity", "zz_rarity"
    frame.loc[5:9, "kind"] = "five"
    if classes:
        frame = as_classes(frame, 3)
        frame.loc[20:22, "y"] = "rarity"
    results = report.analyze(frame, "y", resamples=2)
    text = shared_text(results, tmp_path)
    assert "rarity" not in text and "kind=five" in text
    assert not classes or "rarity" in results.estimator.classes_


def test_a_kept_identifier_goes_by_numbers(tmp_path):
    results = quick(with_levels("code", [f"zq{at}" for at in range(200)], 200), keep="code")
    assert roles(results)["code"] == "feature" and "zq1" not in (results.model_dump_json())


def test_people_as_classes_go_by_numbers():
    frame = as_classes(linear_table(), 3)
    frame["agent"] = frame.pop("y").map(dict(zip("abc", NAMES[::16], strict=True)))
    assert list(quick(frame, "agent").data.classes) == ["(#1)", "(#2)", "(#3)"]


@pytest.mark.parametrize(
    "retype", [str.lower, str.upper, lambda t: "".join(chr(ord(c) + 0xFEE0) for c in t)]
)
@pytest.mark.parametrize("share", [0.2, 0.8])
def test_a_label_typed_in_another_case_or_width_gives_the_same_numbers(retype, share):
    frame = with_levels("side", ["East", "north", "West"])
    frame["y"] = np.where(frame.y > 0, "Yes", "no")
    other = frame.copy()
    rows = np.random.default_rng(0).random(len(frame)) < share
    other.loc[rows, ["side", "y"]] = other.loc[rows, ["side", "y"]].map(retype)

    def numbers(results):
        return results.model_dump_json(exclude={"data": {"source"}}).casefold()

    assert numbers(quick(other, methods="lasso,forest")) == numbers(
        quick(frame, methods="lasso,forest")
    )
