"""By how many percent will the close change?"""

import pandas as pd

from report.config.market import MarketOptions
from report.market.alignment import Alignment
from report.market.features import returns_table
from report.market.questions.base import Call, Posed, Question
from report.results.market import MarketColumn


class Return(Question):
    def pose(self, aligned: Alignment, options: MarketOptions) -> Posed:
        features, columns, moves = returns_table(aligned, options)
        label = options.label(options.target)
        asked = MarketColumn(ticker=label, kind=options.predict, ahead=options.horizon)
        return Posed(
            features=features,
            target=self.outcome(moves["change"]).rename(asked.name),
            dates=moves.index.to_series().shift(-options.horizon),
            moves=moves,
            columns=columns | {asked.name: asked},
        )

    def outcome(self, change: pd.Series) -> pd.Series:
        return change

    def call(
        self, predicted: float, base: float, method: str, unseen: pd.DataFrame, moves: pd.DataFrame
    ) -> Call:
        return Call(change=predicted, expected=unseen[method], signal=unseen[method])


QUESTION = Return()
