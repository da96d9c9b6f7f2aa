import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.documents import page_text
from tests.statistics.support import held_out
from tests.tables import as_classes, exhibit, linear_table, quick


@pytest.fixture(scope="module")
def rules():
    """A rule on a category's levels, a step, and a blank that matters."""
    frame = linear_table(1500, 4).assign(kind=np.resize([*"abcdefgh"], 1500))
    frame["x1"] = frame.x1.mask(frame.x1.abs() < 0.3)
    signal = 3 * frame.kind.isin([*"beg"]) * (frame.x0 > 0) + 2 * frame.x1.isna()
    frame["y"] = signal + 0.3 * np.random.default_rng(0).normal(size=1500)
    return frame, quick(frame, methods=["full", "boosting"])


def test_boosting_finds_rules_levels_and_blanks(rules):
    frame, results = rules
    method = results.methods["boosting"]
    assert (results.verdict.recommended, method.test["rmse"]) == ("boosting", approx(0.3, abs=0.05))
    assert set(method.selected) == set(results.verdict.enough.columns) == {"kind", "x0", "x1"}
    test = held_out(results)
    restored = pickle.loads(pickle.dumps(results.estimator))
    assert restored.predict(frame.loc[test.index]) == approx(test.boosting.to_numpy())


def test_the_report_says_what_an_equation_gives_up(rules):
    _, results = rules
    ratio = results.methods["full"].test["rmse"] / results.methods["boosting"].test["rmse"]
    equation = results.verdict.equation
    assert (equation.method, equation.versus_recommended.gain) == ("full", approx(1 - ratio))
    assert f"A simple equation has {ratio:.2g} times the error" in page_text(results, sections=())


def test_boosting_stops_early_on_noise():
    frame = linear_table(600).assign(y=np.random.default_rng(3).normal(size=600))
    results = quick(frame, methods="boosting")
    assert exhibit(results, "boosting", "early_stopping").facts["trees"] < 15
    assert (results.verdict.recommended, results.verdict.enough) == ("baseline", None)


@pytest.mark.parametrize("count", [2, 4])
def test_boosting_gives_chances(count):
    results = quick(as_classes(linear_table(600, 3), count), methods="boosting")
    assert results.methods["boosting"].test["auc"] > 0.8


def test_a_wide_table_is_screened_and_the_report_says_so():
    results = quick(linear_table(150, 200), methods="boosting")
    assert results.methods["boosting"].selected[:2] == ["x0", "x1"]
    assert "the 150 variables that correlate most" in page_text(results)


def test_without_openmp_boosting_is_skipped_with_advice(monkeypatch, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('libgomp.so.1: cannot open')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    results = quick(linear_table(), methods=["full", "boosting"])
    assert results.complete and "libgomp1" in page_text(results)


def test_a_date_variable_is_read_in_new_rows_however_it_is_written():
    frame = linear_table(300, 2)
    frame["hired"] = pd.Timestamp("2015-01-01") + pd.to_timedelta(
        (frame.pop("x0") * 400).round(), "D"
    )
    results = quick(frame)
    assert results.methods["full"].coefficients["hired"] == approx(2 * 365 / 400, rel=0.1)
    expected = held_out(results).full
    rows = frame.loc[expected.index]
    for spelling in (
        rows.hired,
        rows.hired.dt.strftime("%Y-%m-%d"),
        rows.hired.dt.strftime("%d %b %Y"),
    ):
        assert results.estimator.predict(rows.assign(hired=spelling)) == approx(expected.to_numpy())
