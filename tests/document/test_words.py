import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from report.document.names import shortened
from report.document.ruler import text_width
from report.scales import scale_order
from tests.documents import page_text
from tests.tables import linear_table, quick

SCALES = [
    "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree|Don't know",
    "Very dissatisfied|Somewhat dissatisfied|Neutral|Somewhat satisfied|Very satisfied",
    "Not at all likely|Not very likely|Somewhat likely|Very likely|Extremely likely",
    "Never|Rarely|Sometimes|Often|Always|(missing)",
    "Very poor|Poor|Fair|Good|Very good|Excellent",
    "Low|Medium|High",
    "-10 to -5|-5 to 0|0 to 5",
    "Less than 6 months|6-11 months|1-2 years|More than 2 years",
    "500k|1m|2m",
    "Under 18|18-29|30-44|45-64|65+",
    "<$5,000|$5,000-$19,999|$20,000 or more",
    "전혀 그렇지 않다|그렇지 않다|보통이다|그렇다|매우 그렇다",
    "매우 불만족|불만족|보통|만족|매우 만족",
]


@pytest.mark.parametrize("scale", SCALES)
def test_a_scale_keeps_its_order(scale):
    shuffled = sorted(scale.split("|"))
    assert "|".join(shuffled[at] for at in scale_order(shuffled)) == scale


@pytest.mark.parametrize(
    "levels", ["red|green|blue", "Highland|Lowland|Coast", "Good|Better|(other)"]
)
def test_other_levels_are_no_scale(levels):
    assert scale_order(levels.split("|")) is None


def test_questions_keep_the_words_that_set_them_apart():
    asked = "How satisfied were you with the {} during your most recent stay?"
    short = shortened([asked.format(part) for part in ("breakfast", "front desk", "bed")], 17)
    assert list(short.values()) == ["…breakfast…", "…front desk…", "…the bed during…"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sets(
        st.lists(
            st.sampled_from(["a", "how", "much", "satisfaction", "가격"]), min_size=1, max_size=14
        ).map(" ".join),
        max_size=8,
    )
)
def test_short_names_fit_and_differ(names):
    short = shortened(sorted(names), 17)
    assert len(set(short.values())) == len(names)
    assert all(text_width(name, 1) <= 17 for name in short.values())


def test_a_survey_in_words_gives_the_answer_of_its_numbers():
    answers = np.array(SCALES[0].split("|"))
    frame = linear_table(500, 3).rank(pct=True).mul(4.999).astype(int)
    asked = {
        "x0": "Q1. My manager gives me useful feedback on my work on a regular basis",
        "x1": "Q2. I often feel that my workload is more than I can manage",
        "y": "Overall, I would recommend this company as a place to work",
    }
    worded = frame.apply(lambda column: answers[column])
    worded.loc[:9, "y"], frame.loc[:9, "y"] = "Don't know", np.nan
    results, coded = (
        quick(worded.rename(columns=asked), asked["y"]),
        quick(worded.assign(y=frame.y + 1)),
    )
    assert results.methods["full"].test == pytest.approx(coded.methods["full"].test)
    text = page_text(results, sections=())
    assert (
        "“Q1. My manager gives me useful feedback" in text
        and "confirmed links to the outcome" in text
    )
    assert "count from 1 (“Strongly disagree”) to 5 (“Strongly agree”)" in text
    assert len(quick(worded, task="classification").data.classes) == 6
    refitted = clone(results.estimator).fit(worded.rename(columns=asked), worded.y)
    assert refitted.predict(worded.rename(columns=asked)).mean() == pytest.approx(3, abs=0.1)
