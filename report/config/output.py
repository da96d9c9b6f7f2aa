"""`[output]`: where the documents go and how they look."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from report.config.section import Location, Section, Words

SECTIONS = ("comparison", "features", "effects", "model", "checks", "data", "methods", "reproduce")


class OutputOptions(Section):
    dir: Location = Path("output")
    format: Words = ("html", "pdf")
    lang: Literal["en", "ko"] = "en"
    title: str | None = None
    author: str | None = None
    logo: Location | None = None
    """A PNG, JPEG or SVG file."""
    accent: str = "#12395b"
    notes: str | None = None
    """Plain text for page one; a blank line starts a paragraph."""
    sections: Words = SECTIONS
    """What follows page one, in this order."""
    paper: Literal["A4", "Letter"] = "A4"
    brief: bool = False
    """Whether to write brief.pdf, the answer in one or two pages, beside the report."""
    pdf_seconds: Annotated[float, Field(gt=0, le=86_400)] = 120
    """The time limit for one report's PDFs, which usually take two to five seconds."""
    templates: Location | None = None
    """A folder whose files take the place of the bundled templates of the same name."""

    @field_validator("format")
    @classmethod
    def _known_formats(cls, formats: tuple[str, ...]) -> tuple[str, ...]:
        if formats != ("none",) and not (formats and set(formats) <= {"html", "pdf"}):
            raise ValueError("choose html, pdf, both (html,pdf) or none")
        return formats

    @field_validator("accent")
    @classmethod
    def _hex_colour(cls, accent: str) -> str:
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", accent):
            raise ValueError("give a colour as #rrggbb, such as #12395b")
        return accent

    @field_validator("sections")
    @classmethod
    def _known_sections(cls, sections: tuple[str, ...]) -> tuple[str, ...]:
        if not set(sections) <= set(SECTIONS):
            raise ValueError(f"choose from {', '.join(SECTIONS)}")
        return tuple(dict.fromkeys(sections))

    @field_validator("paper", mode="before")
    @classmethod
    def _any_case(cls, paper: object) -> object:
        return paper.capitalize() if isinstance(paper, str) else paper
