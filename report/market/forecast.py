"""Has the pipeline study a market's table, and turns its answer into the forecast."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from report import pipeline
from report.config import Config
from report.market.interval import interval_factor
from report.market.questions import question
from report.market.questions.base import Call
from report.market.table import TIME, MarketTable
from report.results import Results
from report.results.implied import with_implied_findings
from report.results.market import Forecast, Gap

if TYPE_CHECKING:
    from report.fitting.workers import Progress


def analyze_market(
    table: MarketTable, config: Config, progress: "Progress | None" = None
) -> Results:
    """Without proven skill, the forecast is "no change"."""
    data = config.data.model_copy(update={"target": table.target, "time": TIME})
    config = pipeline.with_columns_as_read(config.model_copy(update={"data": data}), table.dataset)
    assessment = pipeline.assess(table.dataset, config, progress)
    results, last = assessment.results, table.market.quotes[0]
    assert results.predictions is not None
    moves = table.moves.loc[results.predictions.index]

    method, gap = "baseline", None
    call = Call(0.0, expected=pd.Series(0.0, moves.index), signal=pd.Series(0.0, moves.index))
    if results.verdict.beats_baseline and assessment.upcoming is not None:
        method, predicted = results.verdict.recommended, float(assessment.upcoming[0])
        asked = question(table.market.predict)
        call = asked.call(predicted, last.close, method, results.predictions, moves)
        gap = _gap(call.signal, moves)

    value = last.close * (1 + call.change / 100)
    factor = interval_factor(moves["change"], call.expected, moves["volatility"], table.volatility)
    forecast = Forecast(
        session=table.session,
        value=value,
        low=value / factor,
        high=value * factor,
        base_session=last.session,
        base=last.close,
        method=method,
        probability_up=call.probability_up,
    )
    market = table.market.model_copy(update={"gap": gap})
    return with_implied_findings(
        results.model_copy(update={"market": market, "forecast": forecast})
    )


def _gap(signal: pd.Series, moves: pd.DataFrame) -> Gap | None:
    """Splits each move at the open. None without opening prices."""
    moves = moves.dropna(subset="gap")
    signal = signal[moves.index]
    centred, side = signal - signal.mean(), np.sign(signal)
    covariance = (centred * moves["change"]).sum()
    if covariance <= 0:
        return None
    return Gap(
        share=(centred * moves["gap"]).sum() / covariance,
        overnight=(side * moves["gap"]).mean(),
        after_open=(side * (moves["change"] - moves["gap"])).mean(),
    )
