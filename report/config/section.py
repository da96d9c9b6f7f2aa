"""What all config sections share."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


def _comma_listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return _listed(value)


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
"""Column names, which may themselves hold commas."""

Words = Annotated[tuple[str, ...], BeforeValidator(_comma_listed)]
"""A list, or one string with commas between its items."""

Location = Annotated[Path, AfterValidator(Path.expanduser)]
"""A path. In a config file it is relative to that file."""
