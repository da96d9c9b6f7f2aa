"""The way from a config to results: the source, then the analysis.

Each step loads its libraries only when it runs, so that a mistake is reported at once.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from report.config import Config
from report.errors import UserError

if TYPE_CHECKING:
    from report.dataset import Dataset
    from report.results import Results


def check(config: Config) -> None:
    """What can be checked beyond the config's own fields, before any data is read."""
    from report.methods import configured_methods

    configured_methods(config)


def load_dataset(config: Config, now: datetime) -> "Dataset":
    data = config.data
    if sum(source is not None for source in (data.path, data.sample, config.market)) != 1:
        raise UserError("The config needs exactly one of data.path, data.sample and [market].")
    if config.market:
        from report.sources.market import market_dataset

        return market_dataset(config, now)
    from report.sources.table import from_frame, read_table

    if data.path:
        return read_table(data.path, config.read)
    from report.sources.samples import load_sample

    dataset = from_frame(load_sample(str(data.sample)), config.read)
    return replace(dataset, source=dataset.source.model_copy(update={"name": data.sample}))


def analyze(
    dataset: "Dataset", config: Config, progress: Callable[[str, int, int], None] | None = None
) -> "Results":
    from report.methods import configured_methods

    methods, config = configured_methods(config), with_columns_as_read(config, dataset)
    from report.analysis.assess import assess
    from report.sources.table import RowReader

    results = assess(dataset, config, methods, progress)
    names = [column.name for column in results.data.columns if column.used]
    reader = RowReader.like(dataset, config.read, [*names, results.data.target])
    results.estimator.set_params(read=reader)
    return results


def with_columns_as_read(config: Config, dataset: "Dataset") -> Config:
    from report.sources.table import find_column

    columns, data, quoted = list(dataset.frame.columns), config.data, dataset.quoted
    if quoted:
        data = data.model_copy(update={"target": quoted.target, "time": quoted.time})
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
