"""A random forest, whose features are ranked by how much shuffling them hurts."""

from math import isqrt

import numpy as np
from pydantic import Field, PositiveInt

from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import line, ranked_bars
from report.methods.trees import Grove, grow
from report.results.exhibits import Curves, Exhibit
from report.study.sample import Sample

FOLD_TREES, RESAMPLE_TREES, BAGGING_TREES = 40, 15, 25
LEAF = 3


class Forest(Method):
    position = 8

    trees: int = Field(default=500, ge=10)
    max_features: PositiveInt | None = None
    """Features tried at each split: √p for classes and p/3 otherwise."""
    max_rows: int = Field(default=6000, ge=100)
    """The most rows drawn for one tree."""

    def select(self, sample: Sample, grid: list[Setting]) -> list[Grove]:
        count = {"final": self.trees, "fold": FOLD_TREES, "resample": RESAMPLE_TREES}
        return [self._grow(sample, count[sample.purpose], self._tried(sample))]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        sample, forest = outcome.sample, outcome.selection
        mean, error = np.array(forest.permutation) * sample.y_scale**2
        impurity = forest.impurity()
        labels = [
            sample.features[first] + (f" (+{len(others)})" if others else "")
            for first, *others in sample.groups
        ]
        importance = ranked_bars(
            "forest_importance",
            labels,
            {"permutation": mean, "impurity": impurity},
            {
                "impurity_leader": labels[impurity.argmax()],
                "grouped": len(labels) < len(sample.features),
            },
            intervals=np.c_[mean - 1.96 * error, mean + 1.96 * error],
            chosen=mean > 2 * error,
        )
        return [importance, self._out_of_bag(sample, forest)]

    def _out_of_bag(self, sample: Sample, forest: Grove) -> Curves:
        """RMSE, or the share of rows misclassified, as trees are added."""

        def curve(grove: Grove) -> tuple[list[int], list[float], float]:
            counts = np.unique(np.geomspace(3, len(grove.trees), 25).round().astype(int)).tolist()
            together, alone = grove.out_of_bag(counts)
            power = 1 if sample.classes else 0.5
            *errors, single = (np.array([*together, alone]) ** power * sample.y_scale).tolist()
            return counts, errors, single

        counts, errors, _ = curve(forest)
        bagged, bagging, single = curve(self._grow(sample, BAGGING_TREES, len(sample.features)))
        one_tree = line("one_tree", [counts[0], counts[-1]], [single, single])
        return Curves(
            key="out_of_bag",
            facts={
                "forest": errors[-1],
                "bagging": bagging[-1],
                "one_tree": single,
                "trees": self.trees,
                "bagging_trees": bagged[-1],
                "fold_trees": min(FOLD_TREES, self.trees),
                "resample_trees": min(RESAMPLE_TREES, self.trees),
                "max_features": self._tried(sample),
                "subsample": self.max_rows if sample.size > self.max_rows else None,
            },
            panels={
                "": [
                    line("forest", counts, errors),
                    line("bagging", bagged, bagging),
                    one_tree.model_copy(update={"dashed": True}),
                ]
            },
            log_x=True,
        )

    def _tried(self, sample: Sample) -> int:
        count = len(sample.features)
        usual = isqrt(count) if sample.classes else round(count / 3)
        return min(count, self.max_features or max(1, usual))

    def _grow(self, sample: Sample, count: int, tried: int) -> Grove:
        # A resample is half of the rows, and its trees are given half as many too.
        bag = min(sample.size, self.max_rows // (2 if sample.purpose == "resample" else 1))
        # A tree on a share of the rows gets smaller leaves, which cover as much ground.
        leaf = max(1, round(LEAF * bag / sample.size))
        return grow(sample, min(count, self.trees), tried, leaf, bag)
