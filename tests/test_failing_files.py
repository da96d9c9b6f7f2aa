"""Each small input in the form of a real export gives its right value."""

import json
import re

import pytest
from pytest import approx

import report
from report.cli import execute
from report.config.reading import ReadOptions
from report.tables import read_table
from tests.documents import page_text, pdf_pages
from tests.market_support import cache_home, own_cache  # noqa: F401
from tests.tables import quick


@pytest.fixture
def read(data):
    return lambda name, **options: read_table(data / "failing" / name, ReadOptions(**options)).frame


@pytest.mark.parametrize(
    ("name", "rows", "names"),
    [
        ("kosis_wide.csv", 20, ["행정구역별", "2022 보유율 (%)", "2023 가구수 (가구)"]),
        ("surveymonkey_response_row.csv", 40, ["RespondentID", "Do you cycle?"]),
        ("surveymonkey_multiselect.csv", 40, ["Do you cycle?", "Rate these shops. Market"]),
        ("merged_two_row_header.xlsx", 30, ["송금 보낼때", "송금 받을때"]),
        ("pivot_subtotals.xlsx", 32, ["Region"]),
        ("merged_cells_down.xlsx", 32, ["Region"]),
        ("eurostat_flags.tsv", 40, ["2021", "2020"]),
        ("gbk_prices.csv", 30, ["日期", "收盘价"]),
        ("shift_jis.csv", 30, ["年月日", "平均気温(℃)"]),
        ("delta_strings.parquet", 30, ["shop", "a", "y"]),
    ],
)  # fmt: skip
def test_rows_and_whole_columns(read, name, rows, names):
    assert read(name)[names].count().tolist() == [rows] * len(names)


def test_values(read):
    assert set(read("surveymonkey_response_row.csv")["Do you cycle?"]) == {"No", "Yes"}
    assert read("eurostat_flags.tsv")["2021"][:2].tolist() == [6.1, 53.7]
    assert read("qualtrics_multiselect_values.csv", decimal=".")["Q1"][2] == "2,4"
    assert len(read("lookup_box_and_footnotes.xlsx", header_row=9)) == 25
    assert read("tradingview_1960s/AAA.csv", dates="time")["time"].dt.normalize().nunique() == 58


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("lookup_box_and_footnotes.xlsx", "second table starts at row 9"),
        ("ga4_sections.csv", r"second table starts at row 30.*last_row=26.*header_row=30"),
        ("comments.arff", "ARFF, which is not read"),
        ("qualtrics_multiselect_values.csv", "'Q1'.*list of choices"),
    ],
)
def test_stops(read, name, cause):
    with pytest.raises(report.UserError, match=cause):
        read(name)


def test_subtotals_give_no_skill_and_case_no_classes(data):
    pivot = report.analyze(data / "failing/pivot_subtotals.xlsx", "Sum of Sales")
    assert (pivot.data.rows, pivot.verdict.beats_baseline) == (32, False)
    bought = report.analyze(data / "failing/mixed_case_target.csv", "bought", methods="full")
    assert list(bought.data.classes) == ["No", "Yes"]


@pytest.fixture
def market(data, tmp_path, capsys):
    def market(ticker, folder, end="2024-06-28"):
        words = ["market", ticker, "--prices", str(data / "failing" / folder), "--end", end]
        code = execute([*words, "--methods", "full", "--format", "pdf", "-o", str(tmp_path)])
        if code:
            return code, capsys.readouterr().err
        page = " ".join(pdf_pages((tmp_path / "report.pdf").read_bytes())[0].split())
        return json.loads((tmp_path / "results.json").read_bytes()), page

    return market


@pytest.mark.parametrize(
    ("ticker", "folder", "interval", "said"),
    [
        ("AAA", "tradingview", (96.29, 99.50), "97.88"),
        ("AAA.L", "pence_days", (502.73, 523.56), "26 June 2024 and 25 June 2024"),
        ("AAA", "split_not_in_adj", (96.29, 99.50), "18 June 2024 is taken as a share split"),
        ("AAA", "negative_adj", (96.29, 99.50), "from 23 April 2024 to 18 June 2024"),
    ],
)
def test_bad_bars(market, ticker, folder, interval, said):
    results, page_one = market(ticker, folder)
    assert (results["forecast"]["low"], results["forecast"]["high"]) == approx(interval, abs=0.006)
    assert said in page_one


def test_weekly_bars_and_a_volume_with_its_unit(market):
    code, message = market("AAA", "weekly", "2024-06-24")
    assert code == 2 and "weekly" in message
    assert "AAA-USD volume" in market("AAA-USD", "volume_btc")[0]["methods"]["full"]["coefficients"]


@pytest.mark.slow
def test_repeat_customers_are_not_named(data, tmp_path):
    paths = report.publish(report.analyze(data / "failing/repeat_customers.csv", "y"), tmp_path)
    for path in paths:
        content = path.read_bytes()
        text = "".join(pdf_pages(content)) if path.suffix == ".pdf" else content.decode()
        assert not re.search(r"example\.com|rare condition|patient \d", text), path.name


def first_page(data, file, target, **options):
    results = quick(data / "failing" / file, target)
    return results, page_text(results, sections=["effects"], **options)


def test_a_birth_date_leads(data):
    results, text = first_page(data, "birth_date.csv", "cost")
    first = results.verdict.features[0]
    assert (first.columns, first.importance) == (["birth_date"], approx(0.89, abs=0.01))
    assert re.search(r"as birth_date goes from \w+ 1961 to \w+ 1987", text)


def test_a_sign_up_date_is_not_time(data):
    results, text = first_page(data, "signup_date.csv", "churn")
    assert (results.verdict.confirmed[0], results.split.kind) == (["signup_date"], "stratified")
    assert "from Mar 2021 to Feb 2023" in text


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_long_questions_can_be_read(data, lang):
    target = "How likely, if at all, are you to go back to the shop you use most often?"
    results, text = first_page(data, "long_questions.csv", target, lang=lang)
    assert all(column.name in text for column in results.data.columns)
    assert "…prices…" in text and "…opening hours…" in text


def test_a_contrast_is_against_a_real_level(data):
    assert "“30-44” against “18-29”" in first_page(data, "missing_as_reference.csv", "score")[1]


def test_a_rating_scale_keeps_its_order(data):
    _, text = first_page(data, "likert.csv", "score")
    assert re.search(
        r"Strongly disagree [^A-Z]*Disagree [^A-Z]*Neutral [^A-Z]*Agree [^A-Z]*Strongly", text
    )
