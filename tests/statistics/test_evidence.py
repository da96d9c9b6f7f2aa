"""The verdict's p, q and share.

With these seeds no curve or product is taken in as a control by chance, so each feature is tested
beside the other features' lines alone.
"""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.statistics.support import (
    design,
    echoing,
    in_unlike_units,
    inflation_by_cluster,
    shops,
    with_drawn_classes,
)
from tests.tables import confirmed, dated, evidence, linear_table, quick

LINE, OTHER_SHAPE = 0.7, 0.1
"""Their shares of the error rate."""
MEASURE, WALD = 0, 1


def exactly(p):
    return approx(p, rel=1e-6, abs=0)


def weak_table(rows, spread, seed=3):
    """x2 has a modest effect, and noise whose size follows it."""
    frame = linear_table(rows, 4, seed, noise=0)
    noise = np.random.default_rng(seed + 100).normal(size=rows) * spread(frame.x2)
    return frame.assign(y=frame.y + 4 / np.sqrt(rows) * frame.x2 + noise / noise.std())


def quiet_at_the_ends(x):
    return np.exp(-(x**2))


def loud_at_the_ends(x):
    return 0.3 + x.abs()


class Added:
    """What some columns add to a least-squares fit on the others."""

    def __init__(self, y, x, names):
        others = x.drop(columns=names)
        self.without, self.fit = sm.OLS(y, others).fit(), sm.OLS(y, x).fit()
        self.f_test = self.fit.compare_f_test(self.without)[1]
        gained = self.without.ssr - self.fit.ssr
        self.share = (gained - len(names) * self.fit.scale) / self.fit.centered_tss
        # What the others leave of the columns, along its principal axes.
        span = np.linalg.qr(x[names] - x[names].mean())[0]
        left = span - others.to_numpy() @ np.linalg.lstsq(others, span)[0]
        self.own = np.linalg.svd(left, full_matrices=False)[0]
        self.sums = self.own.T @ y.to_numpy()
        self.errors = self.fit.resid / np.sqrt(1 - np.sum(self.own**2, axis=1))
        self.inflation = len(y) / self.without.df_resid

    def covariance(self, residuals, gather):
        """`gather` sums the rows that depend on each other."""
        pieces = np.array([gather(column * residuals) for column in self.own.T])
        return pieces @ pieces.T * self.inflation

    def robust(self, gather=np.asarray, overlap=1):
        """Shah and Peters' p, and its Wald form's with Satterthwaite's degrees of freedom."""
        measure, wald = (
            self.sums @ np.linalg.solve(self.covariance(residuals, gather), self.sums)
            for residuals in (self.without.resid, self.errors)
        )
        weights, count = [gather(column**2) for column in self.own.T], len(self.sums)
        pieces = min(w.sum() ** 2 / np.sum(w**2) for w in weights) / overlap
        hotelling = wald * (pieces - count) / (pieces * count)
        return stats.chi2.sf(measure, count), stats.f.sf(hotelling, count, pieces - count)

    def share_interval(self, gather=np.asarray):
        """Symmetric about the share's square root, which is a semi-partial correlation."""
        along = self.sums / np.linalg.norm(self.sums)
        robust = along @ self.covariance(self.errors, gather) @ along
        error = np.sqrt(max(robust, self.fit.scale) / self.fit.centered_tss)
        return (np.sqrt(self.share) + np.array([-1.96, 1.96]) * error).clip(0, 1) ** 2


def test_p_is_the_f_tests_where_that_is_the_most_cautious():
    frame = in_unlike_units(weak_table(150, quiet_at_the_ends))
    added = Added(frame.y, design(frame), ["x2"])
    assert added.f_test > added.robust()[WALD]
    assert evidence(quick(frame), "x2").p == exactly(added.f_test / LINE)


@pytest.mark.parametrize(
    ("rows", "slope", "form"),
    [(200, 0, MEASURE), (199, 0, WALD), (40, 1.5, WALD)],
)
def test_under_unequal_variance_the_rows_decide_between_the_measure_and_wald(rows, slope, form):
    frame = weak_table(rows, loud_at_the_ends, seed=1).eval(f"y = y + {slope} * x2")
    added = Added(frame.y, design(frame), ["x2"])
    assert added.f_test < added.robust()[form]
    assert evidence(quick(frame), "x2").p == exactly(added.robust()[form] / LINE)


