"""`[output]`: where the documents go and how they look."""

from pathlib import Path
from typing import Literal

from report.config.section import Location, Section, Words


class OutputOptions(Section):
    dir: Location = Path("output")
    format: Words = ("html", "pdf")
    lang: Literal["en", "ko"] = "en"
