import numpy as np
import pandas as pd
import pytest

import report
from tests.tables import as_classes, confirmed, dated, found, linear_table, quick, roles


def test_identifiers_are_set_aside_until_kept():
    rng = np.random.default_rng(0)
    frame = linear_table().assign(
        order=range(200),
        PID=rng.permutation(10**6)[:200],
        name=[f"person {n}" for n in range(200)],
        price_index=rng.permutation(10**6)[:200],
        paid=rng.permutation(10**6)[:200],
    )
    (finding,) = found(quick(frame), "identifier")
    assert (set(finding.columns), finding.severity) == ({"order", "PID", "name"}, "note")
    (finding,) = found(quick(frame.assign(y=frame.y + frame.order / 20)), "identifier")
    assert finding.severity == "warning"
    assert roles(quick(frame, keep=["order", "name"])).items() >= {
        ("order", "feature"),
        ("name", "feature"),
        ("paid", "feature"),
    }


@pytest.mark.parametrize(
    "giveaway", ["y * 1000 + 3", "exp(y)", "y + x5 / 1000", "exp(y.where(x5 < 1.5))"]
)
def test_a_copy_of_the_target_is_set_aside(giveaway):
    frame = linear_table().eval(f"copy = {giveaway}")
    results = quick(frame)
    assert roles(results)["copy"] == "leak"
    assert found(results, "leak")[0].columns == ["copy"]
    assert confirmed(results) == {"x0", "x1"}
    assert "copy" in quick(frame, keep="copy").methods["full"].selected


@pytest.mark.parametrize("kind", ["label", "number", "gap", "patchy"])
def test_a_column_that_gives_the_class_away_is_set_aside(kind):
    plain = linear_table()
    frame = as_classes(plain)
    columns = {
        "label": frame.y + np.where(plain.x2 > 0, " late", " early"),
        "number": plain.y,
        "patchy": frame.y.where(plain.x2 < 1),
        "gap": (plain.x2 + plain.x3).where(frame.y == "a"),
    }
    assert roles(quick(frame.assign(status=columns[kind])))["status"] == "leak"


def test_the_only_feature_is_kept_and_named():
    results = quick(linear_table().eval("copy = 2 * y")[["copy", "y"]])
    assert results.methods["full"].selected == ["copy"]
    assert found(results, "leak")[0].facts["kind"] == "kept"


def test_a_persistent_series_is_no_leak():
    walk = np.random.default_rng(0).normal(0.5, 1, 3001).cumsum()
    results = quick(dated(linear_table(3000).assign(today=walk[:-1], y=walk[1:])))
    assert roles(results)["today"] == "feature"
    assert not found(results, "leak") and not found(results, "suspicious")


def test_awkward_columns_give_a_sound_report():
    frame = linear_table().assign(empty=np.nan, constant=3.0, text="same", once=[1] + [0] * 199)
    frame.loc[:5, "x0"], frame.loc[6:8, "y"] = np.inf, -np.inf
    frame["twin"], frame["huge"] = frame.x1, frame.x2 * 1e300
    results = report.analyze(frame, "y", resamples=2)
    assert roles(results).items() >= {("empty", "empty"), ("constant", "constant")}
    assert (results.data.rows, results.failed) == (197, [])
    assert sorted(map(sorted, results.verdict.confirmed)) == [["twin", "x1"], ["x0"]]


def test_a_binary_true_feature_leads_noise_and_a_row_id():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(300), "noise": rng.normal(size=300)})
    frame["flag"] = rng.integers(2, size=300)
    results = report.analyze(frame.assign(y=frame.flag + rng.normal(size=300)), "y", resamples=0)
    assert results.verdict.confirmed == [["flag"]]
    assert {method.selected[0] for method in results.methods.values()} == {"flag"}


@pytest.mark.parametrize("classes", [False, True])
def test_units_column_order_and_jobs_change_nothing(classes):
    frame = linear_table(150, 8).assign(kind=list("abc") * 50).eval("twin = 32 + 1.8 * x0")
    frame = as_classes(frame) if classes else frame
    plain = report.analyze(frame, "y", resamples=4, jobs=1)
    assert report.analyze(frame, "y", resamples=4, jobs=3).model_dump() == plain.model_dump()

    other = frame.assign(x0=frame.x0 * 0.01, x3=frame.x3 * 1e7 + 5e7).iloc[:, ::-1]
    other = report.analyze(other if classes else other.assign(y=other.y * 1e-8), "y", resamples=4)
    for name, method in plain.methods.items():
        assert other.methods[name].selected == method.selected, name
        assert other.methods[name].frequency == method.frequency, name
    assert other.verdict.confirmed == plain.verdict.confirmed
    assert other.verdict.recommended == plain.verdict.recommended


@pytest.mark.parametrize("seed", range(12))
def test_small_random_tables_give_a_whole_report(seed, tmp_path):
    rng = np.random.default_rng(seed)
    rows, columns = rng.choice([16, 25, 60]), rng.choice([1, 3, 40])
    frame = pd.DataFrame(rng.standard_t(2, size=(rows, columns)).round(seed % 3)).add_prefix("x")
    frame["y"] = frame.x0 + rng.normal(size=rows)
    frame["kind"] = rng.choice(["a", "b", "c", None], rows, p=[0.8, 0.1, 0.05, 0.05])
    frame["x0"] = frame.x0.mask(rng.random(rows) < 0.2)
    frame = as_classes(frame, 2 + seed % 3) if seed % 2 else frame
    results = report.analyze(dated(frame) if seed % 4 > 1 else frame, "y", resamples=2)
    assert not results.failed
    report.publish(results, tmp_path, format="none")
    assert report.load(tmp_path / "results.json").model_dump() == results.model_dump()
