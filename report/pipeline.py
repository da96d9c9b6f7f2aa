"""The way from a config to results: the source, then the analysis.

Each step loads its libraries only when it runs, so that a mistake is reported at once.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from report.config import Config
from report.errors import UserError

if TYPE_CHECKING:
    from report.analysis.assess import Assessment
    from report.dataset import Dataset
    from report.fitting.workers import Progress
    from report.results import Results


def check(config: Config) -> None:
    """The methods' names and options, before any data is read."""
    from report.methods import configured_methods

    configured_methods(config)


def load_dataset(config: Config) -> "Dataset":
    from report.tables import from_frame, read_table

    data = config.data
    if data.path:
        return read_table(data.path, config.read)
    from report.tables.samples import load_sample

    dataset = from_frame(load_sample(str(data.sample)), config.read)
    return replace(dataset, source=dataset.source.model_copy(update={"name": data.sample}))


def analyze(dataset: "Dataset", config: Config, progress: "Progress | None" = None) -> "Results":
    """`config` must name the columns as the dataset has them: see `with_columns_as_read`."""
    from report.results.implied import with_implied_findings

    return with_implied_findings(assess(dataset, config, progress).results)


def assess(dataset: "Dataset", config: Config, progress: "Progress | None") -> "Assessment":
    from report.analysis import assess
    from report.methods import configured_methods
    from report.tables import RowReader

    assessment = assess.assess(dataset, config, configured_methods(config), progress)
    data = assessment.results.data
    names = [*(column.name for column in data.columns if column.used), data.target]
    assessment.results.estimator.set_params(read=RowReader.like(dataset, config.read, names))
    return assessment


def with_columns_as_read(config: Config, dataset: "Dataset") -> Config:
    from report.tables import find_column

    columns, data = list(dataset.frame.columns), config.data
    if data.target is None:
        shown = ", ".join(map(repr, columns[:12])) + (", …" if len(columns) > 12 else "")
        raise UserError(f"Name the column to explain with --target. The columns are {shown}.")

    def one(name: str | None) -> str | None:
        return None if name is None else find_column(name, columns)

    def several(names: tuple[str, ...]) -> tuple[str, ...]:
        # "a,b" is two columns, unless one column has that very name.
        parts = ([name] if name in columns else name.split(",") for name in names)
        return tuple(find_column(part, columns) for group in parts for part in group)

    named = {key: one(getattr(data, key)) for key in ("target", "time", "group")}
    drop, keep = several(data.drop), several(data.keep)
    if both := [name for name in drop if name in (*keep, *named.values())]:
        raise UserError(f"The column {both[0]!r} is dropped, and also asked for. Choose one.")
    study = config.study.model_copy(update={"split_column": one(config.study.split_column)})
    data = data.model_copy(update={**named, "drop": drop, "keep": keep})
    return config.model_copy(update={"data": data, "study": study})