@pytest.mark.parametrize("spread", [quiet_at_the_ends, loud_at_the_ends])
def test_the_share_is_the_variance_that_only_this_feature_explains_less_chance(spread):
    frame = in_unlike_units(weak_table(150, spread))
    results = quick(frame)
    for name in ("x0", "x1", "x2"):
        added, entry = Added(frame.y, design(frame), [name]), evidence(results, name)
        assert entry.share == approx(added.share), name
        assert entry.share_interval == approx(added.share_interval()), name


def test_a_feature_is_judged_within_groups_if_it_moves_there_and_else_by_the_group():
    frame = shops(np.random.default_rng(0))
    results, shop = quick(frame, group="shop"), pd.factorize(frame.shop)[0]
    moving, fixed = evidence(results, "x0"), evidence(results, "size")
    assert (moving.scope, fixed.scope, results.verdict.clusters.count) == ("within", "rows", 40)

    def by_shop(values):
        return np.bincount(shop, values)

    within = Added(frame.y, design(frame, "size", "rent"), ["x0"])
    tests = within.f_test, within.robust()[MEASURE], within.robust(by_shop)[WALD]
    assert (moving.p, moving.share) == (exactly(max(tests) / LINE), approx(within.share))

    pooled = Added(frame.y, design(frame, "shop"), ["size"])
    pooled.inflation = inflation_by_cluster(design(frame, "shop", "size"), shop)
    assert fixed.p == exactly(pooled.robust(by_shop)[WALD] / LINE)
    assert fixed.share_interval == approx(pooled.share_interval(by_shop))
    assert evidence(quick(frame, drop="shop"), "size").p == exactly(fixed.p)


@pytest.mark.parametrize("slope", [0.4, 1])
def test_dated_rows_get_newey_and_wests_form(slope):
    # An echo of the row before last is dependence that lags of one row would not take out.
    rng = np.random.default_rng(0)
    frame = linear_table(216, 2).assign(x0=echoing(rng, 216, -0.7, lag=2))
    frame["y"] = slope * frame.x0 + echoing(rng, 216, -0.7, lag=2)
    results, added = quick(dated(frame)), Added(frame.y, design(frame), ["x0"])

    def by_window(values):
        return np.convolve(values, np.ones(6)) / np.sqrt(6)  # the cube root of the rows

    p, entry = added.robust(by_window, overlap=6 / 1.5)[WALD], evidence(results, "x0")
    assert p > added.f_test and not results.verdict.lagged
    assert entry.p == exactly(max(p, added.robust()[MEASURE]) / LINE)
    assert entry.share_interval == approx(added.share_interval(by_window))


def test_a_category_is_tested_with_all_its_levels_at_once():
    kind = pd.Series(np.resize(list("ppppppqr"), 160))
    frame = weak_table(160, lambda _: np.where(kind == "p", 1, 0.1)).assign(kind=kind)
    frame["y"] += kind.map({"p": 0, "q": 0.6, "r": -0.5})
    added = Added(frame.y, design(frame), ["kind=q", "kind=r"])
    entry = evidence(quick(frame), "kind")
    assert (entry.p, entry.share) == (exactly(added.f_test / LINE), approx(added.share))


def test_a_category_with_noisy_rare_levels_gets_the_robust_form():
    kind = pd.Series(np.resize(list("ppppppqr"), 96))
    frame = weak_table(96, lambda _: np.where(kind == "p", 1, 3)).assign(kind=kind)
    frame["y"] += kind.map({"p": 0, "q": 3, "r": -2})
    added = Added(frame.y, design(frame), ["kind=q", "kind=r"])
    entry = evidence(quick(frame), "kind")
    assert added.f_test < added.robust()[WALD]
    assert entry.p == exactly(added.robust()[WALD] / LINE)
    assert entry.share_interval == approx(added.share_interval())


def test_a_parabola_has_a_tenth_of_the_error_rate():
    frame = weak_table(150, quiet_at_the_ends).eval("y = y - 0.2 * x2 + 0.3 * x2 ** 2")
    added = Added(frame.y, design(frame).eval("square = x2 ** 2"), ["x2", "square"])
    entry = evidence(quick(frame), "x2")
    assert (entry.reason, entry.p) == ("curved", exactly(added.f_test / OTHER_SHAPE))


