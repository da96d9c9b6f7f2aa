import numpy as np
import pandas as pd
import pytest

import report
from tests.tables import as_classes, confirmed, dated, found, linear_table, quick, roles


def held_out(results):
    return results.predictions.query("part == 'test'").index


def test_dated_rows_are_split_in_time_whatever_the_files_order():
    frame = dated(linear_table()).sample(frac=1, random_state=0).reset_index(drop=True)
    results = quick(frame)
    assert results.split.kind == "time"
    assert frame.date[held_out(results)].min() > frame.date.drop(held_out(results)).max()


def test_rows_of_one_date_stay_together():
    frame = linear_table(203).assign(date=pd.bdate_range("2020-01-01", periods=29).repeat(7))
    test = held_out(quick(frame))
    assert set(frame.date[test]).isdisjoint(frame.date.drop(test))


@pytest.mark.parametrize(("name", "options"), [("site", {"group": "site"}), ("patient_id", {})])
def test_groups_stay_on_one_side(name, options):
    frame = linear_table().assign(**{name: np.arange(200) % 40})
    results = quick(frame, **options)
    assert roles(results)[name] == "group"
    assert set(frame[name][held_out(results)]).isdisjoint(frame[name].drop(held_out(results)))


def test_copies_stay_on_one_side_and_add_no_evidence():
    noise = linear_table(80, 12, noise=1e6)
    frame = pd.concat([noise] * 4, ignore_index=True).assign(id=range(320))
    results = quick(frame)
    assert set(frame.x0[held_out(results)]).isdisjoint(frame.x0.drop(held_out(results)))
    assert found(results, "duplicate_rows")[0].facts == {"rows": 240}
    assert not confirmed(results)


def test_equal_answers_in_a_survey_are_not_copies():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(600, 5))).add_prefix("x")
    results = quick(frame.assign(y=np.where(rng.random(600) < 0.2 + 0.6 * frame.x0, "yes", "no")))
    assert confirmed(results) == {"x0"}
    assert not found(results, "duplicate_rows")


def test_classes_are_stratified_and_a_lone_row_is_for_training():
    frame = linear_table().assign(y=["a"] * 179 + ["b"] * 20 + ["c"])
    results = report.analyze(frame, "y", resamples=2)
    assert frame.y[held_out(results)].value_counts().to_dict() == {"a": 54, "b": 6}
    assert found(results, "rare_class")[0].facts == {"classes": ["(#3)"], "fewest": 1}
    assert not results.failed


def test_years_order_a_panel():
    frame = linear_table().assign(
        firm=list("ABCDEFGHIJ") * 20, year=np.arange(2000, 2020).repeat(10)
    )
    assert frame.year[held_out(quick(frame))].min() == 2014


def test_a_panels_baseline_is_each_series_own_last_value():
    rng = np.random.default_rng(0)
    level = (rng.normal(size=(60, 4)).cumsum(axis=0) + np.array([0, 50, 100, 150])).ravel()
    frame = linear_table(240).assign(
        y=level, shop=list("ABCD") * 60, date=pd.bdate_range("2020-01-01", periods=60).repeat(4)
    )
    results = quick(frame)
    assert results.baseline.name == "no_change"
    test = held_out(results)
    assert results.predictions.baseline[test].to_numpy() == pytest.approx(level[test - 4])


@pytest.mark.parametrize("classes", [False, True])
def test_changing_the_test_rows_changes_no_model_and_no_recommendation(classes):
    frame = dated(linear_table()).assign(kind=list("abcd") * 50)
    frame.loc[::9, "x2"] = np.nan
    frame = as_classes(frame) if classes else frame
    before = report.analyze(frame, "y", resamples=4)
    test = held_out(before)
    frame.loc[test, ["x0", "x1", "x2"]] *= -50
    frame.loc[test[::3], ["x3", "kind"]] = [np.nan, "new"]
    frame.loc[test, "y"] = frame.y[test].to_numpy()[::-1]
    after = report.analyze(frame, "y", resamples=4)

    scored = {"test", "versus_baseline"}
    for name, method in before.methods.items():
        assert after.methods[name].model_dump(exclude=scored) == method.model_dump(exclude=scored)
    assert after.verdict.recommended == before.verdict.recommended
    assert after.methods["full"].test != before.methods["full"].test
