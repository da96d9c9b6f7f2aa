"""The verdict on targets that are no sum of curves, on dependent rows, and on crowded features."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks import plasmodes
from tests.documents import page_text
from tests.statistics.support import shops
from tests.tables import confirmed, evidence, linear_table, quick

SIGNALS = {
    "rule": lambda a, b, c: np.where(a > 0.2, 1 + 2 * (b > -0.3), c > 0.4),
    "product": lambda a, b, c: a * b * c / 2 + a + b + c,
    "ratio": lambda a, b, c: (a + 5) / (b + 5) * 5 + c,
    "amount": lambda a, b, c: np.exp(0.4 * (a + b - c)),
}


@pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)
def test_a_noisy_copy_of_the_signal_is_not_confirmed_and_effects_are_the_true_averages(signal):
    frame = linear_table(3000, 5).drop(columns="y").clip(-3, 3)

    def mean(table):
        return signal(table.x0, table.x1, table.x2)

    spread = mean(frame).std()
    noises = frame.pop("x3") * spread, frame.pop("x4") * spread / 3
    results = quick(frame.assign(stand_in=mean(frame) + noises[0], y=mean(frame) + noises[1]))
    assert confirmed(results) == {"x0", "x1", "x2"}
    for name in frame:
        effect = evidence(results, name).effect
        start, end = (frame.assign(**{name: at}) for at in (effect.start, effect.end))
        assert effect.change == approx(np.mean(mean(end) - mean(start)), abs=spread / 12), name


def test_an_exact_ratio_confirms_its_two_columns_alone():
    x = linear_table(2000, 6).drop(columns="y")
    sizes = np.exp(x.add(x.pop("x5"), axis=0) / 3).drop(columns="x5", errors="ignore")
    assert confirmed(quick(sizes.assign(y=sizes.x0 / sizes.x1))) == {"x0", "x1"}


def test_each_hour_of_the_day_has_an_estimate_of_its_own():
    frame = linear_table(2400, 2).assign(hour=np.arange(2400.0) * 7 % 24)
    rush = frame.hour.map({8: 6, 17: 9, 4: -3}).fillna(0)
    effect = evidence(quick(frame.assign(y=frame.y + rush)), "hour").effect
    assert (effect.start, effect.end, effect.change) == (4, 17, approx(12, abs=0.5))
    assert effect.shape.at == list(range(24))


def test_a_level_that_another_column_determines_is_no_end_of_an_effect():
    rng = np.random.default_rng(0)
    frame = linear_table(1200, 2).assign(plan=rng.choice(["none", "basic", "fast", "top"], 1200))
    frame["backup"] = np.where(frame.plan == "none", "no plan", rng.choice(["no", "yes"], 1200))
    frame["y"] += (frame.backup == "yes") + frame.plan.map({"none": -5, "top": 2}).fillna(0)
    effect = evidence(quick(frame), "backup").effect
    assert (effect.start, effect.end, effect.change) == ("no", "yes", approx(1, abs=0.2))


def test_a_long_tail_is_not_cut_off():
    frame = linear_table(4000, 2).assign(flag=np.arange(4000.0) * 7 % 10 // 9)
    frame["y"] = np.exp(1.5 * frame.x0 + 1.5 * frame.flag)
    frame = frame.drop(columns="x0")
    by_flag = frame.groupby("flag").y.mean()
    assert evidence(quick(frame), "flag").effect.change == approx(by_flag[1] - by_flag[0], rel=0.02)


def test_shops_without_a_name_confirm_no_column_that_only_describes_them():
    tables = (shops(np.random.default_rng(seed), 40, 15).drop(columns="shop") for seed in range(20))
    found = [confirmed(quick(frame)) for frame in tables]
    assert sum("rent" in names for names in found) <= 2
    assert sum({"x0", "size"} <= names for names in found) >= 18


@pytest.mark.parametrize(("lang", "words"), [("en", "40 sets by shop"), ("ko", "40개 집단")])
def test_page_one_says_how_groups_were_judged(lang, words):
    results = quick(shops(np.random.default_rng(0)), group="shop")
    assert words in page_text(results, lang=lang, sections=())


def grouped(rng, count=60, size=12):
    shop = np.repeat(np.arange(count), size)
    frame = pd.DataFrame(rng.normal(size=(len(shop), 2)), columns=["x", "noise"]).assign(shop=shop)
    return frame.assign(level=rng.normal(size=count)[shop], flag=shop % 2 * 1.0)


@pytest.mark.parametrize(
    ("recipe", "true"),
    [
        ("x = x * (1 + flag)\ny = x ** 2 + noise", {"x"}),
        ("y = x * (2 * flag - 1) + noise", {"x", "flag"}),
        ("x = level + x / 9\ny = level + noise\nlevel = shop * 7 % 11", {"x"}),
        ("x = x + 2 * sin(shop)\ny = 3 * sin(shop) + noise", set()),
    ],
    ids=[
        "a group's flag sets only a spread",
        "or a slope",
        "x hardly moves",
        "a group's own level",
    ],
)
def test_features_of_rows_and_of_groups_do_not_hide_or_imitate_each_other(recipe, true):
    frame = grouped(np.random.default_rng(1)).eval(recipe).drop(columns="noise")
    assert confirmed(quick(frame, group="shop")) == true


def test_a_few_blanks_do_not_make_a_groups_feature_move():
    frame = grouped(np.random.default_rng(1)).eval("y = 2 * level + noise").drop(columns="noise")
    frame.loc[::150, "level"] = np.nan
    entry = evidence(quick(frame, group="shop"), "level")
    assert (entry.status, entry.scope) == ("confirmed", "rows")


def test_the_hour_and_its_tariff_are_no_clusters():
    rng = np.random.default_rng(0)
    frame = linear_table(1500, 2).assign(hour=rng.integers(24, size=1500))
    frame = frame.assign(
        tariff=rng.random(24)[frame.hour], y=frame.y + 4 * frame.hour.isin([8, 17])
    )
    results = quick(frame)
    assert results.verdict.clusters is None and "hour" in confirmed(results)
    # With the tariff held fixed, no two hours can be compared.
    assert evidence(results, "hour").effect is None
    assert "Its size cannot be told" in page_text(results, sections=())


def test_a_wide_table_confirms_a_family_where_no_member_can_be():
    found = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(60, 300))
        x[:, :6] += 2.7 * rng.normal(size=(60, 1))
        y = x[:, :6].mean(axis=1) + 2.5 * rng.normal(size=60)
        found.append(
            quick(pd.DataFrame(np.c_[x, y], columns=[*range(300), "y"])).verdict.features[0]
        )
    assert all(e.status == "confirmed" and {*e.columns} <= set("012345") for e in found)
    assert all(entry.stated_effect.direction == "up" for entry in found)
    assert sum(entry.reason == "family" for entry in found) >= 3


def test_traffic_deaths_are_judged_within_states_and_years(data):
    results = quick(data / "tables/fatal_panel.csv", "frate", group="state")
    unemployment = evidence(results, "unemp")
    assert (unemployment.status, unemployment.scope) == ("confirmed", "within_and_dates")
    effect = unemployment.effect
    assert effect.low < -0.0765 * (effect.end - effect.start) < effect.high < 0
    assert "miles" not in confirmed(results)


def test_breast_cancer_confirms_size_and_texture_as_families():
    from sklearn.datasets import load_breast_cancer

    results = quick(load_breast_cancer(as_frame=True).frame, "target")
    for name in ("worst radius", "worst texture"):
        assert evidence(results, name).reason == "family"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::pandas.errors.PerformanceWarning")
@pytest.mark.parametrize(
    ("cell", "runs", "power"),
    [
        *[(f"wine/{name}", 15, 0.85) for name in ("rules", "threeway", "money", "ratio", "weak")],
        *[(name, 15, 0.85) for name in ("clusters_unnamed", "clusters_id", "copies_remeasured")],
        ("california:4000/rules", 6, 0.85),
        ("ames/counts", 4, 0.85),
        ("ames/money", 3, 0.85),
        ("cancer/sharp", 15, 0.75),
        ("gasoline/precise", 10, 0.4),
    ],
)
def test_calibration_on_real_features(data, cell, runs, power):
    """A few runs of `make calibrate`, with limits that allow for their noise."""
    found = plasmodes.measure(cell, runs)
    assert found["false"] <= 0.12
    assert found["power"] >= power
    assert found["covered"] >= 0.75
