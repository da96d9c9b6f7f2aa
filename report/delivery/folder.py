"""The one place that writes to users' folders.

It replaces only featreport's own files, each whole or not at all, one run at a time. A report on
other data, and a file of ours that someone has edited, move to a folder under `earlier/`.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from report.delivery.ownership import STATE, Author, author_of, checksum, record_of, record_path
from report.errors import ReportError, UserError

if TYPE_CHECKING:
    from report.results import Results

RESULTS = "results.json"
# The results come last, here and in every move, since they are what marks a report as there.
REPORT_FILES = (
    "report.pdf", "brief.pdf", "report.html",
    "features.csv", "scores.csv", "predictions.csv", RESULTS,
)  # fmt: skip
LISTING_FILES = ("index.html", "ledger.csv", "latest.html", "latest.pdf", "overview.html")
# What a file of earlier results is called when a new run on the same data does not make it again.
SUPERSEDED = {name: name.replace(".", ".earlier.") for name in REPORT_FILES}
LOCK_SECONDS = 120


@dataclass(frozen=True)
class Written:
    paths: list[Path]
    earlier: Path | None = None
    """The folder to which files that were in the way have moved."""

    @property
    def news(self) -> str:
        return f"The earlier files are kept in {self.earlier}" if self.earlier else ""


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Fails, before any work is done, where `write_files` would. It leaves nothing behind."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    try:
        tempfile.TemporaryFile(dir=existing).close()
        _refuse_others_files(folder, {name: author_of(folder / name) for name in names})
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder with -o."
        ) from None


def write_files(folder: Path, files: Mapping[str, bytes]) -> Written:
    """All files are on disk before the first takes its name, so a full disk changes none."""
    with writing(folder), _one_run_at_a_time(folder), _drafts(folder) as drafts:
        known = {*files, *REPORT_FILES, *SUPERSEDED.values(), *LISTING_FILES}
        authors = {name: author_of(folder / name) for name in known}
        _refuse_others_files(folder, {name: authors[name] for name in files})
        kept, superseded = _in_the_way(folder, files, authors)

        own = [folder / name for name in known if authors[name] is Author.FEATREPORT]
        record = record_path(folder)
        for name, content in {**files, record.name: record_of(own, files.values())}.items():
            _save(drafts / name, content)

        earlier = _move_to_earlier(folder, kept) if kept else None
        (drafts / record.name).replace(record)
        for name in superseded:
            (folder / name).replace(folder / SUPERSEDED[name])
        for name in sorted(files, key=RESULTS.__eq__):
            (drafts / name).replace(folder / name)
    return Written([folder / name for name in files], earlier)


def write_new_folder(folder: Path, files: Mapping[str, bytes], staging: Path) -> None:
    """The folder appears with all its files at once. `staging` is scratch space on its disk."""
    with writing(folder):
        shutil.rmtree(staging, ignore_errors=True)
        write_files(staging, files)
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(folder)


def write_new_file(path: Path, content: bytes) -> None:
    """For a file that is the user's from the start, such as a config."""
    if os.path.lexists(path):
        raise UserError(f"{path} exists already. Give another name, or remove it.")
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        _save(path, content)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = UserError if isinstance(error, PermissionError) else ReportError
        raise kind(f"Cannot write to {folder}: {error.strerror}.") from None


def _refuse_others_files(folder: Path, authors: Mapping[str, Author]) -> None:
    if theirs := [name for name, author in authors.items() if author is Author.SOMEONE_ELSE]:
        raise UserError(
            f"The report would overwrite {', '.join(str(folder / name) for name in theirs)}, "
            "which featreport did not write. Choose another folder with -o, or move what is there."
        )


def _in_the_way(
    folder: Path, files: Mapping[str, bytes], authors: Mapping[str, Author]
) -> tuple[list[str], list[str]]:
    """The files to keep under `earlier/`, and those to rename as superseded."""
    ours = (Author.FEATREPORT, Author.EDITED)
    edited = [
        name
        for name, content in files.items()
        if authors[name] is Author.EDITED and (folder / name).read_bytes() != content
    ]
    report = [name for name in (*SUPERSEDED.values(), *REPORT_FILES) if authors[name] in ours]
    if RESULTS not in files or not report:
        return edited, []

    from report.results import Results

    stored, new = _stored_results(folder), Results.from_json(files[RESULTS])
    for name in report:
        if checksum(folder / name) == new.data.source.sha256:
            raise UserError(
                f"The report would overwrite or move {folder / name}, which is its own data. "
                "Choose another folder with -o."
            )
    if stored is None or _subject(stored) != _subject(new):
        return report, []
    if stored == new:
        return edited, []
    # A file that is not made again would pass for one of the new results.
    stale = [name for name in report if name in REPORT_FILES and name not in files]
    free = (Author.NOBODY, Author.FEATREPORT)
    superseded = [name for name in stale if authors[SUPERSEDED[name]] in free]
    return [name for name in stale if name not in superseded] + edited, superseded


def _stored_results(folder: Path) -> "Results | None":
    from report.results import Results

    try:
        return Results.read(folder / RESULTS)
    except UserError:
        return None


def _subject(results: "Results") -> tuple[object, ...]:
    """What a report is about. Other options only make another attempt at the same question."""
    source = results.data.source
    sheets = [decision.facts for decision in source.decisions if decision.code == "sheet"]
    rows = [
        results.provenance.settings.get(f"read.{end}_row") for end in ("header", "first", "last")
    ]
    return source.sha256, sheets, rows, results.data.target


def _move_to_earlier(folder: Path, names: list[str]) -> Path:
    stored = _stored_results(folder)
    title = f"{Path(stored.data.source.name).stem} {stored.data.target}" if stored else ""
    stem = "-".join(re.findall(r"\w+", title))[:60] or "files"
    places = (folder / "earlier" / f"{stem}-{number}" for number in count(1))
    place = next(path for path in places if not os.path.lexists(path))
    if place.parent.is_file():
        raise UserError(f"Earlier reports are kept in {place.parent}, which is a file. Move it.")
    place.mkdir(parents=True)
    for name in names:
        (folder / name).rename(place / name)
    return place


@contextmanager
def _one_run_at_a_time(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    (folder / STATE).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / STATE / "writing.lock", timeout=LOCK_SECONDS):
            yield
    except Timeout:
        raise ReportError(f"Another run is still writing to {folder}. Try again later.") from None


@contextmanager
def _drafts(folder: Path) -> Iterator[Path]:
    """An empty folder out of sight, rid of whatever a killed run left in it."""
    drafts = folder / STATE / "drafts"
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir()
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _save(path: Path, content: bytes) -> None:
    with path.open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
