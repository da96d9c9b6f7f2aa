"""Turns the analysis of a table of prices into the next session's forecast."""

import numpy as np
import pandas as pd

from report.analysis.forecast import interval_factor
from report.dataset import Quoted
from report.results import Results
from report.results.market import Forecast, Gap


def conclude(quoted: Quoted, results: Results, predicted: float) -> Results:
    """Adds `market` and `forecast`. Without proven skill, the forecast is "no change"."""
    assert results.predictions is not None
    unseen = results.predictions
    moves = quoted.moves.loc[unseen.index]
    last = quoted.market.quotes[0]
    method = results.verdict.recommended if results.verdict.beats_baseline else "baseline"

    expected, change = pd.Series(0.0, moves.index), 0.0
    probability = gap = None
    if method != "baseline":
        if quoted.market.predict == "direction":
            probability = predicted
            signal = unseen[f"{method} probability"] - 0.5
        elif quoted.returns:
            signal = expected = unseen[method]
            change = predicted
        else:
            signal = expected = 100 * (unseen[method] / moves["base"] - 1)
            change = 100 * (predicted / last.close - 1)
        gap = _gap(signal, moves)

    value = last.close * (1 + change / 100)
    factor = interval_factor(moves["change"], expected, moves["volatility"], quoted.volatility)
    forecast = Forecast(
        session=quoted.session,
        value=value,
        low=value / factor,
        high=value * factor,
        base_session=last.session,
        base=last.close,
        method=method,
        probability_up=probability,
    )
    market = quoted.market.model_copy(update={"gap": gap})
    return results.model_copy(update={"market": market, "forecast": forecast})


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
