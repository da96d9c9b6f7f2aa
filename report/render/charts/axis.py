"""Scales with round ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from report.render import numbers

# Thousands are left as they are. Korean counts in ten-thousands.
LARGE_UNITS = {
    "en": ((1e12, "tn"), (1e9, "bn"), (1e6, "m")),
    "ko": ((1e12, "조"), (1e8, "억"), (1e4, "만")),
}


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def linear_axis(values: Sequence[float], lang: str, percent: bool = False, pad: float = 0) -> Axis:
    low, high = min(values, default=0), max(values, default=1)
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    low, high = low - pad * (high - low) * (low != 0), high + pad * (high - low)
    step = _round_step((high - low) / 5.5)
    if all(value % 1 == 0 for value in values) and len(set(values)) > 2:
        step = max(step, 1)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ticks = {count * step: _tick(count * step, step, high, lang, percent) for count in steps}
    return Axis(low, high, ticks)


def year_axis(values: Sequence[float], lang: str) -> Axis:
    axis = linear_axis(values, lang)
    return replace(axis, ticks={tick: numbers.brief(tick, 5, years=True) for tick in axis.ticks})


def log_axis(values: Sequence[float], lang: str) -> Axis:
    low, high = min(values), max(values)
    if low <= 0 or high / low < 8:
        return linear_axis(values, lang)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [lead * 10.0**power for power in powers for lead in ((1, 3), (1,))[high / low > 300]]
    ticks = [tick for tick in ticks if low * 0.999 <= tick <= high * 1.001]
    ticks = ticks[:: math.ceil(len(ticks) / 5)]
    return Axis(low, high, {tick: numbers.brief(tick).removeprefix("1×") for tick in ticks}, True)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(lead * power for lead in (1, 2, 5, 10) if lead * power >= least)


def _tick(value: float, step: float, high: float, lang: str, percent: bool) -> str:
    if abs(value) < step / 2:
        return "0"
    if not 1e-5 <= step < 1e14:
        return numbers.brief(value, 8)
    large = (unit for unit in LARGE_UNITS[lang] if unit[0] <= step)
    size, unit = (0.01, "%") if percent else next(large, (1, ""))
    places = max(0, -math.floor(math.log10(step / size) + 1e-9))
    return numbers.fixed(value / size, places) + unit
