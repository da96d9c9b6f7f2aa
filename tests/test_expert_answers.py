"""On well-known tables, page one says what everyone in the field would."""

import pandas as pd
import pytest
from pytest import approx

import report
from benchmarks import boosting
from tests.documents import page_text
from tests.tables import confirmed, evidence, quick

pytestmark = pytest.mark.slow


def page_one(results, lang="en"):
    """With its charts."""
    heading = {"en": "Shape of the effects", "ko": "효과의 형태"}[lang]
    return page_text(results, lang=lang, sections=["effects"]).replace(heading, "")


def leaders(results, count):
    return [set(entry.columns) for entry in results.verdict.features[:count]]


def assert_lead(results, *names):
    assert all(any(name in group for group in leaders(results, len(names))) for name in names)


def interaction(results, *names):
    return next(
        one for one in results.verdict.interactions if {one.column, one.partner} == {*names}
    )


def test_telco(data):
    results = quick(data / "tables/telco.csv", "Churn")
    assert_lead(results, "tenure", "Contract", "InternetService")
    effect, frame = (
        evidence(results, "tenure").stated_effect,
        pd.read_csv(data / "tables/telco.csv"),
    )
    early, late = (frame.Churn[rows] == "Yes" for rows in (frame.tenure <= 5, frame.tenure > 48))
    assert (effect.column, effect.raw) == ("tenure", approx((early.mean(), late.mean())))
    assert "9.5% from 49" in page_one(results) and "49 이상 9.5%" in page_one(results, "ko")
    assert not [finding for finding in results.findings if finding.severity == "warning"]


def test_ames(data):
    results = quick(data / "tables/AmesHousing.csv", "SalePrice")
    assert_lead(results, "Overall Qual", "Gr Liv Area", "Neighborhood")
    assert 0.88 < sum(entry.importance for entry in results.verdict.features) < 0.95
    assert 0.1 < evidence(results, "Gr Liv Area").stated_effect.relative < 0.3


def test_california(data):
    results = quick(data / "tables/california_housing.csv", "median_house_value")
    assert leaders(results, 1) == [{"median_income"}]
    assert_lead(results, "median_income", "latitude", "longitude")
    assert set(evidence(results, "ocean_proximity").restates) == {"latitude", "longitude"}
    assert interaction(results, "latitude", "longitude").map
    assert "Explains 24% alone, but mostly restates" in page_one(results)


def test_hbat(data):
    results = quick(data / "tables/hbat.csv", "Satisfaction")
    service = {"CompRes", "DelSpeed", "OrdBilling"}
    assert sorted(leaders(results, 3), key=min) == [service, {"ProdQual"}, {"SalesFImage"}]
    assert evidence(results, "CompRes").importance > 0.2


def test_wine(data):
    assert leaders(quick(data / "tables/winequality-red.csv", "quality"), 1) == [{"alcohol"}]


def test_insurance(data):
    results = quick(data / "tables/insurance.csv", "charges")
    pair = interaction(results, "bmi", "smoker")
    steps = {side.level: round(side.step) for side in pair.sides}
    assert (pair.cut, steps) == (30, {"yes": 20195, "no": 866})
    assert "With bmi at 30 or more: +20,195 for smoker yes, and +866 for" in page_one(results)
    assert "Is smoker known before the outcome?" in page_one(results)


def test_bikeshare(data):
    results = quick(data / "tables/Bikeshare.csv", "bikers", drop=["casual", "registered"])
    hour = results.verdict.features[0]
    assert (hour.columns, hour.effect.start, hour.effect.end) == (["hr"], 4, 17)
    assert "workingday" in confirmed(results)
    assert "With hr at 8: 350 for workingday 1, and 76 for workingday 0" in page_one(results)


def test_default(data):
    results = quick(data / "tables/Default.csv", "default")
    first = results.verdict.features[0]
    shape = first.effect.shape
    at_2000 = (
        pd.Series(shape.effect, shape.at).reindex(sorted([*shape.at, 2000])).interpolate("index")
    )
    assert (first.columns, at_2000[2000] + shape.average) == (["balance"], approx(0.62, abs=0.05))
    assert first.effect.change > 10 * abs(evidence(results, "student").effect.change)
    assert "83% in the top tenth" in page_one(results) and "97%" not in page_one(results)


def test_traffic_deaths(data):
    results = quick(data / "tables/fatal_panel.csv", "frate", group="state")
    unemployment = evidence(results, "unemp")
    effect = unemployment.effect
    assert (unemployment.status, unemployment.scope) == ("confirmed", "within_and_dates")
    assert effect.low < -0.0765 * (effect.end - effect.start) < effect.high < 0
    assert "miles" not in confirmed(results)


def test_breast_cancer():
    results = report.analyze("breast_cancer", methods="full", resamples=0)
    assert {"worst radius", "mean area", "worst perimeter"} <= leaders(results, 1)[0]
    assert "worst texture" in confirmed(results)
    assert results.data.event == "malignant"


@pytest.mark.parametrize(
    ("file", "target", "least"), [("gasoline_nir.csv", "octane", 2), ("riboflavin.csv", "y", 3)]
)
def test_wide_tables(data, file, target, least):
    assert len(quick(data / "tables" / file, target).verdict.confirmed) >= least


@pytest.mark.parametrize("table", ["insurance.csv", "Bikeshare.csv", "winequality-red.csv"])
def test_the_recommended_model_is_as_good_as_untuned_boosting(data, table):
    _, recommended, ours = boosting.compare(table)
    assert max(recommended, ours) < 1.02
