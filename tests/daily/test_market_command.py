import json

import pytest

from report.cli import execute
from tests.market_support import MORNING


def market(desk, *arguments):
    quick = ["--methods", "full", "--format", "html", "--set", "resamples=0"]
    return execute(["market", *arguments, "-o", str(desk.reports), *quick])


def test_an_end_in_the_past_is_followed_by_the_next_sessions_forecast(desk, capsys):
    prices = ["--prices", str(desk.folder / "prices"), "--start", "2023-01-10"]
    assert market(desk, "AAA.KS", "--with", "^KS11,SPY", *prices, "--end", "2024-09-13") == 0
    results = desk.results("")
    assert (results["forecast"]["for"], results["market"]["when"]) == ("2024-09-19", "before-open")
    assert results["verdict"]["confirmed"] == [["SPY return"]]
    assert "forecast for 19 September 2024" in capsys.readouterr().out
    assert str(desk.folder) not in json.dumps(results)


def test_old_files_are_reported_on_as_of_their_last_bar(desk, capsys):
    assert market(desk, "AAA.KS", "--prices", str(desk.folder / "prices")) == 0
    assert desk.results("")["forecast"]["for"] == "2025-01-02"
    assert "These prices are old" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reply", "code", "message"),
    [("unknown", 2, "does not know"), ((429, ""), 1, "rate limit"), (None, 1, "down")],
)
def test_each_failure_of_yahoo_has_its_message_and_no_report(
    desk, yahoo, capsys, reply, code, message
):
    yahoo.replies = {"AAA.KS": desk.bars["AAA.KS"]} | (
        {} if reply == "unknown" else {"NOPE": reply}
    )
    assert market(desk, "AAA.KS", "--with", "NOPE", "--now", MORNING) == code
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not desk.reports.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["../secret"], "a ticker holds only"),
        (["SPY", "--now", "tomorrow"], "--now takes"),
        (["SPY", "--start", "2024-02-30"], "market.start"),
        (["SPY", "--start", "2024-02-01", "--end", "2024-01-01"], "must come before"),
    ],
)
def test_mistakes(desk, capsys, arguments, message):
    assert market(desk, *arguments, "--prices", str(desk.folder / "prices")) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("source", ["market", "table"])
def test_a_single_report_is_mailed(desk, smtp, source):
    desk.configure(mail=smtp.settings, market={"end": "2024-09-20"})
    if source == "table":
        data = '[data]\npath = "prices/SPY.csv"\ntarget = "Close"\n[study]'
        desk.config.write_text(data + desk.config.read_text().partition("[study]")[2])
    assert execute(["run", str(desk.config)]) == 0
    ((_, message),) = smtp.messages
    assert [part.get_filename() for part in message.iter_attachments()] == ["report.html"]
    assert ("AAA.KS" if source == "market" else "Close") in message["Subject"]
