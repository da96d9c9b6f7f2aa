"""Writes files so that each is replaced whole or not at all."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from uuid import uuid4

from report.errors import ReportError, UserError

REPORT_FILES = (
    "report.pdf", "brief.pdf", "report.html",
    "results.json", "features.csv", "scores.csv", "predictions.csv",
)  # fmt: skip


def check_writable(folder: Path) -> None:
    """Fails before any work is done, and leaves nothing behind."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder with -o."
        ) from None


def write_report(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Where new results replace others, a file that was not made again would pass for theirs,
    so it is renamed: report.pdf to report.earlier.pdf."""
    stored = folder / "results.json"
    replaced = stored.is_file() and stored.read_bytes() != files["results.json"]
    paths = write_files(folder, files)
    for path in (folder / name for name in REPORT_FILES if replaced and name not in files):
        if path.is_file():
            path.replace(path.with_suffix(f".earlier{path.suffix}"))
    return paths


def write_files(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """All files are on disk before the first takes its name, so a full disk changes none."""
    drafts = {folder / name: folder / f".{name}.{uuid4().hex}.part" for name in files}
    if in_the_way := [path for path in drafts if path.is_dir()]:
        raise UserError(f"{in_the_way[0]} is a folder. Move it, or choose another with -o.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for draft, content in zip(drafts.values(), files.values(), strict=True):
            with draft.open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        kind = UserError if isinstance(error, PermissionError) else ReportError
        raise kind(f"Cannot write to {folder}: {error.strerror}.") from None
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()
    return list(drafts)
