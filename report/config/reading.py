"""`[read]`: overrides for each decision of the file reader."""

from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

from pydantic import BeforeValidator, Field, field_validator

from report.config.section import Names, Section
from report.errors import unknown


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, int | float | str) else value


class ReadOptions(Section):
    """A setting that is left out is decided from the file."""

    encoding: str | None = None
    sheet: str | None = None
    """A sheet's name, or its number from 1."""
    separator: str | None = None
    """One character, "tab" or "space"."""
    quote: str = Field(default='"', pattern="^[\"'`]?$")
    header_row: int | None = Field(default=None, ge=0)
    """Rows count from 1, as in a spreadsheet. 0 means that no row holds names."""
    first_row: int | None = Field(default=None, ge=1)
    last_row: int | None = Field(default=None, ge=1)
    drop_totals: bool = True
    fill_down: bool = True
    """Whether a merged cell, or a label written once for a run of rows, holds for each of them."""
    rename: dict[str, str] = Field(default_factory=dict)

    text: Names = ()
    """Columns to keep as written."""
    numbers: Names = ()
    dates: Names = ()
    missing: Names = ()
    """Further marks for a missing value."""
    sentinels: Annotated[tuple[float, ...], BeforeValidator(_listed)] | None = None
    """Numbers that stand for a missing value. An empty list keeps every number."""

    decimal: Literal[".", ","] | None = None
    percent: Literal["points", "fraction"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    date_format: str | None = None
    """A `strptime` format, for a spelling that the reader does not know."""
    first_year: int = Field(default=1969, ge=1, le=9900)
    """Two-digit years fall in the hundred years from this one."""
    timezone: str | None = None
    """Where times carry offsets: the zone to show them in, or "local" for each as written."""
    merge_time: bool = True

    max_bytes: int = Field(default=2_000_000_000, gt=0)
    max_text: int = Field(default=500_000_000, gt=0)
    """Bytes of text in a workbook's cells. It stores a repeated text once, but we cannot."""
    max_rows: int = Field(default=10_000_000, gt=0)
    max_columns: int = Field(default=200_000, gt=0)
    max_cells: int = Field(default=200_000_000, gt=0)
    max_categories: int = Field(default=2_000_000, gt=0)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding; try utf-8, cp949 or cp1252") from None
        return name

    @field_validator("separator")
    @classmethod
    def _one_character(cls, name: str | None) -> str | None:
        if name is None:
            return None
        character = {"tab": "\t", "\\t": "\t", "space": " "}.get(name, name)
        if len(character) != 1 or not character.isascii() or character in '\r\n"':
            raise ValueError('give one ASCII character, "tab" or "space"')
        return character

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None and name != "local" and name not in (zones := available_timezones()):
            raise unknown("time zone", name, sorted(zones))
        return name
