"""New rows are read exactly as the table was."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx
from sklearn.base import clone

import report
from tests.tables import linear_table, quick


@pytest.fixture
def untidy(tmp_path):
    """A file as saved in Germany, and the same cells as a frame of text."""
    frame = linear_table(300, 4)
    cells = pd.DataFrame(
        {
            " Alter ": (40 + 8 * frame.x0).round().where(frame.index % 9 > 0, -999).astype(int),
            "Preis": (2000 + 300 * frame.x1).map("{:,.0f} €".format).str.replace(",", "."),
            "Quote": (frame.x2 + 5).map("{:.3f}".format).str.replace(".", ","),
            "Anteil": frame.x3.map("{:.1f}%".format).str.replace(".", ","),
            "Ort": ["Nord", "nord ", "Süd", "unbekannt", "?", "SÜD", "Nord", "Süd", "Ost", "Ost"]
            * 30,
            "y": frame.y.map("{:.2f}".format).str.replace(".", ","),
        }
    ).astype(str)
    cells.to_csv(tmp_path / "table.csv", sep=";", index=False)
    options = {"rename": {"Alter": "age"}, "missing": ["unbekannt"], "percent": "fraction"}
    results = quick(tmp_path / "table.csv", read=options)
    tested = results.predictions.query("part == 'test'")["full"]
    return results.estimator, cells.loc[tested.index], tested.to_numpy()


def test_each_row_alone_gives_its_reported_prediction(untidy):
    estimator, cells, reported = untidy
    alone = [estimator.predict(cells.iloc[[at]])[0] for at in range(len(cells))]
    assert alone == approx(reported)


@pytest.mark.parametrize(
    "form",
    [
        lambda cells: cells,
        lambda cells: cells.rename(columns={" Alter ": "age"}),
        lambda cells: cells.rename(columns=str.upper),
        lambda cells: cells.astype({" Alter ": int, "Ort": "category"}),
        lambda cells: cells.set_index("Ort"),
        lambda cells: pa.table(cells.to_dict("list")),
        lambda cells: cells.to_dict("list"),
        lambda cells: cells.to_dict("records"),
    ],
)
def test_columns_are_found_by_name_in_any_frame(untidy, form):
    estimator, cells, reported = untidy
    assert estimator.predict(form(cells.iloc[:, ::-1])) == approx(reported)


def test_a_bare_array_must_have_the_features_in_order(untidy):
    estimator, cells, reported = untidy
    assert estimator.predict(cells.iloc[:, :5].to_numpy()) == approx(reported)
    with pytest.raises(report.UserError, match="exactly the columns"):
        estimator.predict(cells.to_numpy())


def test_refitting_reads_the_rows_and_the_target_too(untidy):
    estimator, cells, _ = untidy
    y = cells.y.str.replace(",", ".").astype(float)
    assert clone(estimator).fit(cells, cells.y).score(cells, y) > 0.7


def test_a_missing_code_that_the_table_never_had_is_missing_too():
    frame = linear_table()
    estimator = quick(frame).estimator
    assert estimator.predict(frame.assign(x0=-999)) == approx(
        estimator.predict(frame.assign(x0=np.nan))
    )
    kept = quick(frame, sentinels=[]).estimator
    assert kept.predict(frame.assign(x0=-999)).max() < -1000


def test_a_column_of_words_in_place_of_numbers_is_refused():
    frame = linear_table()
    with pytest.raises(report.UserError, match="'x0' must hold numbers, not 'high'"):
        quick(frame).estimator.predict(frame.assign(x0="high"))


@pytest.mark.parametrize(("name", "target"), [("AmesHousing", "SalePrice"), ("telco", "tenure")])
@pytest.mark.slow
def test_real_tables_as_pandas_reads_them(data, name, target):
    path = data / f"tables/{name}.csv"
    results = quick(path, target, methods="ridge")
    tested = results.predictions.query("part == 'test'")["ridge"]
    rows = pd.read_csv(path, keep_default_na=False).loc[tested.index]
    assert results.estimator.predict(rows) == approx(tested.to_numpy())


def test_truth_values_and_their_digits_are_alike():
    frame = linear_table()
    truths = frame.assign(x0=frame.x0 > 0)
    for table in (truths, truths.astype({"x0": int})):
        estimator = quick(table).estimator
        assert estimator.predict(truths) == approx(estimator.predict(truths.astype({"x0": float})))


def test_another_unit_is_refused_and_no_rows_give_none():
    frame = linear_table()
    weighed = frame.assign(x0=frame.x0.map("{:.2f} kg".format))
    estimator = quick(weighed).estimator
    assert estimator.predict(weighed[:1]) == approx(estimator.predict(frame.round({"x0": 2})[:1]))
    assert estimator.predict(weighed[:0]).shape == (0,)
    with pytest.raises(report.UserError, match="'500 lb'"):
        estimator.predict(weighed.assign(x0="500 lb"))


@pytest.mark.parametrize("labels", [[False, True], ["NO", "YES"], [3, 7]])
def test_a_refitted_classifier_speaks_the_new_labels(labels):
    frame = linear_table()
    estimator = quick(frame.assign(y=np.where(frame.y > 0, "yes", "no"))).estimator
    y = np.where(frame.y > 0, labels[1], labels[0])
    assert clone(estimator).fit(frame, y).score(frame, y) > 0.8
