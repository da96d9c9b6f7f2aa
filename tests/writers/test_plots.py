from itertools import combinations
from xml.etree.ElementTree import fromstring

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from report.document.charts import Axis, Chart, Line, Mark
from report.writers.plots import drawn, figure, report_style
from report.writers.plots.ticks import ticks_for

BLUE = "#2b76b5"


def chart(*lines, x=None, **more):
    return Chart("", 324, 136, x or Axis("across"), Axis("up"), lines, **more)


def texts(shown, lang="en"):
    return [text.text for text in fromstring(drawn([shown], lang)[shown]).iterfind("{*}text")]


@pytest.mark.parametrize("seed", range(40))
def test_labels_stay_apart_and_everything_stays_on_the_chart(seed):
    rng = np.random.default_rng(seed)
    x = np.geomspace(1, 10 ** rng.uniform(0.1, 6), 20) * 10.0 ** rng.integers(-9, 9)
    heights = rng.normal(size=(rng.integers(1, 9), 20)).cumsum(axis=1)[:, :: rng.choice([1, -1])]
    heights = heights * 10.0 ** rng.integers(-9, 9)
    lines = [
        Line(tuple(x), tuple(y), BLUE, "name" * rng.integers(1, 5) + str(at))
        for at, y in enumerate(heights)
    ]
    scale = Axis("across", "log" if seed % 2 else "linear")
    with report_style():
        made = figure(chart(*lines, x=scale, mark=Mark(x[seed % 20], "chosen: 1")), "en")
        FigureCanvasAgg(made).draw()
        shown = [text for text in made.findobj(Text) if text.get_visible() and text.get_text()]
        boxes = [text.get_window_extent().padded(-1.5) for text in shown]

    assert {line.label for line in lines} < {text.get_text() for text in shown}
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(made.bbox.contains(*box.p0) and made.bbox.contains(*box.p1) for box in boxes)
    (axes,) = made.axes
    assert axes.get_xlim() == pytest.approx((x[0], x[-1]))
    assert axes.get_ylim()[0] <= heights.min() < heights.max() <= axes.get_ylim()[1]
    for ticks in (axes.get_xticklabels(), axes.get_yticklabels()):
        assert len({tick.get_text() for tick in ticks}) == len(ticks) >= 2


@pytest.mark.parametrize("count", [1, 3, 5])
def test_names_are_drawn_as_they_are_written(count):
    names = ["_id", "US$ per A$", "<b>&", "a$$", "가격"][:count]
    lines = [Line((0, 1), (0, at), BLUE, name) for at, name in enumerate(names)]
    assert {*names, "cost_$_per_$"} < set(texts(chart(*lines, x=Axis("cost_$_per_$"))))


@pytest.mark.parametrize(
    ("values", "scale", "lang", "labels"),
    [
        ([-1.1, 1.1], "linear", "en", "−1.0 −0.5 0 0.5 1.0"),
        ([0, 0.32], "percent", "en", "0 10% 20% 30%"),
        ([1990, 1995, 2010], "years", "en", "1990 1995 2000 2005 2010"),
        ([0, 3.2e6], "linear", "en", "0 1m 2m 3m"),
        ([0, 3.2e8], "linear", "ko", "0 1억 2억 3억"),
        ([1, 2, 3], "linear", "en", "1 2 3"),
        ([0.009, 11], "log", "en", "0.01 0.1 1 10"),
        ([3, 110], "log", "en", "3 10 30 100"),
    ],
)
def test_ticks_are_round_and_spelt_as_the_tables_are(values, scale, lang, labels):
    assert list(ticks_for(values, scale, lang).labels.values()) == labels.split()


def test_a_choice_outside_the_chart_is_not_marked():
    line = Line((0, 1), (0, 1), BLUE)
    assert "chosen" in texts(chart(line, mark=Mark(1.000001, "chosen")))
    assert "chosen" not in texts(chart(line, mark=Mark(2, "chosen")))


def test_a_users_settings_neither_reach_our_charts_nor_change():
    shown = chart(Line((0, 1), (0, 1), BLUE, "a"), Line((1,), (0,), BLUE))
    usual = drawn([shown], "en")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "axes.spines.top": True}):
        assert drawn([shown], "en") == usual
        assert matplotlib.rcParams["font.size"] == 30
    assert " id=" not in usual[shown]
    assert "<style" not in usual[shown]


def test_thinned_ticks_keep_zero():
    ticks = ticks_for([-110_000, 60_000], "linear", "en")
    assert all(0 in ticks.thinned(length).labels for length in (60, 100, 140))
