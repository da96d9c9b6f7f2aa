"""What will the close be? Asked of prices as they are, joined on all dates and filled forwards.

This is how the question is often asked, and it is here so that such a study can be reproduced
and judged: it invents unchanged closes on the target's holidays and ignores time zones.
"""

import pandas as pd

from report.config.market import MarketOptions
from report.errors import UserError
from report.market.alignment import Alignment
from report.market.features import moves_after
from report.market.prices.bars import PRICES, until
from report.market.questions.base import Call, Posed, Question


class Level(Question):
    def pose(self, aligned: Alignment, options: MarketOptions) -> Posed:
        """Features such as `NAME_o` and `NAME_c`, all but the target's close."""
        if options.horizon > 1:
            raise UserError('predict = "level" has a horizon of one session.')
        target, *sides = aligned.listings
        columns = {
            f"{options.label(listing.ticker)}_{price[0]}": listing.bars[price]
            for listing in (*sides, target)
            for price in PRICES
        }
        levels = until(pd.concat(columns, axis="columns", sort=True), target.last)
        levels = levels.dropna(axis="columns", how="all").ffill()
        close = levels.pop(f"{options.label(target.ticker)}_c")
        moves = moves_after(target.bars.reindex(levels.index).assign(close=close), horizon=1)
        return Posed(
            features=levels,
            target=close.shift(-1).rename(f"{options.label(target.ticker)}_next"),
            dates=moves.index.to_series(),
            moves=moves,
            columns={},
            target_is_change=False,
        )

    def call(
        self, predicted: float, base: float, method: str, unseen: pd.DataFrame, moves: pd.DataFrame
    ) -> Call:
        expected = 100 * (unseen[method] / moves["base"] - 1)
        return Call(change=100 * (predicted / base - 1), expected=expected, signal=expected)


QUESTION = Level()
