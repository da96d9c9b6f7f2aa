"""`[data]`, `[study]` and `[methods.*]`: the question, and how it is to be answered."""

from typing import Annotated, Literal

from pydantic import Field

from report.config.section import Location, Names, Section, Words

SAMPLE_TARGETS = {
    "diabetes": "progression",
    "breast_cancer": "diagnosis",
    "wine": "cultivar",
    "iris": "species",
    "make_regression": "y",
}
"""scikit-learn's tables, and what each one's target is called here."""


class DataOptions(Section):
    path: Location | None = None
    sample: str | None = None
    """One of scikit-learn's bundled tables, in place of a file."""
    target: str | None = None
    time: str | None = None
    group: str | None = None
    drop: Names = ()
    keep: Names = ()
    task: str | None = None


class StudyOptions(Section):
    methods: Words = ()
    """Empty means every installed method."""
    holdout: Annotated[float, Field(ge=0, le=0.9)] = 0.3
    split: Literal["auto", "shuffle", "time"] = "auto"
    split_column: str | None = None
    """A column that marks the training rows with true, T, yes, 1 or train."""
    folds: Annotated[int, Field(ge=3, le=20)] = 5
    resamples: Annotated[int, Field(ge=0, le=1000)] = 20
    standardize: bool = True
    fdr: Annotated[float, Field(gt=0, le=0.5)] = 0.05
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    jobs: Annotated[int, Field(ge=-1)] = -1
    """Cores to use; -1 is all of them."""
