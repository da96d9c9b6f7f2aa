import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from report.document.names import shortened
from report.document.ruler import text_width
from report.document.scales import scale_order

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
