"""Prices as they are, joined on the union of dates and filled forwards.

This is how the question is often asked, and it is here so that such a study can be reproduced
and judged: it invents unchanged closes on the target's holidays and ignores time zones.
"""

import pandas as pd

from report.config.market import MarketOptions
from report.sources.market.alignment import Alignment
from report.sources.market.bars import PRICES, until
from report.sources.market.features import moves_after


def levels_table(aligned: Alignment, options: MarketOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Features such as `NAME_o` and `NAME_c`, all but the target's close; and its moves."""
    target, *sides = aligned.listings
    columns = {
        f"{options.label(listing.ticker)}_{price[0]}": listing.bars[price]
        for listing in (*sides, target)
        for price in PRICES
    }
    levels = until(pd.concat(columns, axis="columns", sort=True), target.last)
    levels = levels.dropna(axis="columns", how="all").ffill()
    close = levels.pop(f"{options.label(target.ticker)}_c")
    return levels, moves_after(target.bars.reindex(levels.index).assign(close=close), horizon=1)
