"""The recommended model as a scikit-learn estimator that takes the table's raw columns."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from report.config import Config
from report.dataset import Dataset
from report.errors import UserError
from report.fitting.workers import open_workers
from report.linear.arrays import Array
from report.methods import Method, Setting
from report.results.source import Source
from report.study.models import LinearModel, Selection
from report.study.sample import Sampler
from report.study.study import Study, build_study
from report.targets.classes import all_classes


class Recommended(BaseEstimator):  # type: ignore[misc]
    """Comes fitted on the study's training rows. `fit` refits the same method and settings.

    Without a method it is the baseline, as one constant: the mean, or the classes' shares.
    """

    def __init__(
        self,
        method: Method | None,
        setting: Setting,
        columns: list[str],
        target: str,
        task: str,
        standardize: bool,
        seed: int,
        read: Callable[[pd.DataFrame, list[str]], pd.DataFrame] | None = None,
    ) -> None:
        """`read` gives the named columns of new rows, typed as the study's table was."""
        self.method, self.setting, self.columns, self.target = method, setting, columns, target
        self.task, self.standardize, self.seed, self.read = task, standardize, seed, read

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        frame = self._read(X, self.columns).assign(**{self.target: self._read_target(y)})
        study = {"holdout": 0, "split": "shuffle", "standardize": self.standardize}
        data = {"target": self.target, "keep": self.columns, "task": self.task}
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
        self.target_ = study.target.without_rows()
        self.feature_names_in_ = np.array(self.columns, dtype=object)
        self.n_features_in_ = len(self.columns)
        if classes := study.target.labels:
            numbers = study.layout.kinds[study.target.name] == "number"
            self.classes_ = _as_given(classes, numbers)
        return self

    def _predict(self, X: Any) -> Array:
        encoder = self.encoder_
        used = self.model_.strength > 0 if isinstance(self.model_, LinearModel) else slice(None)
        rows = self._read(X, np.array(encoder.features, dtype=object)[used].tolist())
        # A feature that the model leaves out need not be given.
        blank = pd.Series(np.nan, rows.index)
        absent = {
            name: blank.astype("category") if name in encoder.levels else blank
            for name in encoder.features
            if name not in rows
        }
        return self.model_.predict(encoder.transform(pd.DataFrame(dict(rows) | absent)))

    def _read(self, X: Any, names: list[str]) -> pd.DataFrame:
        assert self.read
        return self.read(_as_frame(X, self.columns), names)

    def _read_target(self, y: Any) -> pd.Series:
        """A quantity as the table's was read. Classes keep the labels that they come with."""
        given = pd.Series(np.asarray(y).ravel())
        if isinstance(self, Classifier) and given.dtype.kind in "fiu":
            return given.astype(float)
        name = f"new {self.target}" if isinstance(self, Classifier) else self.target
        return self._read(given.to_frame(name), [name])[name]


class Regressor(RegressorMixin, Recommended):  # type: ignore[misc]
    def predict(self, X: pd.DataFrame) -> Array:
        return self.target_.decode(self._predict(X))


class Classifier(ClassifierMixin, Recommended):  # type: ignore[misc]
    def predict_proba(self, X: pd.DataFrame) -> Array:
        return all_classes(self._predict(X))

    def predict(self, X: pd.DataFrame) -> Array:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])


def as_estimator(
    study: Study, method: Method | None, setting: Setting, model: Selection
) -> Recommended:
    features = set(study.encoder.features)
    columns = [name for name in study.layout.kinds if name in features]
    target = study.target
    kind = Classifier if target.labels else Regressor
    estimator = kind(
        method, setting, columns, target.name, target.task, study.standardize, study.seed
    )
    return estimator.adopt(study, model)


def _as_frame(X: Any, columns: list[str]) -> pd.DataFrame:
    """Whatever has names keeps them. Only a bare array is taken by position."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame().T.infer_objects()
    if hasattr(X, "__arrow_c_stream__"):  # polars, Arrow and their like
        return pd.DataFrame(pa.table(X).to_pandas())
    frame = pd.DataFrame(X)
    if not isinstance(frame.columns, pd.RangeIndex):
        return frame
    if frame.shape[1] != len(columns):
        raise UserError(f"Without names, the model needs exactly the columns {columns}.")
    return frame.set_axis(columns, axis="columns").infer_objects()


def _as_given(classes: list[str], numbers: bool) -> Array:
    if numbers:
        values = np.array(classes, dtype=float)
        return values.astype(int) if (values % 1 == 0).all() else values
    if [name.lower() for name in classes] == ["false", "true"]:
        return np.array([False, True])
    return np.array(classes, dtype=object)
