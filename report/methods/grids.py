"""The values that searches try. They depend on the table's size and units, not on its values."""

import numpy as np

from report.errors import UserError
from report.study.sample import Sample


def sizes(sample: Sample, wanted: int | None, step: int | None = None) -> list[int]:
    """Numbers of features, rising: every one up to 50, and then steps of a tenth."""
    size = len(sample.features)
    if wanted is not None and wanted > size:
        raise UserError(f"n_features is {wanted}, but the table has {size} features.")
    falling = []
    while size > 0:
        falling.append(size)
        stop = wanted if wanted and wanted < size else min(1, size - 1)
        size = max(stop, size - (step or (1 if size <= 50 else size // 10)))
    return falling[::-1]


def l1_penalties(sample: Sample, ratio: float) -> list[float]:
    """Falling by `ratio`, from a penalty that leaves no feature to one that barely acts."""
    top, depth = sample.target.penalty_range(len(sample.encoder.terms), sample.n)
    if not sample.scaling.standardize:
        top *= sample.encoder.scale.max()
        depth *= min(1e6, sample.encoder.scale.max() / sample.encoder.scale.min())
    return list((top / ratio ** np.arange(1 + np.log(depth) / np.log(ratio))).tolist())


def with_given(values: list[float], given: float | None) -> list[float]:
    """The values and the user's own, falling."""
    return sorted({*values, *([] if given is None else [given])}, reverse=True)
