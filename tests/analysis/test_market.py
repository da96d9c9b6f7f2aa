from datetime import datetime

import numpy as np
import pytest

from report import jobs
from report.config.load import bundled_configs, load_config
from report.market.interval import interval_factor
from tests.documents import html
from tests.market_support import (  # noqa: F401
    MORNING,
    cache_home,
    made_up_market,
    own_cache,
    sessions,
    walk,
    write_prices,
)

NOW = datetime.fromisoformat(MORNING)
QUICK = {"study.methods": "full,lasso", "study.resamples": 0, "study.jobs": 1}


def analyze(path=None, quick=QUICK, **market):
    config = load_config(path, quick | {f"market.{key}": value for key, value in market.items()})
    return jobs.prepare(config, NOW)(None)


@pytest.mark.parametrize("overnight", [0.0, 0.8])
def test_a_real_signal_is_forecast_and_its_overnight_share_measured(tmp_path, overnight):
    bars = made_up_market("2021-01-04", overnight=overnight)
    bars["SPY"].loc["2024-09-20":] = bars["SPY"].loc["2024-09-19"].to_numpy() * 1.02
    results = analyze(target="AAA.KS", tickers="SPY", prices=write_prices(tmp_path, bars))
    forecast = results.forecast
    assert forecast.base == bars["AAA.KS"]["Close"]["2024-09-20"]
    assert forecast.value / forecast.base == pytest.approx(1.02, abs=0.004)
    assert forecast.high / forecast.value == pytest.approx(1.01645, abs=0.005)
    assert results.market.gap.share == pytest.approx(overnight, abs=0.08)
    assert "overnight gap" in html(results)


def test_a_direction_is_a_probability(tmp_path):
    bars = made_up_market("2021-01-04")
    bars["SPY"].loc["2024-09-20":] = bars["SPY"].loc["2024-09-19"].to_numpy() * 0.98
    prices = write_prices(tmp_path, bars)
    results = analyze(target="AAA.KS", tickers="SPY", prices=prices, predict="direction")
    assert results.forecast.probability_up < 0.15
    assert "chance of closing higher" in html(results)


def test_without_skill_the_forecast_is_no_change(tmp_path):
    prices = write_prices(tmp_path, made_up_market())
    results = analyze(target="BBB.KS", tickers="SPY", prices=prices)
    assert (results.forecast.value, results.market.gap) == (results.forecast.base, None)
    assert "no model clearly beats" in html(results)


def test_the_interval_follows_volatility(tmp_path):
    days = sessions("AAA.KS", end="2024-09-20")
    widths = []
    for recent in (0.01, 0.04):
        scale = np.where(days > "2024-07-15", recent, 0.01)
        bars = {"AAA.KS": walk(days, 0, scale * np.random.default_rng(0).normal(size=len(days)))}
        forecast = analyze(target="AAA.KS", prices=write_prices(tmp_path, bars)).forecast
        widths.append(np.log(forecast.high / forecast.low))
    assert 3 < widths[1] / widths[0] < 5


def test_the_interval_covers_nine_in_ten_with_heavy_tails():
    random = np.random.default_rng(0)
    volatility = random.uniform(0.5, 3, (4000, 100))
    moves = volatility * random.standard_t(4, volatility.shape)
    inside = [
        abs(np.log1p(move[0] / 100)) <= np.log(interval_factor(move[1:], 0, scale[1:], scale[0]))
        for move, scale in zip(moves, volatility, strict=True)
    ]
    assert np.mean(inside) == pytest.approx(0.9, abs=0.015)


@pytest.mark.parametrize(("when", "confirmed"), [("before-open", True), ("after-close", False)])
def test_spy_tells_about_samsung_only_before_the_open(data, when, confirmed):
    decade = {"start": "2015-01-01", "end": "2024-09-20", "prices": data / "prices"}
    results = analyze(target="005930.KS", tickers="^KS11,SPY", when=when, **decade)
    names = [name for group in results.verdict.confirmed for name in group]
    assert any(name.startswith("SPY") for name in names) == confirmed
    assert results.verdict.beats_baseline == confirmed


def test_the_posts_study_is_reproduced_and_loses_to_no_change(data):
    results = analyze(bundled_configs()["samsung_as_posted"], {}, prices=data / "prices")
    errors = {name: method.test["rmse"] for name, method in results.methods.items()}
    expected = {"full": 1267.691, "rfe": 1293.202, "select_from_model": 1369.618}
    assert errors == pytest.approx(expected, abs=0.001)
    assert set(results.methods["rfe"].selected) == {
        "WonDol_o",
        "WonDol_c",
        "sam_o",
        "sam_h",
        "sam_l",
    }
    assert results.baseline.test["rmse"] == pytest.approx(1217.140, abs=0.001)
    assert (results.verdict.beats_baseline, results.forecast.value) == (False, 63000)


def test_the_same_question_asked_properly_finds_no_skill(data):
    results = analyze(bundled_configs()["samsung"], prices=data / "prices")
    assert (results.verdict.beats_baseline, results.verdict.confirmed) == (False, [])


@pytest.mark.slow
@pytest.mark.parametrize("horizon", [1, 5])
def test_random_walks_seldom_show_skill(tmp_path, horizon):
    tickers, skill, confirmed = ["AAA.KS", "^KS11", "SPY"], [], []
    for seed in range(200):
        bars = {one: walk(sessions(one, "2023-01-02"), [seed, n]) for n, one in enumerate(tickers)}
        prices = write_prices(tmp_path, bars)
        verdict = analyze(target="AAA.KS", tickers=tickers, prices=prices, horizon=horizon).verdict
        skill.append(verdict.beats_baseline)
        confirmed.append(bool(verdict.confirmed))
    assert np.mean(skill) <= 0.05
    assert np.mean(confirmed) <= 0.10
