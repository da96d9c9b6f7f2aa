"""Prices as they are, joined on the union of dates and filled forwards.

This is how the question is often asked, and it is here so that such a study can be reproduced
and judged: it invents unchanged closes on the target's holidays and ignores time zones.
"""

from collections.abc import Mapping

import pandas as pd

from report.config.market import MarketOptions
from report.sources.market.bars import PRICES


def filled_levels(bars: Mapping[str, pd.DataFrame], options: MarketOptions) -> pd.DataFrame:
    """Columns such as `NAME_o` and `NAME_c`, with the target's last."""
    target, *others = options.symbols
    columns = {
        f"{options.label(ticker)}_{price[0]}": bars[ticker][price]
        for ticker in (*others, target)
        for price in PRICES
    }
    return pd.concat(columns, axis="columns", sort=True).dropna(axis="columns", how="all").ffill()
