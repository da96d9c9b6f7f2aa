"""What a method is."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from report.config.section import Section
from report.linear.arrays import Array
from report.results.exhibits import Exhibit
from report.study.models import Selection
from report.study.sample import Sample

Setting = dict[str, Any]
"""A value for each option that is tuned."""


@dataclass(frozen=True)
class Outcome:
    """A method's search and its final fit, all on training rows."""

    sample: Sample
    grid: list[Setting]
    chosen: int
    selection: Any
    """The final fit, of the type that the method's `select` returns."""
    path: Sequence[Any]
    """A fit for each setting in the grid."""
    errors: Array
    """Each setting's RMSE or log loss on the folds."""
    spreads: Array
    """Their standard errors, from fold to fold."""


class Method(Section):
    """A method's fields are its options, under `[methods.NAME]`. One left as None is tuned."""

    position: ClassVar[int] = 100
    """Its place in the report."""

    def skip(self, sample: Sample) -> str | None:
        """A code for why the method cannot apply, if it cannot."""
        return None

    def grid(self, sample: Sample) -> list[Setting]:
        """The settings to try, the simplest model first. It must include any that the user gave."""
        return [{}]

    def allows(self, setting: Setting) -> bool:
        """Whether the setting agrees with the options that the user gave."""
        return all(getattr(self, key, None) in (None, value) for key, value in setting.items())

    @abstractmethod
    def select(self, sample: Sample, grid: list[Setting]) -> Sequence[Selection]:
        """A fit for each of these settings. It runs in every fold and resample."""

    def explain(self, outcome: Outcome) -> list[Exhibit]:
        """The tables and figures of the method's section. It runs once."""
        return []


class Unloadable(Method):
    """Stands in for an installed plug-in that cannot be imported, so that it alone fails."""

    problem: str

    def select(self, sample: Sample, grid: list[Setting]) -> Sequence[Selection]:
        raise ImportError(self.problem)
