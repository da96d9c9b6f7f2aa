"""The options that `run` and `market` share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

Several = Annotated[tuple[str, ...] | None, Parameter(consume_multiple=True, negative=())]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class OutputFlags:
    """Parameters
    ----------
    dir
        The folder for the report's files (default: output).
    lang
        The report's language.
    format
        html,pdf (the default), html, pdf or none.
    set
        Any config key, as KEY=VALUE: study.folds=10, rfe.n_features=5.
    """

    dir: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None
    lang: Literal["en", "ko"] | None = None
    format: str | None = None
    set: Several = None

    def overrides(self) -> dict[str, Any]:
        from report.config.load import keyword_overrides, parse_assignments

        flags = asdict(self)
        assignments = flags.pop("set") or ()
        return parse_assignments(assignments) | keyword_overrides(flags)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class StudyFlags(OutputFlags):
    """Parameters
    ----------
    target
        The column to explain.
    time
        The column that orders the rows (default: a date column, if there is one).
    group
        A column whose rows stay on one side of every split, such as a patient's id.
    drop
        Columns to leave out.
    keep
        Columns to use although they look like identifiers or give the target away.
    task
        regression or classification. By default, text and two-valued targets are classes.
    methods
        Such as lasso,forest (default: all).
    holdout
        The share of rows kept for the final test (default: 0.3).
    seed
        For the splits and the forest (default: 0).
    jobs
        Cores to use (default: all).
    encoding
        The file's text encoding, such as cp949.
    sheet
        A workbook's sheet, by name or number.
    """

    target: str | None = None
    time: str | None = None
    group: str | None = None
    drop: Several = None
    keep: Several = None
    task: str | None = None
    methods: str | None = None
    holdout: float | None = None
    seed: int | None = None
    jobs: int | None = None
    encoding: str | None = None
    sheet: str | None = None
