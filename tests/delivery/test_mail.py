# ruff: noqa: F811
import pytest

from report.config.load import validate
from report.config.mail import MailOptions
from report.delivery.mail import Letter, send
from report.errors import ReportError, UserError
from tests.market_support import smtp  # noqa: F401

LETTER = Letter("제목", "본문", {"report.pdf": b"%PDF"})


def deliver(box, letter=LETTER, **changed):
    options = validate(MailOptions, box.settings | changed)
    return send(letter, options.to, options)


@pytest.mark.parametrize("smtp", ["starttls", "tls"], indirect=True)
def test_a_certificate_is_verified(smtp):
    for changed in ({"ca_file": None}, {"host": "localhost"}):
        with pytest.raises(ReportError, match=r"certificate .* is not trusted"):
            deliver(smtp, **changed)
    assert smtp.messages == []
    deliver(smtp)
    ((_, message),) = smtp.messages
    assert (message["Subject"], message.get_body().get_content().strip()) == ("제목", "본문")


@pytest.mark.parametrize("smtp", ["none"], indirect=True)
def test_a_server_without_tls_gets_nothing_unless_it_is_local_and_asked_for(smtp):
    with pytest.raises(ReportError, match="STARTTLS"):
        deliver(smtp, security=None)
    assert smtp.messages == []
    deliver(smtp, security="none")
    assert len(smtp.messages) == 1
    with pytest.raises(UserError, match="only for a mail server on this machine"):
        validate(MailOptions, smtp.settings | {"host": "mail.example.com"})


@pytest.mark.parametrize(
    ("secret", "message"),
    [("wrong-secret", "refused the login"), ("비밀", "ASCII"), ("", "Put the")],
)
def test_a_bad_password_is_not_shown(smtp, monkeypatch, secret, message):
    monkeypatch.setenv("FEATREPORT_SMTP_PASSWORD", secret)
    with pytest.raises(UserError, match=message) as caught:
        deliver(smtp)
    assert not secret or secret not in str(caught.value)


@pytest.mark.parametrize("subject", ["a\r\nBcc: x@example.com", "=?utf-8?q?a=0D=0ABcc:_x?="])
def test_a_subject_stays_a_subject(smtp, subject):
    deliver(smtp, Letter(subject, ""))
    ((recipients, message),) = smtp.messages
    assert (recipients, message["Bcc"]) == (["reader@example.com"], None)
    assert "Bcc" in message["Subject"]


def test_a_busy_server_is_a_failure(smtp):
    smtp.busy = True
    with pytest.raises(ReportError, match="Try again later"):
        deliver(smtp)


@pytest.mark.parametrize("address", ["a", "a@b\nBcc: c@d", "A <a@b>"])
def test_an_address_is_plain(address):
    with pytest.raises(UserError, match="plain address"):
        validate(MailOptions, {"to": [address], "from": "a@b", "host": "localhost"})
