"""What is made from the ledger: the index, the overviews, ledger.csv and the latest report."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import Any

from report.market.daily.archive import Archive
from report.market.daily.ledger import Entry
from report.market.daily.ranking import rank
from report.market.daily.renderers import Renderers
from report.market.daily.run import Run
from report.market.daily.track import track_record


def update_listings(run: Run, renderers: Renderers) -> None:
    archive = run.archive
    if not (outdated := archive.outdated()) or not (entries := archive.ledger.entries()):
        return
    renderer = renderers.renderer(archive.config.output)
    by_session = {
        session: list(group)
        for session, group in groupby(entries, key=lambda entry: entry.forecast.session)
    }
    if archive.market.targets:
        for session in outdated.keys() & by_session.keys():
            if archive.day(session).is_dir():
                page = renderer.page("overview.html.j2", **overview(archive, session, entries))
                run.put(archive.day(session), {"overview.html": page})

    documents = {session: archive.documents(session) for session in reversed(by_session)}
    files = {"ledger.csv": _ledger_csv(entries)}
    files["index.html"] = renderer.page(
        "index.html.j2",
        market=archive.market,
        track=track_record(entries),
        sessions=[(session, by_session[session], paths) for session, paths in documents.items()],
    )
    latest = next(filter(None, documents.values()), [])
    if archive.market.targets and latest:
        session = date.fromisoformat(latest[0].parent.name)
        context = overview(archive, session, entries) | {"folder": f"{session}/"}
        files["latest.html"] = renderer.page("overview.html.j2", **context)
    else:
        files |= {f"latest{path.suffix}": path.read_bytes() for path in latest}
    run.put(archive.root, files)
    for note in outdated.values():
        note.unlink()


def overview(archive: Archive, session: date, entries: Sequence[Entry]) -> dict[str, Any]:
    """What the overview page and its mail are filled with."""
    targets, fdr = archive.market.targets, archive.config.study.fdr
    present = [entry for entry in entries if entry.forecast.session == session]
    return {
        "session": session,
        "folder": "",
        "ranking": rank(present, len(targets), fdr),
        "documents": {entry.ticker: archive.documents(session, entry.ticker) for entry in present},
        "absent": sorted(set(targets) - {entry.ticker for entry in present}),
        "tried": max(len(targets), len(present)),
        "fdr": fdr,
    }


def _ledger_csv(entries: Sequence[Entry]) -> bytes:
    from report.render.exports import table_csv

    rows = [
        {"ticker": entry.ticker}
        | entry.forecast.model_dump(mode="json")
        | {"kind": "live" if entry.live else "backfilled", "recorded": entry.recorded.isoformat()}
        | {"outcome": entry.outcome}
        for entry in entries
    ]
    return table_csv([*map(list, rows[:1]), *(list(row.values()) for row in rows)])
