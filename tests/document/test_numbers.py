import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from report.document import numbers
from report.document.korean import with_particle
from report.document.names import shortened
from report.document.ruler import text_width

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.0, "0"), (None, "–"), (12, "12"), (-0.12345, "−0.123"), (99.96, "100"), (23456.7, "23,457"),
     (1.234e-8, "1.23×10⁻⁸"), (-5e15, "−5.00×10¹⁵")],
)  # fmt: skip
def test_number(value, text):
    assert numbers.number(value) == text


@seeded
@given(st.floats(1e-30, 1e30), st.sampled_from([1, -1]))
def test_a_number_reads_back_to_three_digits(size, sign):
    text = numbers.number(sign * size).replace(",", "").replace("×10", "e")
    plain = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789"))
    assert float(plain) == pytest.approx(sign * size, rel=5.1e-3, abs=0)


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 0.0001, 0.004, 0.05, 0.219, 0.996, 0.9999, 1]
    expected = ["0%", "<0.1%", "0.4%", "5%", "22%", "99.6%", ">99.9%", "100%"]
    assert [numbers.percent(share) for share in shares] == expected


def test_columns_line_up():
    assert numbers.column([55.84, 7.0, None]) == (["55.8", "7.0", "–"], "")
    assert numbers.column([2.5e9, 3e8]) == (["2.50", "0.30"], " ×10⁹")
    assert numbers.column([1.0, 2.0]) == (["1", "2"], "")
    assert numbers.mixed([65.81, 0.0039]) == ["65.8100", "0.0039"]


def test_close_values_are_told_apart():
    assert numbers.apart(37.7712, 37.7749) == ("37.771", "37.775")
    assert numbers.apart(1954.0, 2001.0, years=True) == ("1954", "2001")
    assert numbers.apart(1954.0, 2001.0) == ("1,954", "2,001")


def test_dates_are_local():
    assert numbers.day("2024-09-23", "en") == "23 September 2024"
    assert numbers.day("2024-09-23", "ko") == "2024년 9월 23일"


@pytest.mark.parametrize(
    ("word", "particle", "ending"),
    [("가격", "은", "은"), ("나이", "은", "는"), ("매출", "으로", "로"), ("가격", "으로", "으로"),
     ("가격(원화)", "이", "이"), ("s3", "과", "과"), ("s5", "과", "와"), ("bmi", "이", "가"),
     ("alcohol", "을", "을"), ("income", "이", "이"), ("target", "은", "은"), ("bp", "은", "는"),
     ("PER", "이", "이"), ("price", "을", "를"), ("rate %", "이", "가"), ("purpose_", "은", "는"),
     ("売上高", "은", "은(는)"), ("売上高", "으로", "(으)로")],
)  # fmt: skip
def test_korean_particles(word, particle, ending):
    assert with_particle(word, particle) == word + ending


@seeded
@given(st.lists(st.text("ab", min_size=1, max_size=4), min_size=2, unique=True), st.integers(0, 60))
def test_shortened_names_fit_and_stay_distinct(parts, position):
    names = ["x" * position + part + "y" * (60 - position) for part in parts]
    short = shortened(names, ems=9)
    assert len(set(short.values())) == len(names)
    assert max(text_width(label, 1) for label in short.values()) <= 9
