"""What several parts of a report need to know about Results that takes more than a look-up."""

from functools import cached_property
from itertools import cycle
from typing import Literal

from report.document import palette
from report.results import MethodResult, Results, Scored, Scores
from report.results.record import Facts
from report.results.verdict import Effect, Evidence, Finding, Interaction

NOTABLE_GAIN = 0.05
"""An unproven gain of this size is reported as unproven, since "none" would mislead."""
NOTABLE_TIME = 0.1
DOMINANT_SHARE, DOMINANT_PART = 0.3, 0.75
"""Of the whole variation, and of what the confirmed variables explain."""
WORTH_A_CHART = 0.03
"""Of what the confirmed variables explain."""
RARE, FEWEST_EVENTS = 0.2, 10
LOST_TO_LAGS = 0.1
"""Looking back a row loses up to this share of the rows, which does not make them a sample."""


class Digest:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.ran = {name: m for name, m in results.methods.items() if m.status == "ran"}
        self.variables = [column.name for column in results.data.columns if column.used]
        self.years = {column.name for column in results.data.columns if column.years}
        self.dates = {column.name for column in results.data.columns if column.kind == "date"}
        self.colours = {"baseline": palette.GREY}
        self.colours.update(zip(results.methods, cycle(palette.METHODS)))
        self.by_status = {
            status: [evidence for evidence in results.verdict.features if evidence.status == status]
            for status in palette.VERDICTS
        }
        self.confirmed = self.by_status["confirmed"]
        self.status = {name: e.status for e in results.verdict.features for name in e.columns}
        self.winners = [
            name for name, m in self.ran.items() if m.versus_baseline and m.versus_baseline.better
        ]

    @cached_property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.results.findings if finding.severity == "warning"]

    @cached_property
    def price_notes(self) -> list[Finding]:
        """What page one says of the prices in small print."""
        return [f for f in self.results.findings if (f.code, f.severity) == ("prices", "note")]

    @property
    def recommends_model(self) -> bool:
        return self.results.verdict.recommended != "baseline"

    @cached_property
    def featured(self) -> str | None:
        """The recommended method or, where the baseline won, the one that came closest."""
        if self.results.verdict.recommended in self.ran:
            return self.results.verdict.recommended
        metric = self.results.data.error_metric
        errors = {name: method.cv.get(metric) for name, method in self.ran.items()}
        scored = [(error, name) for name, error in errors.items() if error is not None]
        return min(scored)[1] if scored else None

    @cached_property
    def standing(self) -> Literal["beats", "none_beats", "another_beats", "no_model"]:
        if self.featured is None:
            return "no_model"
        if self.results.verdict.beats_baseline:
            return "beats"
        return "another_beats" if self.winners else "none_beats"

    @cached_property
    def promise(self) -> float | None:
        """The featured model's gain, where it is unproven but too large to be called nothing."""
        difference = self.ran[self.featured].versus_baseline if self.featured else None
        gain = difference.gain if difference and not difference.better else None
        return gain if gain and gain >= NOTABLE_GAIN else None

    @cached_property
    def bands(self) -> dict[str, list[Evidence]]:
        """`by_status`, but with the strong variables that restate others in a band of their own."""
        features = self.results.verdict.features
        bands = {"confirmed": self.confirmed, "restating": [e for e in features if e.restates]}
        for status in ("uncertain", "no_evidence"):
            bands[status] = [e for e in self.by_status[status] if not e.restates]
        return bands

    @cached_property
    def explained(self) -> float:
        """The share of the variation that the confirmed variables explain together."""
        return sum(evidence.importance or 0 for evidence in self.confirmed)

    @cached_property
    def time_leads(self) -> bool:
        time, first = self.results.verdict.time, next(iter(self.confirmed), None)
        rival = (first.importance or 0) if first else 0
        return bool(time and time.column and time.importance >= max(NOTABLE_TIME, rival))

    @property
    def divides(self) -> bool:
        """Whether there is anything to share the variation out among."""
        return self.explained > 0 or self.time_leads

    @cached_property
    def dominant(self) -> Evidence | None:
        """A variable so strong that it may have been recorded after the outcome."""
        doubted = any(warning.code in ("leak", "suspicious") for warning in self.warnings)
        if doubted or len(self.variables) < 2 or not self.confirmed:
            return None
        share = self.confirmed[0].importance or 0
        is_dominant = share >= DOMINANT_SHARE and share >= DOMINANT_PART * self.explained
        return self.confirmed[0] if is_dominant else None

    @cached_property
    def lift(self) -> Facts | None:
        """Of the recommended model, where a class is rare and enough of it was seen."""
        gains = (shown.facts for shown in self.results.diagnostics if shown.key == "gains")
        facts = next(gains, None)
        seen = int(str(facts["events"])) if facts else 0
        return facts if self.has_rare_class and seen >= FEWEST_EVENTS else None

    @property
    def has_rare_class(self) -> bool:
        sizes = self.results.data.classes.values()
        return len(sizes) == 2 and min(sizes) < RARE * sum(sizes)

    @cached_property
    def charted(self) -> list[Effect | Interaction]:
        return [*self._charts[0], *self._charts[1]]

    @property
    def leading_charts(self) -> int:
        """How many of them deserve page one."""
        return len(self._charts[0])

    @cached_property
    def _charts(self) -> tuple[list[Effect | Interaction], list[Effect | Interaction]]:
        """One for each leading variable, with its partner if it has one; and all the others."""
        first: list[Effect | Interaction] = []
        later: list[Effect | Interaction] = []
        pairs = list(self.results.verdict.interactions)
        for evidence in self.confirmed:
            own: list[Effect | Interaction] = [p for p in pairs if p.column in evidence.columns]
            pairs = [pair for pair in pairs if pair not in own]
            effect = evidence.stated_effect
            # With two values, the size of the effect says it all.
            if effect and effect.shape and effect.shape.at[2:] and _shows_something(effect):
                own.append(effect)
            leads = int((evidence.importance or 0) >= WORTH_A_CHART * self.explained)
            first += own[:leads]
            later += own[leads:]
        return first, [*later, *pairs]

    def partners(self, evidence: Evidence) -> list[str]:
        """The variables on which its effect depends, the strongest pair first."""
        pairs = [(pair.column, pair.partner) for pair in self.results.verdict.interactions]
        both_ways = (one for pair in pairs for one in (pair, pair[::-1]))
        own = evidence.columns
        return [other for one, other in both_ways if one in own and other not in own]

    @cached_property
    def sampled(self) -> bool:
        """Whether the verdict rests on a sample."""
        verdict = self.results.verdict
        return verdict.rows < self.results.data.rows * (1 - LOST_TO_LAGS * verdict.lagged)

    def unseen(self, model: Scored) -> Scores:
        return model.test if self.results.split.test_rows else model.cv

    def strongest(self, method: MethodResult) -> list[str]:
        """Its first three variables, where look-alikes count as one."""
        groups = {name: e.columns[0] for e in self.results.verdict.features for name in e.columns}
        first: dict[str, str] = {}
        for name in method.selected:
            first.setdefault(groups.get(name, name), name)
        return list(first.values())[:3]


def _shows_something(effect: Effect) -> bool:
    """A curve may be flat between the quartiles, and yet rise clearly at one end."""
    band = effect.shape.band if effect.shape else []
    return effect.is_clear or max(low for low, _ in band) > min(high for _, high in band)
