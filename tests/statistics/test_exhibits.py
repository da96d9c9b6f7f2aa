"""The numbers in the methods' own tables and figures."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from sklearn import ensemble, feature_selection, linear_model
from sklearn.preprocessing import scale

from tests.statistics.support import in_unlike_units, on_folds, training_rows
from tests.tables import as_classes, exhibit, linear_table, quick


class Studied:
    def __init__(self):
        frame = in_unlike_units(linear_table(150, 5, noise=2))
        self.results = quick(
            frame, methods="full,rfe,select_from_model,ridge,lasso,elastic_net,lars"
        )
        train = training_rows(frame, self.results)
        self.y, features = train.y, train.drop(columns="y")
        self.x = pd.DataFrame(scale(features), features.index, features.columns)
        self.strength = self.fit(list(self.x)).params[1:].abs().sort_values(ascending=False)
        # Each fold has a baseline of its own, which tells the folds apart.
        self.folds = pd.factorize(on_folds(self.results).baseline)[0]

    def fit(self, names):
        return sm.OLS(self.y, sm.add_constant(self.x[names])).fit()

    def fold_error(self, model):
        """The RMSE over the folds, and its standard error from fold to fold."""
        losses = []
        for valid in (self.folds == fold for fold in range(5)):
            x = ((self.x - self.x[~valid].mean()) / self.x[~valid].std(ddof=0)).to_numpy()
            predicted = model.fit(x[~valid], self.y[~valid]).predict(x[valid])
            losses.append(np.mean((self.y[valid] - predicted) ** 2))
        return np.sqrt(np.mean(losses)), stats.sem(np.sqrt(losses))

    def assert_search(self, shown, model_at, every=1):
        line = next(iter(shown.panels.values()))[0]
        for at, error, band in list(zip(line.x, line.y, line.band, strict=True))[::every]:
            mean, spread = self.fold_error(model_at(at))
            # A search's fits stop sooner than the final one.
            assert (error, *band) == approx((mean, mean - spread, mean + spread), rel=1e-3)
        best = approx((line.x[np.argmin(line.y)], min(line.y)), rel=1e-5)
        assert (shown.facts["best"], shown.facts["best_error"]) == best
        assert (shown.facts["chosen"], shown.facts["error"]) == best


@pytest.fixture(scope="module")
def study():
    return Studied()


def test_importance_is_a_share_of_the_standardised_slopes_beside_the_plain_correlation(study):
    bars, strength = exhibit(study.results, "full", "importance"), study.strength
    correlation = study.x.corrwith(study.y).abs()[strength.index]
    assert bars.labels == list(strength.index)
    assert bars.series["importance"] == approx(list(strength / strength.sum()), rel=1e-5)
    assert bars.series["correlation"] == approx(list(correlation), rel=1e-5)
    assert bars.facts == {"leader": strength.idxmax(), "most_correlated": correlation.idxmax()}


def test_a_categorys_strength_is_the_standard_deviation_of_its_levels_effects():
    frame = linear_table(120, 2).assign(kind=list("pqrq") * 30)
    frame["y"] += frame.kind.map({"p": 0, "q": 2, "r": -1})
    results = quick(frame, holdout=0, methods="select_from_model")
    levels = pd.get_dummies(frame.kind, dtype=float)
    slopes = sm.OLS(frame.y, levels.join(frame[["x0", "x1"]])).fit().params
    bars = exhibit(results, "select_from_model", "threshold")
    strength = bars.series["strength"][bars.labels.index("kind")]
    assert strength == approx(np.std(frame.kind.map(slopes)), rel=1e-5)


def test_the_threshold_is_a_multiple_of_the_mean_standardised_slope(study):
    bars = exhibit(study.results, "select_from_model", "threshold")
    rule = study.results.methods["select_from_model"].settings["threshold"]
    threshold = float(rule.removesuffix("*mean")) * study.strength.mean()
    assert bars.series["strength"] == approx(list(study.strength), rel=1e-5)
    assert (bars.threshold, bars.chosen) == (approx(threshold), list(study.strength >= threshold))


def eliminating(size):
    return feature_selection.RFE(linear_model.LinearRegression(), n_features_to_select=int(size))


def test_elimination_gives_each_sizes_error_and_bic_and_each_features_last_slope(study):
    search, table = (exhibit(study.results, "rfe", key) for key in ("size_search", "elimination"))
    study.assert_search(search, eliminating, every=2)
    order = list(study.x.columns[eliminating(1).fit(study.x, study.y).ranking_.argsort()])
    fits = [study.fit(order[:size]) for size in range(1, 6)]
    bics = [fit.bic for fit in fits]
    assert search.panels["bic"][0].y == approx(bics, rel=1e-5)
    assert search.facts["best_bic"] == 1 + np.argmin(bics)
    assert (table.labels, table.columns["last_size"]) == (order, [1, 2, 3, 4, 5])
    assert table.columns["last_strength"] == approx([abs(fit.params.iloc[-1]) for fit in fits])


def elastic_net(l1, l2):
    return linear_model.ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-10)


@pytest.mark.parametrize("name", ["ridge", "lasso", "elastic_net"])
def test_a_path_gives_the_standardised_slopes_at_each_penalty(study, name):
    l2 = exhibit(study.results, "elastic_net", "penalty_grid").facts["l2"]
    models = {"ridge": linear_model.Ridge, "lasso": linear_model.Lasso}
    model_at = models.get(name, lambda l1: elastic_net(l1, l2))
    lines = exhibit(study.results, name, "coefficient_path").panels[""]
    path = [model_at(penalty).fit(study.x.to_numpy(), study.y).coef_ for penalty in lines[0].x[::3]]
    expected = pd.DataFrame(path, columns=study.x.columns)
    assert len(lines) == 5
    for line in lines:
        assert line.y[::3] == approx(list(expected[line.name]), abs=0.01), line.name


@pytest.mark.parametrize("name", ["ridge", "lasso"])
def test_the_penalty_with_the_lowest_error_on_the_folds_is_chosen(study, name):
    search = exhibit(study.results, name, "penalty_search")
    study.assert_search(search, getattr(linear_model, name.title()), every=5)
    assert study.results.methods[name].settings["alpha"] == search.facts["chosen"]


def test_the_elastic_nets_grid_gives_the_error_on_the_folds(study):
    grid = exhibit(study.results, "elastic_net", "penalty_grid")
    for row, column in [(0, 1), (1, 4), grid.chosen]:
        error, _ = study.fold_error(elastic_net(grid.columns[column], grid.rows[row]))
        assert grid.values[row][column] == approx(error, rel=1e-3)
    assert grid.facts["error"] == approx(np.min(grid.values), rel=1e-5)


def test_least_angle_regression_takes_scikit_learns_steps(study):
    x, y = study.x.to_numpy(), (study.y - study.y.mean()).to_numpy()
    _, order, path = linear_model.lars_path(x, y)
    table = exhibit(study.results, "lars", "entry_order")
    r2 = 1 - np.mean((y[:, None] - x @ path[:, 1:]) ** 2, axis=0) / y.var()
    assert (table.labels, table.columns["r2"]) == (
        list(study.x.columns[order]),
        approx(r2, rel=1e-5),
    )
    for panel, method in {"lars": "lar", "lasso": "lasso"}.items():
        path = linear_model.lars_path(x, y, method=method)[2]
        lines = exhibit(study.results, "lars", "lars_path").panels[panel]
        assert np.array([line.y for line in lines]) == approx(path[order], rel=1e-5)
        assert lines[0].x == approx(np.abs(path).sum(axis=0), rel=1e-5)


@pytest.mark.parametrize("classes", [False, True])
def test_the_forests_figures_are_near_scikit_learns(classes):
    # Other random trees give other numbers, so this finds a wrong unit and not a wrong digit.
    frame, fresh = (linear_table(500, 3, seed).eval("y = 10 * y") for seed in (1, 2))
    frame, fresh = (as_classes(frame), as_classes(fresh)) if classes else (frame, fresh)
    results = quick(frame, holdout=0, folds=3, methods="forest", forest={"trees": 60})
    kind = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
    forest = kind(60, max_features=1, min_samples_leaf=3, oob_score=True, random_state=0)
    forest.fit(frame.drop(columns="y").to_numpy(), frame.y)
    error = 1 - forest.oob_score_
    error = error if classes else np.sqrt(error * frame.y.var(ddof=0))
    assert exhibit(results, "forest", "out_of_bag").facts["forest"] == approx(error, rel=0.15)

    bars = exhibit(results, "forest", "forest_importance")
    assert (bars.labels, bars.chosen) == (["x0", "x1", "x2"], [True, True, False])
    assert bars.series["impurity"] == approx(list(forest.feature_importances_), abs=0.08)
    x = fresh.drop(columns="y").to_numpy()
    y = (fresh.y == "b") * 1.0 if classes else fresh.y
    shuffled = np.c_[np.roll(x[:, 0], 1), x[:, 1:]]
    rises = [
        np.mean((tree.predict(shuffled) - y) ** 2 - (tree.predict(x) - y) ** 2)
        for tree in forest.estimators_
    ]
    assert bars.series["permutation"][0] == approx(np.mean(rises), rel=0.25)
