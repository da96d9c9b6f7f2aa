"""How much a method's selection depends on which rows it happened to see."""

import numpy as np

from report.linear.arrays import Array


def stability_index(masks: Array) -> float | None:
    """Nogueira, Sechidis and Brown (2018): 1 − mean variance / the variance of random picks."""
    share = masks.mean() if len(masks) > 1 else 0
    if not 0 < share < 0.95:  # nothing to agree on where nothing, or nearly all, is kept
        return None
    return float(1 - np.mean(masks.var(axis=0, ddof=1)) / (share * (1 - share)))
