"""What is made from the ledger: the index, the overviews, ledger.csv and the latest report."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby

from report.market.daily.ledger import Entry
from report.market.daily.renderers import Renderers
from report.market.daily.run import Run


def update_listings(run: Run, renderers: Renderers) -> None:
    archive = run.archive
    if not (outdated := archive.outdated()) or not (entries := archive.ledger.entries()):
        return
    from report.market.daily.index import index_page
    from report.market.daily.overview import Overview

    renderer = renderers.renderer(archive.config.output)
    t = renderer.wording
    by_session = {
        session: list(group)
        for session, group in groupby(entries, key=lambda entry: entry.forecast.session)
    }
    if archive.market.targets:
        for session in outdated.keys() & by_session.keys():
            if archive.day(session).is_dir():
                page = renderer.page(Overview.of(archive, session, entries).page(t))
                run.put(archive.day(session), {"overview.html": page})

    documents = {session: archive.documents(session) for session in reversed(by_session)}
    files = {"ledger.csv": _ledger_csv(entries)}
    files["index.html"] = renderer.page(index_page(t, archive.market, by_session, documents))
    latest = next(filter(None, documents.values()), [])
    if archive.market.targets and latest:
        session = date.fromisoformat(latest[0].parent.name)
        overview = Overview.of(archive, session, entries)
        files["latest.html"] = renderer.page(overview.page(t, folder=f"{session}/"))
    else:
        files |= {f"latest{path.suffix}": path.read_bytes() for path in latest}
    run.put(archive.root, files)
    for note in outdated.values():
        note.unlink()


def _ledger_csv(entries: Sequence[Entry]) -> bytes:
    from report.writers.exports import table_csv

    rows = [
        {"ticker": entry.ticker}
        | entry.forecast.model_dump(mode="json")
        | {"kind": "live" if entry.live else "backfilled", "recorded": entry.recorded.isoformat()}
        | {"outcome": entry.outcome}
        for entry in entries
    ]
    return table_csv([*map(list, rows[:1]), *(list(row.values()) for row in rows)])
