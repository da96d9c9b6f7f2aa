"""Names for what an array holds, so that a signature tells a mask from an index from a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
"""One truth value for each row, feature or term."""
Index = NDArray[np.integer[Any]]
"""Places: of rows in the table, of features, or of terms."""
Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]
Array = NDArray[Any]
"""Any of these, where a function takes several."""


def row_blocks(count: int, size: int = 4096) -> list[slice]:
    """Rows a few at a time, which stay in the cache and need no copy of a tall table."""
    return [slice(start, start + size) for start in range(0, count, size)]
