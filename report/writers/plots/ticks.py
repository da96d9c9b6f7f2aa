"""An axis' range and ticks. matplotlib finds round values, and we spell them as the tables do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator

from report.document import numbers
from report.document.charts import LABEL_SIZE, Scale
from report.document.ruler import text_width

MOST_STEPS = 6
LEAST_LOG_RATIO = 8
"""Over a smaller range, a log scale would have one tick or none."""
MOST_RATIO_WITH_THREES = 300
LABEL_GAP = 6
# Thousands are left as they are. Korean counts in ten-thousands.
LARGE_UNITS = {
    "en": ((1e12, "tn"), (1e9, "bn"), (1e6, "m")),
    "ko": ((1e12, "조"), (1e8, "억"), (1e4, "만")),
}


@dataclass(frozen=True)
class Ticks:
    low: float
    high: float
    labels: dict[float, str]
    log: bool = False

    @property
    def widest(self) -> float:
        return max((text_width(label, LABEL_SIZE) for label in self.labels.values()), default=0)

    def thinned(self, length: float) -> "Ticks":
        """Every tick, or every second or third, so that their labels stay apart. Zero stays."""
        values = list(self.labels)
        places = (
            np.log([self.low, *values, self.high]) if self.log else [self.low, *values, self.high]
        )
        gap = length * min(np.diff(places[1:-1]), default=np.inf) / (places[-1] - places[0])
        widths = [text_width(label, LABEL_SIZE) for label in self.labels.values()]
        needed = max(((one + next_) / 2 for one, next_ in pairwise(widths)), default=0)
        every = 1 + int((needed + LABEL_GAP) / gap)
        first = values.index(0) % every if 0 in values else 0
        return replace(self, labels={at: self.labels[at] for at in values[first::every]})


def ticks_for(values: Sequence[float], scale: Scale, lang: str, margin: float = 0) -> Ticks:
    """`margin` is a share of the range, added at each end that is not zero."""
    low, high = min(values), max(values)
    if scale == "log" and low > 0 and high / low >= LEAST_LOG_RATIO:
        return _log_ticks(low, high)
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    low, high = low - margin * (high - low) * (low != 0), high + margin * (high - low)
    counts = len(set(values)) > 2 and all(value % 1 == 0 for value in values)
    locator = MaxNLocator(MOST_STEPS, steps=[1, 2, 5, 10], integer=counts)
    rounds = [float(tick) for tick in locator.tick_values(low, high)]
    step = rounds[1] - rounds[0]
    rounds = [0 if abs(tick) < step / 2 else tick for tick in rounds]
    inside = (tick for tick in rounds if low - 1e-9 * step <= tick <= high + 1e-9 * step)
    return Ticks(low, high, {tick: _label(tick, step, scale, lang) for tick in inside})


def _log_ticks(low: float, high: float) -> Ticks:
    leads = (1.0, 3.0) if high / low <= MOST_RATIO_WITH_THREES else (1.0,)
    rounds = map(float, LogLocator(subs=leads, numticks=99).tick_values(low, high))
    inside = [tick for tick in rounds if low * 0.999 <= tick <= high * 1.001]
    shown = inside[:: math.ceil(len(inside) / MOST_STEPS)]
    return Ticks(low, high, {tick: numbers.brief(tick).removeprefix("1×") for tick in shown}, True)


def _label(value: float, step: float, scale: Scale, lang: str) -> str:
    if not value:
        return "0"
    if scale == "dates" and step < 1:
        return numbers.date_of(value).isoformat()[: 7 if step >= 0.1 else 10]
    if scale in ("years", "dates"):
        return numbers.brief(value, 5, years=True)
    if not 1e-5 <= step < 1e14:
        return numbers.brief(value, 2 + math.ceil(math.log10(abs(value) / step)))
    large = (unit for unit in LARGE_UNITS[lang] if unit[0] <= 1.001 * step)
    size, unit = (0.01, "%") if scale == "percent" else next(large, (1, ""))
    places = max(0, -math.floor(math.log10(step / size) + 0.001))
    return numbers.fixed(value / size, places) + unit
