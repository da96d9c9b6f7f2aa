"""The user's own files: a logo and a templates folder."""

import logging
from importlib.resources import files
from pathlib import Path

from report.config.output import OutputOptions
from report.errors import UserError

LARGEST_LOGO = 5_000_000


def check_branding(output: OutputOptions) -> None:
    read_logo(output)
    if output.templates and not output.templates.is_dir():
        raise UserError(f"output.templates: {output.templates} is not a folder.")
    for name in _unused_templates(output.templates) if output.templates else ():
        logging.getLogger("report").warning(
            "%s in %s is not used: featreport has no such template, and none of yours names it. "
            "If it was copied from an earlier release, see Upgrading in the changelog.",
            name,
            output.templates,
        )


def _unused_templates(folder: Path) -> list[str]:
    bundled = files("report.templates")
    theirs = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*.j2"))}
    sources = b"".join(path.read_bytes() for path in theirs.values())
    return [
        name
        for name in theirs
        if not (bundled / name).is_file()
        and not name.startswith("methods/")
        and name.encode() not in sources
    ]


def read_logo(output: OutputOptions) -> tuple[bytes, str] | None:
    """The picture and its media type. Anything else is refused, so it cannot end up in a report."""
    if not output.logo:
        return None
    try:
        with output.logo.open("rb") as stream:
            content = stream.read(LARGEST_LOGO + 1)
    except OSError as error:
        raise UserError(f"Cannot read the logo {output.logo}: {error.strerror}.") from None
    if len(content) > LARGEST_LOGO:
        raise UserError(f"The logo {output.logo} is over 5 MB. Save a smaller copy.")
    if content.startswith(b"\x89PNG"):
        return content, "image/png"
    if content.startswith(b"\xff\xd8\xff"):
        return content, "image/jpeg"
    if output.logo.suffix.lower() == ".svg" and b"<svg" in content:
        return content, "image/svg+xml"
    raise UserError(f"The logo {output.logo} is not a PNG, JPEG or SVG picture.")
