"""Sends mail through SMTP, over TLS whose certificate is verified."""

import mimetypes
import os
import smtplib
import ssl
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email import policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from report.config.mail import MailOptions
from report.errors import ReportError, UserError

_TIMEOUT = 60


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str
    attachments: Mapping[str, bytes] = field(default_factory=dict)


def _password(options: MailOptions) -> str:
    secret = os.environ.get(options.password_env, "")
    if options.user and not secret:
        raise UserError(f"Put the password of mail.user in the variable {options.password_env}.")
    if options.user and not (options.user + secret).isascii():
        raise UserError("The mail user and password must be ASCII. Use an app password.")
    return secret


def send(letter: Letter, recipients: Sequence[str], options: MailOptions) -> list[str]:
    """Gives the recipients that the server refused."""
    secret = _password(options)
    server = f"{options.host}:{options.port}"
    try:
        with closing(_connect(options)) as smtp:
            if options.user:
                smtp.login(options.user, secret)
            refused = smtp.send_message(_compose(letter, recipients, options))
            with suppress(OSError):  # the mail is accepted, and must not be sent again
                smtp.quit()
    except smtplib.SMTPRecipientsRefused:
        return list(recipients)
    except smtplib.SMTPAuthenticationError:
        raise UserError(
            f"{server} refused the login. Check mail.user and {options.password_env}."
        ) from None
    except ssl.SSLCertVerificationError as error:
        raise ReportError(
            f"Mail was not sent: the certificate of {server} is not trusted "
            f"({error.verify_message}). Check mail.host, or set mail.ca_file."
        ) from None
    except OSError as error:
        reason = " ".join(str(error).split()).rstrip(".")
        reason = reason.replace(secret, "***") if secret else reason
        raise ReportError(f"Mail was not sent through {server}: {reason}.") from None
    return list(refused)


def _connect(options: MailOptions) -> smtplib.SMTP:
    try:
        context = ssl.create_default_context(cafile=options.ca_file)
    except OSError as error:
        raise UserError(f"Cannot use mail.ca_file {options.ca_file}: {error.strerror}.") from None
    security = options.security or ("tls" if options.port == 465 else "starttls")
    if security == "tls":
        return smtplib.SMTP_SSL(options.host, options.port, timeout=_TIMEOUT, context=context)
    smtp = smtplib.SMTP(options.host, options.port, timeout=_TIMEOUT)
    if security == "starttls":
        try:
            smtp.starttls(context=context)
        except OSError:
            smtp.close()
            raise
    return smtp


def _compose(letter: Letter, recipients: Sequence[str], options: MailOptions) -> EmailMessage:
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    # A header takes "=?" as the start of encoded text, which could decode to a line break.
    message["Subject"] = " ".join(letter.subject.split()).replace("=?", "= ?")
    message["From"] = options.sender
    message["To"] = ", ".join(recipients)
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=options.sender.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(letter.text)
    for name, content in letter.attachments.items():
        kind, _, subkind = (mimetypes.guess_type(name)[0] or "").partition("/")
        message.add_attachment(content, kind, subkind, filename=name)
    return message
