"""A random forest, whose features are ranked by how much shuffling them hurts."""

import numpy as np
from pydantic import Field, PositiveInt

from report.errors import UserError
from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import ranked_bars
from report.methods.trees import RandomForest, grow
from report.results.exhibits import Curves, Exhibit, group_label, line
from report.study.sample import Sample

LEAF = 3
# On a tall table, fewer trees on more rows are both quicker and more accurate than 500 on a small
# sample: with T trees the error is only about 1/(2T) above that of an endless forest.
MOST_TREES, FEWEST_TREES, ROWS_IN_ALL_TREES = 500, 120, 1_800_000
FEWEST_ROWS, MOST_ROWS, MOST_CELLS, RESAMPLE_ROWS = 1000, 20_000, 130_000, 2000


class Forest(Method):
    position = 8

    trees: int | None = Field(default=None, ge=10)
    max_features: PositiveInt | None = None
    """Features tried at each split: √p for classes and p/3 otherwise."""
    max_rows: int | None = Field(default=None, ge=100)
    """The most rows drawn for one tree."""

    def grid(self, sample: Sample) -> list[Setting]:
        count = len(sample.features)
        tried = self.max_features or max(1, sample.target.features_per_split(count))
        if tried > count:
            raise UserError(f"max_features is {tried}, but the table has {count} features.")
        rows = self.max_rows or int(np.clip(MOST_CELLS // tried, FEWEST_ROWS, MOST_ROWS))
        effort = min(rows, sample.size) * max(1, tried / 40)
        affordable = ROWS_IN_ALL_TREES // effort // 10 * 10
        trees = self.trees or int(np.clip(affordable, FEWEST_TREES, MOST_TREES))
        limit = {"max_rows": rows} if self.max_rows or rows < sample.size else {}
        return [{"trees": trees, "max_features": tried, **limit}]

    def select(self, sample: Sample, grid: list[Setting]) -> list[RandomForest]:
        return [_grow(sample, setting, sample.purpose) for setting in grid]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        sample, forest = outcome.sample, outcome.selection
        mean, error = np.array(forest.permutation) * sample.target.scale**2
        impurity = forest.impurity()
        others = {sample.features[first]: len(rest) for first, *rest in sample.groups}
        labels = [group_label(first, count) for first, count in others.items()]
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
        groups = {first: count for first, count in others.items() if count}
        importance = importance.model_copy(update={"groups": groups})
        return [importance, self._out_of_bag(sample, forest, outcome.grid[0])]

    def _out_of_bag(self, sample: Sample, forest: RandomForest, setting: Setting) -> Curves:
        """RMSE, or the share of rows misclassified, as trees are added."""

        def curve(fitted: RandomForest) -> tuple[list[int], list[float], float]:
            counts = np.unique(np.geomspace(3, len(fitted.trees), 25).round().astype(int)).tolist()
            together, alone = fitted.out_of_bag(counts)
            *errors, single = sample.target.error(np.array([*together, alone])).tolist()
            return counts, errors, single

        counts, errors, _ = curve(forest)
        bagged, bagging, single = curve(_grow(sample, setting, "bagging"))
        one_tree = line("one_tree", [counts[0], counts[-1]], [single, single], dashed=True)
        return Curves(
            key="out_of_bag",
            facts={
                "forest": errors[-1],
                "bagging": bagging[-1],
                "one_tree": single,
                **{f"{use}_trees": count for use, count in _tree_counts(setting).items()},
                "trees": setting["trees"],
                "max_features": setting["max_features"],
                "subsample": rows
                if (rows := setting.get("max_rows", np.inf)) < sample.size
                else None,
            },
            panels={
                "": [
                    line("forest", counts, errors),
                    line("bagging", bagged, bagging),
                    one_tree,
                ]
            },
            log_x=True,
            percent_axes="y" if sample.classes else "",
        )


def _tree_counts(setting: Setting) -> dict[str, int]:
    """The forests that only score, select or compare are smaller than the final one."""
    trees = setting["trees"]
    return {
        "final": trees,
        "fold": min(trees, max(20, trees * 8 // 100)),
        "resample": min(trees, 15),
        "bagging": max(10, trees // 20),
    }


def _grow(sample: Sample, setting: Setting, purpose: str) -> RandomForest:
    bag = min(sample.size, setting.get("max_rows", sample.size))
    if purpose == "resample":
        bag = min(bag, RESAMPLE_ROWS, max(300, MOST_CELLS // setting["max_features"]))
    tried = len(sample.features) if purpose == "bagging" else setting["max_features"]
    return grow(sample, _tree_counts(setting)[purpose], tried, LEAF, bag)
