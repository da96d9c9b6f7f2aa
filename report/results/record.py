"""The base of everything that is stored in `results.json`."""

import math
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=True, serialize_by_alias=True, validate_by_name=True
    )


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


Number = Annotated[float | None, AfterValidator(_finite)]
"""None where the quantity is undefined or infinite, which strict JSON cannot spell."""

Facts = dict[str, bool | int | Number | str | list[str]]
"""Named numbers, codes and column names, from which the locale files build sentences."""
