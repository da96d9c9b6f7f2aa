import pytest

from tests.market_support import MORNING, free_port

TUESDAY = "2024-09-24T07:30+09:00"


def test_the_summary_is_the_body_and_the_pdf_is_attached_once(desk, smtp):
    desk.configure(mail=smtp.settings, output={"format": "pdf"})
    desk.succeed()
    desk.succeed()
    ((recipients, message),) = smtp.messages
    (attachment,) = message.iter_attachments()
    assert recipients == ["reader@example.com"]
    assert attachment.get_content_type() == "application/pdf"
    assert attachment.get_content() == (desk.reports / "2024-09-23" / "report.pdf").read_bytes()
    assert message["Subject"].startswith("AAA.KS, 23 Sep")
    body = message.get_body().get_content()
    assert f"{desk.results()['forecast']['value']:.2f}" in body
    assert "SPY return" in body
    for path in desk.reports.rglob("*"):
        assert path.is_dir() or smtp.PASSWORD.encode() not in path.read_bytes()
    assert b"example.com" not in b"".join(desk.files().values())


@pytest.mark.parametrize("retry", ["2024-09-13T08:30+09:00", "2024-09-16T07:30+09:00"])
def test_a_failed_send_is_retried_without_rebuilding(desk, smtp, retry):
    desk.configure(mail=smtp.settings | {"port": free_port()})
    assert "Mail was not sent" in str(desk.fail("2024-09-13T07:30+09:00"))
    (desk.folder / "prices" / "AAA.KS.csv").unlink()
    desk.configure(mail=smtp.settings)
    assert "Mailed the report for 2024-09-13" in desk.succeed(retry)
    assert len(smtp.messages) == 1


def test_only_a_refused_recipient_is_tried_again(desk, smtp):
    desk.configure(mail=smtp.settings | {"to": ["a@example.com", "b@example.com"]})
    smtp.refused = {"b@example.com"}
    assert "refused b@example.com" in str(desk.fail())
    smtp.refused = set()
    desk.succeed()
    assert [to for to, _ in smtp.messages] == [["a@example.com"], ["b@example.com"]]


def test_an_address_that_stays_refused_holds_up_no_later_report(desk, smtp):
    desk.configure(mail=smtp.settings | {"to": ["a@example.com", "b@example.com"]})
    smtp.refused = {"b@example.com"}
    desk.fail()
    desk.fail(TUESDAY)
    assert [to for to, _ in smtp.messages] == [["a@example.com"]] * 2


def test_the_owner_is_told_of_a_failure_once(desk, smtp):
    desk.configure(mail=smtp.settings | {"alert": "owner@example.com"}, output={"lang": "ko"})
    desk.write_prices(**{"AAA.KS": desk.bars["AAA.KS"][:"2024-09-13"]})
    desk.fail()
    desk.fail()
    ((recipients, message),) = smtp.messages
    assert (recipients, message["Subject"]) == (
        ["owner@example.com"],
        "featreport 실패: daily.toml",
    )
    assert "stale" in message.get_content()


def test_the_owner_is_told_even_if_the_ledger_cannot_be_used(desk, smtp):
    desk.configure(mail=smtp.settings | {"alert": "owner@example.com"})
    (desk.reports / ".featreport" / "ledger.sqlite").mkdir(parents=True)
    desk.fail()
    ((_, message),) = smtp.messages
    assert "ledger.sqlite" in message.get_content()


def test_an_old_mail_that_is_never_taken_holds_up_no_later_report(desk, smtp):
    smtp.rejected = "23 Sep"
    desk.configure(mail=smtp.settings)
    desk.fail()
    desk.fail(TUESDAY)
    ((_, message),) = smtp.messages
    assert "24 Sep" in message["Subject"]


def test_each_exchange_of_a_watch_list_is_mailed_before_its_own_open(desk, smtp):
    market = {"target": None, "targets": ["AAA.KS", "BBB.KS", "SPY"], "when": "before-open"}
    desk.configure(mail=smtp.settings, market=market)
    for now, mails in [(MORNING, 1), (MORNING, 1), ("2024-09-23T08:00-04:00", 2)]:
        desk.succeed(now)
        assert len(smtp.messages) == mails
