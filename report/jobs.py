"""Sends a config to the table's pipeline or to the market, which stands above it."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from report import pipeline
from report.config import Config
from report.errors import UserError

if TYPE_CHECKING:
    from report.fitting.workers import Progress
    from report.results import Results

Analysis = Callable[["Progress | None"], "Results"]


def check(config: Config) -> None:
    """What can be checked beyond the config's own fields, before any data is read."""
    from report.market.questions import question_module

    pipeline.check(config)
    if config.market:
        question_module(config.market.predict)


def prepare(config: Config, now: datetime) -> Analysis:
    """Gets the data and checks the columns' names. The function that it gives does the rest."""
    data = config.data
    if sum(source is not None for source in (data.path, data.sample, config.market)) != 1:
        raise UserError("The config needs exactly one of data.path, data.sample and [market].")
    if config.market:
        from report.market.forecast import analyze_market
        from report.market.table import load_table

        return partial(analyze_market, load_table(config, now), config)
    dataset = pipeline.load_dataset(config)
    return partial(pipeline.analyze, dataset, pipeline.with_columns_as_read(config, dataset))
