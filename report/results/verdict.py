"""The answer: which features matter, which model to use, and what to beware of."""

from typing import Literal

from report.results.record import Facts, Number, Record


class Shape(Record):
    """How the target moves with a feature, the others held fixed, relative to its average."""

    at: list[float] | list[str]
    """Rounded values across the feature's usual range, or a category's levels, lowest first."""
    effect: list[float]
    band: list[tuple[float, float]]
    omitted: int = 0
    """Levels left out: rare ones, and of many those nearest the middle."""
    average: float | None = None
    """Of the target, or the class's share. Release 0.1 did not store it."""
    raw: list[Number] = []
    """The target's plain average in the rows nearest each of `at`, with nothing held fixed."""


class Effect(Record):
    """The change in the target when `column` goes from `start` to `end`, the others held fixed.

    Numbers go from their lower to their upper quartile; a curve that turns, and a category, go
    from where the target is lowest to where it is highest. In a series they go from the median up
    by a typical step from one row to the next. For classes the change is in the
    probability (0 to 1) of the class `outcome`, and the quartiles are taken as if that class were
    as common as the rest.
    """

    column: str
    direction: Literal["up", "down", "curved", "varies", "depends"]
    """`varies` is a category; `depends` means that the effect changes with another feature."""
    start: float | str
    end: float | str
    change: float
    low: float
    high: float
    relative: Number = None
    """Where effects multiply: the change as a share of the target's average at `start`."""
    raw: tuple[float, float] | None = None
    """For a number: the target's plain average up to `start`, and from `end` on."""
    outcome: str | None = None
    shape: Shape | None = None
    """Given for the leading confirmed features."""
    joint: bool = False
    """Whether the rest of its family follows `column`, and is not held fixed."""

    @property
    def is_clear(self) -> bool:
        """Whether its interval leaves out zero."""
        return self.low * self.high > 0


Status = Literal["confirmed", "uncertain", "no_evidence"]
Reason = Literal[
    # confirmed: what kind of effect remains once the other features are allowed for
    "linear", "curved", "interaction", "category",
    # confirmed: at least one of the columns matters, and the data cannot say which
    "family",
    # uncertain: short of the bar; or related, but cannot be told apart from `others`
    "suggestive", "entangled",
    # no evidence: related alone but adds nothing beyond the others; or no relation was found
    "redundant", "unrelated",
]  # fmt: skip
ScopeName = Literal["rows", "within", "within_and_dates"]
"""What was compared: all rows; or rows within a cluster, and perhaps within a date too."""


class Evidence(Record):
    """The verdict on one feature, on one group of near-duplicates, or on a family."""

    columns: list[str]
    status: Status
    reason: Reason
    scope: ScopeName = "rows"
    others: list[str] = []
    """The partner of an interaction, or the features that this one overlaps most."""
    p: float
    q: float
    """The lowest false-discovery rate at which it would be confirmed."""
    share: float
    """The share of the target's variance (0 to 1) that only this feature explains."""
    share_interval: tuple[float, float]
    importance: float | None = None
    """Its Shapley share of the target's variance, among the confirmed; 0 for any other. Release
    0.1 did not store it."""
    alone: float | None = None
    """The share that it explains with no other feature, if it is among the related leaders."""
    restates: list[str] = []
    """For a strong feature that is not confirmed: the confirmed ones that say what it says."""
    effect: Effect | None = None
    """None for no_evidence or if undetermined. If entangled, only the confirmed are held fixed."""
    joint_effect: Effect | None = None
    """For several confirmed columns, where the effect of one alone is undetermined or unclear."""

    @property
    def stated_effect(self) -> Effect | None:
        """The one that a report gives."""
        return self.joint_effect or self.effect


class Side(Record):
    """The rows with one level of an interaction's partner, or in one range of it."""

    level: str | tuple[float | None, float | None]
    """A range is open at its outer end, which would be a single row's value."""
    means: list[Number]
    step: float | None = None
    """The average from the interaction's `cut` on, less that below it."""


class Map(Record):
    x_edges: list[float]
    y_edges: list[float]
    means: list[list[Number]]
    """From the bottom row up. None where a cell has few rows."""


class Interaction(Record):
    """The target's plain averages along `column`: for the two sides of `partner` that differ
    most and perhaps a third, or as a map."""

    column: str
    partner: str
    outcome: str | None = None
    at: list[float] | list[str] = []
    sides: list[Side] = []
    cut: float | None = None
    """The value of `column` at which the sides part, if they do so once."""
    map: Map | None = None


class Time(Record):
    """What the calendar explains of the target's variance."""

    column: str | None
    importance: float
    """With what it has in common with the confirmed features shared out."""
    patterns: dict[str, float]
    """What the hour, weekday, season and trend each add to those before; the largest first."""

    @property
    def alone(self) -> float:
        return sum(self.patterns.values())


class Sets(Record):
    """What the levels of groups, and of dates that rows share, explain of the variance."""

    columns: list[str]
    importance: float


class Enough(Record):
    """The error on the folds, as features are added from the strongest down."""

    columns: list[str]
    """The fewest that give 95% of what all do; none if it takes more than were tried."""
    share: float
    """What they give, or else the most that were tried: of all features' gain over the baseline."""
    sizes: list[int]
    errors: list[float]
    error_with_all: float
    by_trees: bool


class Difference(Record):
    """How much lower a model's error is than another's on the same unseen rows.

    The error is RMSE, or log loss for classes. `gain` and its 95% interval are shares of the
    other's error: 0.25 is 25% lower, and a negative value is worse.
    """

    gain: Number
    low: Number
    high: Number
    p: float
    """One-sided, from a paired test."""
    better: bool
    worse: bool


class Equation(Record):
    """The linear model that would be recommended, where another kind of model is."""

    method: str
    versus_recommended: Difference


class Clusters(Record):
    """Sets of rows that belong together, and count as one piece of evidence each."""

    column: str | None
    """None where no column names them, and they were found from columns that change together."""
    count: int


class Verdict(Record):
    beats_baseline: bool
    """Whether the recommended model's paired test against the baseline succeeded."""
    recommended: str
    """A method, or "baseline"."""
    best: str
    """The method with the lowest error on the folds, or "baseline"."""
    versus_full: Difference | None = None
    """The recommended model against the full one; None if that did not run or is itself it."""
    equation: Equation | None = None
    enough: Enough | None = None
    confirmed: list[list[str]]
    fdr: float
    rows: int
    """The rows that the evidence rests on: all, or a sample of a very large table."""
    lagged: bool = False
    """Whether the previous row was allowed for, so that the evidence is about changes."""
    clusters: Clusters | None = None
    features: list[Evidence]
    """Confirmed first, by importance; then those that restate them, the uncertain and the rest."""
    interactions: list[Interaction] = []
    time: Time | None = None
    sets: Sets | None = None
    past: float = 0
    """If `lagged`: the share of the changes that earlier values and a steady trend explain."""


Severity = Literal["warning", "note"]


class Finding(Record):
    code: str
    severity: Severity
    """A warning changes how the answer is to be read, and goes on page one."""
    columns: list[str] = []
    facts: Facts = {}
