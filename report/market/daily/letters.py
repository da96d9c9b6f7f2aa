"""What each kind of mail says."""

from collections.abc import Iterable, Mapping

from report.delivery.mail import Letter
from report.document import forecasts
from report.document.blocks import Text
from report.document.context import context_of
from report.document.names import visible
from report.document.ruler import plain
from report.document.summary import summary_lines
from report.document.wording import Wording
from report.market.daily.overview import Overview
from report.results import Results


def report_letter(wording: Wording, results: Results, files: Mapping[str, bytes]) -> Letter:
    """The PDF is attached, or the HTML where there is none."""
    context = context_of(results, wording)
    t, title, lines = context.t, wording.output.title, list[Text](summary_lines(context))
    subject = title or t("mail.subject.table", target=results.data.target)
    if results.market and (forecast := results.forecast):
        subject = t(
            "mail.subject.market",
            name=title or results.market.ticker,
            session=forecast.session,
            call=forecasts.call(t, forecast),
            interval=forecasts.interval(forecast),
        )
        lines.append(t("market.advice"))
    names = [name for name in ("report.pdf", "report.html") if name in files]
    return _letter(subject, lines, {name: files[name] for name in names[:1]})


def overview_letter(t: Wording, overview: Overview, files: Mapping[str, bytes]) -> Letter:
    return _letter(overview.subject(t), overview.lines(t), files)


def alert_letter(t: Wording, job: str, failures: Iterable[str]) -> Letter:
    return _letter(t("mail.subject.alert", name=job), [*failures, t("mail.retry")], {})


def _letter(subject: Text, lines: Iterable[Text], attached: Mapping[str, bytes]) -> Letter:
    return Letter(visible(plain(subject)), "\n\n".join(map(plain, lines)), attached)
