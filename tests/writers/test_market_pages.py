import re
import shlex

import pytest

from report.cli import execute
from report.results import Results
from tests.documents import documents, page_text, pdf_pages
from tests.market_support import made_up_market, write_prices


@pytest.fixture(scope="module")
def prices(tmp_path_factory):
    return write_prices(tmp_path_factory.mktemp("prices"), made_up_market())


def run(arguments, prices, folder):
    assert (
        execute([*arguments, "--prices", str(prices), "--format", "none", "-o", str(folder)]) == 0
    )
    return Results.read(folder / "results.json")


@pytest.fixture(scope="module", params=["return", "direction"])
def results(request, prices, tmp_path_factory):
    command = "market AAA.KS --with SPY --end 2024-09-13 --methods full,lasso --jobs 1"
    command += f" --set resamples=0 market.predict={request.param}"
    return run(command.split(), prices, tmp_path_factory.mktemp("report"))


def test_korean_names_the_columns_in_korean(results):
    text = page_text(results, lang="ko").partition("featreport market")[0]
    assert "SPY 수익률" in text
    assert "AAA.KS 1일 전 수익률" in text
    assert not re.search(r"\b(return|range|gap|lag|next|direction|up)\b", text, re.ASCII)
    assert results.data.target in page_text(results)


def test_the_command_in_the_report_gives_the_same_numbers(results, prices, tmp_path):
    command = re.search(r"featreport (market .*) 자료\(SHA", page_text(results, lang="ko"))[1]
    again = run(shlex.split(command), prices, tmp_path)
    assert (again.methods, again.forecast) == (results.methods, results.forecast)


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_forecast_and_the_verdict_share_page_one(results, lang):
    files = documents(results, lang=lang, paper="Letter", format="none", brief=True)
    assert len(pdf_pages(files["brief.pdf"])) == 1
