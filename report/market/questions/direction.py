"""Will it close higher? The price that is forecast stays the last close."""

import pandas as pd

from report.market.questions.base import Call
from report.market.questions.return_ import Return


class Direction(Return):
    def outcome(self, change: pd.Series) -> pd.Series:
        return (change > 0).map({False: "not up", True: "up"}).astype("category")

    def call(
        self, predicted: float, base: float, method: str, unseen: pd.DataFrame, moves: pd.DataFrame
    ) -> Call:
        # With two classes, that column is the chance of the second, which is "up".
        signal = unseen[f"{method} probability"] - 0.5
        return Call(0.0, pd.Series(0.0, unseen.index), signal, probability_up=predicted)


QUESTION = Direction()
