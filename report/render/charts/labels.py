"""Places each line's name beside it, clear of the other lines and names."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

Point = tuple[float, float]
LINE_HEIGHT = 11.0


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        apart = other.left > self.right or other.right < self.left
        return not (apart or other.top > self.bottom or other.bottom < self.top)


def spread(wanted: Sequence[float], top: float, bottom: float) -> list[float]:
    """Heights as near to those wanted as a line's spacing allows, in the same order."""
    order = sorted(range(len(wanted)), key=wanted.__getitem__)
    # With each label's own offset taken off, this is isotonic regression: pool the violators.
    pools: list[list[float]] = []
    for rank, index in enumerate(order):
        pools.append([wanted[index] - rank * LINE_HEIGHT])
        while len(pools) > 1 and _mean(pools[-2]) > _mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    lowest = bottom - (len(order) - 1) * LINE_HEIGHT
    starts = [min(max(_mean(pool), top), lowest) for pool in pools for _ in pool]
    placed = {index: starts[rank] + rank * LINE_HEIGHT for rank, index in enumerate(order)}
    return [placed[index] for index in range(len(wanted))]


def inside(
    lines: Sequence[Sequence[Point]], widths: Mapping[int, float], area: Box, rules: Sequence[Box]
) -> dict[int, Box] | None:
    """A free spot for each name, where its line stands apart. None if one has no such spot."""
    if not widths:
        return {}
    traces = [traced(line) for line in lines]
    ink = [point for trace in traces for point in trace]
    taken: dict[int, Box] = {}
    for index, width in widths.items():
        trace = traces[index]
        others = [point for other in traces if other is not trace for point in other[::2]]

        def room(point: Point, others: Sequence[Point] = others) -> float:
            return min((math.dist(point, other) for other in others), default=99)

        spots = (
            (anchor, Box(left, top, left + width, top + LINE_HEIGHT + 2))
            for anchor in sorted(trace[::-4], key=lambda point: -min(room(point), 24))
            for left in (anchor[0] + 3, anchor[0] - width - 3, anchor[0] - width / 2)
            for top in (anchor[1] - LINE_HEIGHT - 4, anchor[1] + 3)
        )
        for anchor, box in spots:
            wider = Box(box.left - 3, box.top - 5, box.right + 3, box.bottom + 5)
            if (
                area.holds(box.left, box.top)
                and area.holds(box.right, box.bottom)
                and room(anchor) > 3
                and not any(box.overlaps(other) for other in (*rules, *taken.values()))
                and not any(box.holds(*point) for point in ink)
                and not any(wider.holds(*point) for point in others)
            ):
                taken[index] = box
                break
        else:
            return None
    return taken


def traced(line: Sequence[Point]) -> list[Point]:
    """Points along a line, close enough that no label fits between two of them."""
    points = list(line[:1])
    for (x0, y0), (x1, y1) in pairwise(line):
        steps = math.ceil(math.dist((x0, y0), (x1, y1)) / 5)
        for step in range(1, steps + 1):
            point = x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps
            if math.dist(point, points[-1]) > 2.5:
                points.append(point)
    return points


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)
