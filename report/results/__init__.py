"""Everything that a report says, as numbers and codes. This is the layout of `results.json`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from report.errors import UserError
from report.results.exhibits import Exhibit
from report.results.market import Forecast, Market
from report.results.migration import (
    completed_data,
    completed_diagnostics,
    completed_market,
    completed_methods,
)
from report.results.record import Facts, Number, Record
from report.results.source import Source
from report.results.verdict import Difference, Finding, Verdict

if TYPE_CHECKING:
    from pandas import DataFrame
else:
    DataFrame = Any

FORMAT = 1

Scores = dict[str, Number]
"""r2, rmse, mae, median_error and (on training rows) bic; or accuracy, auc, log_loss and bic."""


class Column(Record):
    name: str
    kind: Literal["number", "category", "date", "text"]
    used: bool
    """Whether it is a feature."""
    role: Literal[
        "feature", "target", "time", "group", "split",
        "dropped", "identifier", "leak", "constant", "empty", "text", "date",
    ]  # fmt: skip
    missing: int
    levels: int | None = None
    reference: str | None = None
    """The level of a category that its coefficients are measured against."""
    terms: dict[str, str] = {}
    """For a category: the name of each of its terms, and the level that the term stands for."""
    years: bool = False
    """Whether its numbers are calendar years."""


class Data(Record):
    source: Source
    rows: int
    rows_without_target: int = 0
    rows_without_time: int = 0
    target: str
    task: str
    """regression or classification."""
    error_metric: str = ""
    """The score by which models are compared."""
    plain_metric: str = ""
    """The score that page one gives."""
    classes: dict[str, int] = {}
    """Rows of each class. With two, coefficients speak of the second."""
    event: str | None = None
    """Of two classes, the one that effects speak of."""
    period: tuple[str, str] | None = None
    """The first and last date, in ISO form."""
    columns: list[Column]


class Split(Record):
    kind: Literal["random", "stratified", "grouped", "time", "column"]
    train_rows: int
    test_rows: int
    """With none, models are compared with the baseline on the folds."""
    folds: int
    forward: bool
    """Whether each fold is predicted from earlier rows only."""
    resamples: int
    search_rows: int | None = None
    """Set where logistic fits in folds and resamples saw at most this many rows."""


class Scored(Record):
    train: Scores = {}
    cv: Scores = {}
    test: Scores = {}


class Baseline(Scored):
    name: Literal["mean", "majority", "no_change"]


class MethodResult(Scored):
    status: Literal["ran", "skipped", "failed"]
    reason: str | None = None
    """A code when skipped; the exception's class when failed."""
    selected: list[str] = []
    """The strongest first."""
    intercept: float | None = None
    coefficients: dict[str, float] = {}
    """By term: a column, or `column=level`. Log odds for classes. Zeros are included."""
    by_class: dict[str, dict[str, float]] = {}
    """With three or more classes, each class's coefficients in place of `coefficients`."""
    intercepts: dict[str, float] = {}
    settings: Facts = {}
    tuned: list[str] = []
    """The settings that were chosen on the folds."""
    frequency: dict[str, float] = {}
    """The share of resamples that selected each feature; those never selected are left out."""
    stability: Number = None
    """Nogueira's index: 1 if every resample agrees, 0 at chance. None if all are always kept."""
    versus_baseline: Difference | None = None
    exhibits: list[Exhibit] = []


class Provenance(Record):
    settings: dict[str, Any]
    """The config keys that differ from the defaults, dotted, without paths or mail."""
    seed: int
    versions: dict[str, str]


class Results(Record):
    format: int = FORMAT
    data: Data
    split: Split
    baseline: Baseline
    methods: dict[str, MethodResult]
    verdict: Verdict
    diagnostics: list[Exhibit] = []
    """How the recommended model errs on unseen rows, as summaries."""
    findings: list[Finding]
    market: Market | None = None
    forecast: Forecast | None = None
    provenance: Provenance

    # These hold rows of the table, so they are never stored in results.json.
    predictions: Annotated[DataFrame | None, Field(exclude=True, repr=False)] = None
    """Unseen rows: row, time (if dated), part (cv or test), actual, baseline, each method."""
    estimator: Annotated[Any, Field(exclude=True, repr=False)] = None
    """The recommended model as a fitted scikit-learn estimator that takes the raw columns."""

    @property
    def failed(self) -> list[str]:
        return [name for name, method in self.methods.items() if method.status == "failed"]

    @property
    def failed_checks(self) -> list[str]:
        return [str(f.facts["check"]) for f in self.findings if f.code == "check_failed"]

    @property
    def complete(self) -> bool:
        return not self.failed and not self.failed_checks

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.from_json(path.read_bytes(), str(path))
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None

    @classmethod
    def from_json(cls, content: bytes, name: str = "results.json") -> Self:
        try:
            stored = json.loads(content)
            version = int(stored["format"])
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{name} is not a results.json written by featreport.") from None
        if version > FORMAT:
            raise UserError(
                f"{name} has format {version}, and this release reads up to {FORMAT}. "
                "Upgrade featreport."
            )
        try:
            results = cls.model_validate(stored)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise UserError(f"{name} is damaged at {key}. Run the analysis again.") from None
        completed = {
            "data": completed_data(results),
            "methods": completed_methods(results),
            "diagnostics": completed_diagnostics(results),
            "market": completed_market(results),
        }
        return results.model_copy(update=completed)
