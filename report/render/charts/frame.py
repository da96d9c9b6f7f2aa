"""Two axes on a rectangle, in CSS pixels from the chart's top left corner."""

from collections.abc import Iterable
from dataclasses import dataclass

from report.render.charts.axis import Axis
from report.render.charts.labels import Box, Point


@dataclass(frozen=True)
class Frame:
    x_axis: Axis
    y_axis: Axis
    area: Box

    def x(self, value: float) -> float:
        left, right = self.area.left, self.area.right
        return round(left + self.x_axis.share(value) * (right - left), 1)

    def y(self, value: float) -> float:
        top, bottom = self.area.top, self.area.bottom
        return round(bottom - self.y_axis.share(value) * (bottom - top), 1)

    def points(self, xs: Iterable[float], ys: Iterable[float | None]) -> list[Point]:
        points = [(self.x(x), self.y(y)) for x, y in zip(xs, ys, strict=False) if y is not None]
        # The middle of a level stretch, which is most of a sparse path, draws nothing.
        return [
            point
            for at, point in enumerate(points)
            if not (0 < at < len(points) - 1 and points[at - 1][1] == point[1] == points[at + 1][1])
        ]
