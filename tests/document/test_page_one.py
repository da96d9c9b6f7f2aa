from dataclasses import FrozenInstanceError, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from report.config.output import OutputOptions
from report.document.compose import compose
from report.document.context import context_of
from report.document.leaders import in_order, leaders
from report.document.page_one.plan import Candidate, Wishes, plan_page
from report.document.wording import Wording

ROW = 20
WISHES = Wishes(confirmed=0, shapes=3, shapes_height=200, gains=True, gains_height=150)


def plan(room, confirmed, others=30, **wishes):
    by_status = {"confirmed": ["c"] * confirmed, "uncertain": [], "no_evidence": ["n"] * others}
    choices = (leaders(by_status, rows) for rows in range(2, 27))
    candidates = (Candidate(choice, ROW * len(in_order(choice))) for choice in choices)
    return plan_page(room, candidates, replace(WISHES, confirmed=confirmed, **wishes))


def test_a_chart_goes_before_rows_without_evidence():
    planned = plan(room=360, confirmed=3)
    assert (len(in_order(planned.leaders)), planned.shapes, planned.gains) == (8, 3, False)


def test_a_leading_confirmed_variable_goes_before_a_chart():
    planned = plan(room=300, confirmed=6)
    assert (len(planned.leaders["confirmed"]), planned.shapes) == (6, 0)


def test_with_nothing_confirmed_the_methods_gains_are_shown():
    planned = plan(room=300, confirmed=0, shapes=0)
    assert (len(in_order(planned.leaders)), planned.gains) == (7, True)


def test_a_short_table_is_given_air_and_taller_charts():
    planned = plan(room=600, confirmed=2, others=0)
    assert (planned.shapes, planned.gains, planned.roomy, planned.growth) == (3, True, True, 60)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.integers(120, 900), st.integers(0, 40), st.integers(1, 40), st.booleans())
def test_a_plan_never_takes_more_than_its_room(room, confirmed, others, gains):
    planned = plan(room, confirmed, others, gains=gains, shapes=min(confirmed, 3))
    rows = len(in_order(planned.leaders)) * (ROW + 4.5 * planned.roomy)
    assert rows + (200 + planned.growth) * bool(planned.shapes) + 150 * planned.gains <= room


def test_the_screen_and_the_paper_share_one_frozen_set_of_charts(awkward):
    wording = Wording(OutputOptions())
    screen, paper = (compose(context_of(awkward, wording, on)) for on in (True, False))
    assert screen.charts() == paper.charts() != []
    assert screen.front == paper.front
    with pytest.raises(FrozenInstanceError):
        screen.title = "another"
