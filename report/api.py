"""featreport from Python."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from report import jobs, pipeline, results
from report.config.load import keyword_overrides, load_config, load_source
from report.config.output import OutputOptions
from report.delivery.folder import check_folder, write_files
from report.errors import UserError
from report.tables import from_frame
from report.writers import Renderer, exports, file_names

Location = str | PathLike[str]


class Results(results.Results):
    """The contents of `results.json` as attributes, and the main ones as DataFrames."""

    @property
    def features(self) -> pd.DataFrame:
        """One row a feature: its verdict and effect, and which methods selected it."""
        return _frame(exports.features_rows(self)).set_index("feature")

    @property
    def scores(self) -> pd.DataFrame:
        """The baseline's and each method's scores on training rows, folds and test rows."""
        return _frame(exports.scores_rows(self)).set_index(["model", "part"])

    @property
    def coefficients(self) -> pd.DataFrame:
        """One row a term and one column a linear method (and class), in the data's own units."""
        methods = self.methods.items()
        plain = {name: m.coefficients for name, m in methods if m.coefficients}
        by_class = {(name, c): table for name, m in methods for c, table in m.by_class.items()}
        return pd.DataFrame(plain or by_class)

    def __repr__(self) -> str:
        return "\n".join(Renderer(OutputOptions()).summary(self))

    __str__ = __repr__

    def _repr_html_(self) -> str:
        # In a frame of its own, so that the report's styles leave the notebook's alone.
        page = escape(Renderer(OutputOptions()).html(self))
        size = "width:100%;height:40rem;border:0"
        return f'<iframe title="featreport" srcdoc="{page}" style="{size}"></iframe>'


def analyze(
    source: pd.DataFrame | Location,
    target: str | None = None,
    *,
    now: datetime | None = None,
    **options: Any,
) -> Results:
    """Studies a DataFrame, a data file, a config file or a bundled config.

    Options are config keys, such as `holdout=0.2` or `methods=["lasso"]`, or whole sections and
    methods, such as `rfe={"n_features": 5}`.
    """
    from report.fitting.workers import process_settings

    overrides = keyword_overrides({"target": target, **options})
    if not isinstance(source, pd.DataFrame | str | PathLike):
        raise UserError(f"analyze takes a pandas DataFrame or a path, not {type(source).__name__}.")
    # pandas swaps the warning filters too, so the reading is inside as well.
    with process_settings:
        if isinstance(source, pd.DataFrame):
            config = load_config(None, overrides)
            dataset = from_frame(source, config.read)
            found = pipeline.analyze(dataset, pipeline.with_columns_as_read(config, dataset))
        else:
            config = load_source(str(source), overrides)
            jobs.check(config)
            found = jobs.prepare(config, now or datetime.now(UTC))(None)
    return Results.model_construct(**dict(found))


def publish(results: results.Results, folder: Location, **options: Any) -> list[Path]:
    """Writes the report's files. Options are keys of `[output]`, such as `lang="ko"`."""
    config = load_config(None, {f"output.{key}": value for key, value in options.items()})
    check_folder(Path(folder), file_names(config.output, results.predictions is not None))
    with Renderer(config.output) as renderer, renderer.files(results) as files:
        written = write_files(Path(folder), files)
        if written.earlier:
            logging.getLogger("report").warning(written.news)
    return written.paths


def load(path: Location) -> Results:
    """Stored results, which hold neither the predictions nor the estimator."""
    return Results.read(Path(path))


def _frame(rows: list[Sequence[object]]) -> pd.DataFrame:
    return pd.DataFrame(rows[1:], columns=list(map(str, rows[0])))
