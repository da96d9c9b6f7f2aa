"""Decides which mail is owed, and sends it. A run that owes none loads no wording."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from report.config.mail import MailOptions
from report.delivery.mail import Letter, send
from report.errors import ReportError
from report.market.daily.archive import Archive
from report.market.daily.renderers import Renderers
from report.market.daily.run import Run

if TYPE_CHECKING:
    from report.document.wording import Wording
    from report.results import Results

_ALERT = "failure"


def mail_report(
    results: "Results", files: Mapping[str, bytes], t: "Wording", mail: MailOptions
) -> None:
    """For a report that is made once."""
    from report.market.daily.letters import report_letter

    _refuse(send(report_letter(t, results, files), mail.to, mail))


def queue_reports(archive: Archive, reports: Iterable[tuple[date, str]]) -> None:
    """Each target is owed on its own, so one that joins a watch-list's overview late is told."""
    if mail := archive.config.mail:
        archive.ledger.queue_mail([f"{session} {ticker}" for session, ticker in reports], mail.to)


def send_reports(run: Run, renderers: Renderers) -> None:
    """Sends what is on disk, so a retry builds nothing."""
    archive, mail = run.archive, run.archive.config.mail
    if not mail:
        return
    refused: list[str] = []
    # The newest first, so that an old mail that the server will never take holds up no other.
    for session, owed in sorted(_owed(archive).items(), reverse=True):
        if recipients := [one for one in mail.to if any(one in some for some in owed.values())]:
            bounced = send(_daily_letter(archive, session, renderers), recipients, mail)
            refused += bounced
            if accepted := set(recipients) - set(bounced):
                archive.ledger.mark_sent(owed, accepted)
                run.tell(f"Mailed the report for {session}.")
    _refuse(refused)


def _owed(archive: Archive) -> dict[date, dict[str, list[str]]]:
    """For each session: the subjects whose report is written, and who lacks them."""
    owed: dict[date, dict[str, list[str]]] = {}
    for subject, recipients in archive.ledger.unsent_mail().items():
        day, _, ticker = subject.partition(" ")
        if day != _ALERT:
            session = date.fromisoformat(day)
            listed = not archive.market.targets or session not in archive.outdated()
            if listed and (archive.folder(ticker, session) / "results.json").is_file():
                owed.setdefault(session, {})[subject] = recipients
    return owed


def send_alert(run: Run, today: date, renderers: Renderers) -> None:
    """The same failure is told once a day, or each time if the ledger is what fails."""
    archive, mail = run.archive, run.archive.config.mail
    if not (mail and mail.alert and run.failures):
        return
    failures = [f"{event.subject}: {event.news}" for event in run.failures]
    subject = " ".join([_ALERT, str(today), *failures])
    with suppress(ReportError):
        archive.ledger.queue_mail([subject], mail.alert)
        if subject not in archive.ledger.unsent_mail():
            return
    from report.market.daily.letters import alert_letter

    t = renderers.renderer(archive.config.output).wording
    refused = send(alert_letter(t, run.name, failures), mail.alert, mail)
    with suppress(ReportError):
        archive.ledger.mark_sent([subject], mail.alert)
    _refuse(refused)


def _refuse(refused: list[str]) -> None:
    if refused:
        raise ReportError(f"The mail server refused {', '.join(sorted(set(refused)))}.")


def _daily_letter(archive: Archive, session: date, renderers: Renderers) -> Letter:
    from report.market.daily.letters import overview_letter, report_letter
    from report.market.daily.overview import Overview
    from report.results import Results

    t = renderers.renderer(archive.config.output).wording
    files = {path.name: path.read_bytes() for path in archive.documents(session)}
    if archive.market.targets:
        return overview_letter(t, Overview.of(archive, session, archive.ledger.entries()), files)
    return report_letter(t, Results.read(archive.day(session) / "results.json"), files)
