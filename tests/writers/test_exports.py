import codecs
import csv
import io
import json

import pandas as pd
import pytest

from report.results import Results
from report.writers.exports import predictions_csv, table_csv
from tests.documents import AWKWARD, documents

FORMULAS = ["=1+2", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1"]


def rows(content):
    assert content.startswith(codecs.BOM_UTF8)
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_names_are_kept_whole_and_are_never_formulas(awkward_files):
    names = {row[0] for row in rows(awkward_files["features.csv"])[1:]}
    assert names == {"'=1+2" if name == "=1+2" else name for name in AWKWARD}


def test_text_is_inert_and_numbers_stay_numbers():
    content = table_csv([[*FORMULAS, "-1", -0.5, "a;=1"]])
    assert rows(content) == [[*(f"'{text}" for text in FORMULAS), "-1", "-0.5", "a;=1"]]
    assert content.endswith(b',-0.5,"a;=1"\r\n')


def test_predicted_classes_are_inert_and_dates_are_plain():
    frame = pd.DataFrame(
        {
            "time": pd.to_datetime(["2024-01-02", "2024-01-03"]),
            "actual": pd.Categorical(["=A1", None]),
            "=model": [-1.5, float("nan")],
        }
    )
    assert rows(predictions_csv(Results.model_construct(predictions=frame))) == [
        ["time", "actual", "'=model"],
        ["2024-01-02", "'=A1", "-1.5"],
        ["2024-01-03", "", ""],
    ]


def test_the_files_hold_the_results(plain):
    files = documents(plain, format="none")
    assert set(files) == {"results.json", "features.csv", "scores.csv", "predictions.csv"}
    json.loads(files["results.json"], parse_constant=pytest.fail)
    features = pd.read_csv(io.BytesIO(files["features.csv"]), index_col="feature")
    assert features.loc["x1", ["verdict", "direction"]].tolist() == ["confirmed", "down"]
    assert features.effect["x1"] == pytest.approx(plain.verdict.features[1].effect.change)
    assert set(features.index[features.lasso_selected == 1]) == set(plain.methods["lasso"].selected)
    scores = pd.read_csv(io.BytesIO(files["scores.csv"]), index_col=["model", "part"])
    assert scores.rmse["baseline", "test"] == pytest.approx(plain.baseline.test["rmse"])
    assert len(scores) == 3 * 10
    assert len(rows(files["predictions.csv"])) == len(plain.predictions) + 1