def test_a_product_has_a_tenth_of_the_error_rate_shared_among_the_partners():
    frame = weak_table(150, quiet_at_the_ends).eval("y = y - 0.3 * x2 + 0.35 * x2 * x3")
    added = Added(frame.y, design(frame).eval("product = x2 * x3"), ["product"])
    entry = evidence(quick(frame), "x2")
    assert (entry.reason, entry.others) == ("interaction", ["x3"])
    assert (entry.p, entry.share) == (exactly(3 * added.f_test / OTHER_SHAPE), approx(added.share))


def logistic_test(is_class, x, name):
    """The likelihood ratio's statistic, and the share by Rao's."""
    others, family = x.drop(columns=name), sm.families.Binomial()
    fit, full = (sm.GLM(is_class.astype(float), terms, family).fit() for terms in (others, x))
    rao = fit.score_test(exog_extra=x[[name]].to_numpy()).statistic.item()
    share = (rao - 1) * np.mean(fit.mu * (1 - fit.mu)) / (len(x) * is_class.var(ddof=0))
    crowding = 1 + others.shape[1] / (4 * np.sum(fit.mu * (1 - fit.mu)))
    return (fit.deviance - full.deviance) / crowding, share


def statistic_behind(p):
    """The product's fit has a light ridge, which moves a small p far more than its statistic."""
    return approx(stats.chi2.isf(p, 1), rel=0.005)


def test_two_classes_get_the_likelihood_ratio_test():
    frame = linear_table(600, 4, seed=2)
    frame = with_drawn_classes(frame, 0.8 * frame.x0 - 0.5 * frame.x1 + 0.4 * frame.x2 - 1)
    results = quick(frame)
    for name in ("x0", "x1", "x2"):
        ratio, share = logistic_test(frame.y == "yes", design(frame), name)
        assert ratio == statistic_behind(evidence(results, name).p * LINE), name
        assert evidence(results, name).share == approx(share, rel=0.005), name


def test_each_of_three_classes_is_tested_against_the_rest_with_its_share_of_the_error_rate():
    frame = linear_table(600, 3)
    frame = with_drawn_classes(frame, 0.6 * frame.x0 - 1)
    frame["y"] = frame.y.mask(frame.y == "no", np.resize(["left", "right"], 600))
    ratio, _ = logistic_test(frame.y == "yes", design(frame), "x0")
    entry = evidence(quick(frame), "x0")
    assert ratio == statistic_behind(entry.p * LINE * np.mean(frame.y == "yes"))
    assert entry.effect.outcome == "yes"


@pytest.mark.parametrize("fdr", [0.01, 0.05])
def test_q_and_the_status_follow_benjamini_and_hochberg(fdr):
    frame = linear_table(300, 14)
    frame["y"] += frame.loc[:, "x2":"x11"] @ np.linspace(0.05, 0.25, 10)
    results = quick(frame, fdr=fdr)
    entries = results.verdict.features
    accepted, q, *_ = multipletests([entry.p for entry in entries], fdr, "fdr_bh")
    assert [entry.q for entry in entries] == exactly(q.tolist())
    assert confirmed(results) == {e.columns[0] for e in np.array(entries)[accepted]}
    assert [entry.reason == "suggestive" for entry in entries] == list(~accepted & (q <= 0.25))
    assert np.histogram(q, [0, 0.01, 0.05, 0.25, 1])[0].all()


def test_a_family_is_tested_as_a_whole_with_its_members_part_of_the_error_rate():
    frame = linear_table(150, 8, noise=0).eval("a = x6 + x2 / 3.5\nb = x6 + x3 / 3.5")
    noise = np.random.default_rng(1).normal(size=150)
    frame = frame.assign(y=frame.y + 0.2 * (frame.a + frame.b) + noise)
    frame = frame.drop(columns=["x2", "x3", "x6"])
    entry, x = evidence(quick(frame), "a"), design(frame)
    assert (entry.reason, sorted(entry.columns)) == ("family", ["a", "b"])
    shared = x.assign(both=x.a / x.a.std() + x.b / x.b.std()).drop(columns=["a", "b"])
    added = Added(frame.y, shared, ["both"])
    assert entry.p == exactly(max(added.f_test, added.robust()[WALD]) / LINE)
    # Two of seven features, beside two discoveries, with half of the rate.
    assert entry.q == exactly(entry.p / (0.5 * 3 * 2 / 7))
