"""The recommended model as a scikit-learn estimator that takes the table's raw columns."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from report.analysis.scoring import all_classes
from report.analysis.workers import open_workers
from report.config import Config
from report.dataset import Dataset
from report.errors import UserError
from report.linear.solvers import Array
from report.methods import Method, Setting
from report.results.source import Source
from report.study.models import LinearModel, Selection
from report.study.sample import Sampler
from report.study.study import Study, build_study


class Recommended(BaseEstimator):  # type: ignore[misc]
    """Comes fitted on the study's training rows. `fit` refits the same method and settings.

    Without a method it is the baseline, as one constant: the mean, or the classes' shares.
    """

    def __init__(
        self,
        method: Method | None,
        setting: Setting,
        kinds: dict[str, str],
        standardize: bool,
        seed: int,
        read_numbers: Callable[[pd.Series], pd.Series] = pd.to_numeric,
    ) -> None:
        self.method, self.setting, self.kinds = method, setting, kinds
        self.standardize, self.seed, self.read_numbers = standardize, seed, read_numbers

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        target = "\0target"
        frame = self._typed(X, list(self.kinds), {})
        labels = pd.Series(np.asarray(y))
        frame[target] = labels.astype(float) if labels.dtype.kind in "fiu" else _levels(labels, [])
        task = "classification" if isinstance(self, Classifier) else "regression"
        study = {"holdout": 0, "split": "shuffle", "standardize": self.standardize}
        data = {"target": target, "keep": list(self.kinds), "task": task}
        config = Config.model_validate({"data": data, "study": {**study, "seed": self.seed}})
        with open_workers(1):
            fresh = build_study(Dataset(frame, Source(name="", sha256="")), config)
            sample = Sampler(fresh).sample(fresh.plan.train, "final")
            nothing = np.zeros(len(sample.features), dtype=bool)
            model = (
                self.method.select(sample, [self.setting])[0]
                if self.method
                else sample.fit(nothing)
            )
        return self.adopt(fresh, model)

    def adopt(self, study: Study, model: Selection) -> Self:
        self.model_, self.encoder_ = model, study.encoder
        self.center_, self.scale_ = study.y_center, study.y_scale
        self.feature_names_in_ = np.array(list(self.kinds), dtype=object)
        self.n_features_in_ = len(self.kinds)
        if classes := study.layout.classes:
            numbers = study.layout.kinds[study.layout.target] == "number"
            self.classes_ = _as_given(classes, numbers)
        return self

    def _predict(self, X: pd.DataFrame) -> Array:
        encoder = self.encoder_
        used = self.model_.strength > 0 if isinstance(self.model_, LinearModel) else slice(None)
        needed = np.array(encoder.features, dtype=object)[used].tolist()
        return self.model_.predict(encoder.transform(self._typed(X, needed, encoder.levels)))

    def _typed(
        self, X: pd.DataFrame, needed: list[str], known: dict[str, list[str]]
    ) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=list(self.kinds))
        X = X.rename(columns=lambda name: str(name).strip()).reset_index(drop=True)
        if absent := [name for name in needed if name not in X.columns]:
            raise UserError(f"The model needs the column {absent[0]!r}.")
        X = X[needed].reindex(columns=list(self.kinds))
        columns = {}
        for name, kind in self.kinds.items():
            if kind == "category":
                columns[name] = _levels(X[name], known.get(name, []))
            else:
                numbers = X[name] if X[name].dtype.kind in "fiub" else self.read_numbers(X[name])
                columns[name] = numbers.astype(float).replace([np.inf, -np.inf], np.nan)
        return pd.DataFrame(columns)


class Regressor(RegressorMixin, Recommended):  # type: ignore[misc]
    def predict(self, X: pd.DataFrame) -> Array:
        return np.asarray(self._predict(X)[:, 0] * self.scale_ + self.center_)


class Classifier(ClassifierMixin, Recommended):  # type: ignore[misc]
    def predict_proba(self, X: pd.DataFrame) -> Array:
        return all_classes(self._predict(X))

    def predict(self, X: pd.DataFrame) -> Array:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])


def hand_over(
    study: Study, method: Method | None, setting: Setting, model: Selection
) -> Recommended:
    features = set(study.encoder.features)
    kinds = {
        name: "category" if name in study.encoder.levels else "number"
        for name in study.layout.kinds
        if name in features
    }
    kind = Classifier if study.layout.classes else Regressor
    return kind(method, setting, kinds, study.standardize, study.seed).adopt(study, model)


def _as_given(classes: list[str], numbers: bool) -> Array:
    if numbers:
        values = np.array(classes, dtype=float)
        return values.astype(int) if (values % 1 == 0).all() else values
    if [name.lower() for name in classes] == ["false", "true"]:
        return np.array([False, True])
    return np.array(classes, dtype=object)


def _levels(column: pd.Series, known: list[str]) -> pd.Series:
    """Undoes what `pandas.read_csv` does to levels: 005930 to 5930, and NA or None to a gap."""
    spelt = {level.lstrip("0").lower(): level for level in known} | {k: k for k in known}
    gap = next((level for level in known if level in ("NA", "None", "N/A", "null")), None)

    def level(value: object) -> str:
        text = f"{value:.15g}" if isinstance(value, float) else str(value).strip()
        return spelt.get(text, spelt.get(text.lstrip("0").lower(), text))

    levels = column.astype(object).map(level, na_action="ignore")
    return (levels if gap is None else levels.where(column.notna(), gap)).astype("category")
