"""Recursive feature elimination: drop the smallest coefficient, refit, repeat."""

import numpy as np
from pydantic import PositiveInt

from report.methods.base import Method, Outcome, Setting
from report.methods.exhibits import error_line, search_facts
from report.methods.grids import sizes
from report.results.exhibits import Curves, Exhibit, Table, line
from report.study.models import LinearModel, strongest_first
from report.study.sample import Sample

MOST_BICS = 60


class Rfe(Method):
    position = 2

    n_features: PositiveInt | None = None
    step: PositiveInt | None = None

    def grid(self, sample: Sample) -> list[Setting]:
        return [{"n_features": size} for size in sizes(sample, self.n_features, self.step)]

    def select(self, sample: Sample, grid: list[Setting]) -> list[LinearModel]:
        wanted = [setting["n_features"] for setting in grid]
        kept = np.ones(len(sample.features), dtype=bool)
        model, fits = sample.fit(), {}
        for size in reversed(sizes(sample, self.n_features, self.step)):
            if size < min(wanted):
                break
            if size < len(kept):
                left = np.flatnonzero(kept)
                kept[left[strongest_first(model.strength[left])[size:]]] = False
                model = sample.fit(kept, start=model)
            if size in wanted:
                fits[size] = model
        return [fits[size] for size in wanted]

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        sample, counts = outcome.sample, [setting["n_features"] for setting in outcome.grid]
        strengths = np.array([model.strength for model in outcome.path])
        last = (strengths > 0).argmax(axis=0)
        last[~strengths.any(axis=0)] = len(counts) - 1
        # The path is a search's looser fit; at a near tie, the final fit has the last word.
        kept = outcome.selection.strength > 0
        last = np.where(
            kept, np.minimum(last, outcome.chosen), np.maximum(last, outcome.chosen + 1)
        )
        last = last.clip(max=len(counts) - 1)
        final = strengths[last, np.arange(len(last))] * sample.target.scale
        order = np.lexsort((-final, last))
        # Near one parameter a row the fit becomes exact, and BIC means nothing.
        small = [count for count in counts[:MOST_BICS] if count <= sample.n / 2]
        bics = np.array([sample.bic(model) for model in outcome.path[: len(small)]])
        panels = {"error": [error_line(outcome, counts)]}
        facts = search_facts(outcome, counts)
        if np.isfinite(bics).any():
            panels["bic"] = [line("bic", small, bics)]
            facts["best_bic"] = counts[int(np.nanargmin(bics))]
        return [
            Curves(
                key="size_search",
                facts=facts,
                panels=panels,
                log_x=counts[-1] > 100,
                chosen_x=counts[outcome.chosen],
            ),
            Table(
                key="elimination",
                facts={"leader": sample.features[order[0]], "kept": counts[outcome.chosen]},
                labels=[sample.features[at] for at in order],
                columns={
                    "last_size": [counts[at] for at in last[order]],
                    "last_strength": final[order].tolist(),
                },
            ),
        ]
