"""Least angle regression (Efron, Hastie, Johnstone and Tibshirani 2004).

scikit-learn's `Lars` flips a term's sign when its coefficient crosses zero, and then need not
end at least squares.
"""

from collections.abc import Iterator

import numpy as np

from report.linear.arrays import Array
from report.linear.squares import Squares

COLLINEAR = 1e-11


def least_angle(problem: Squares) -> Iterator[tuple[int, Array]]:
    """Yields each entering term, with the slopes at the moment when the next one ties with it."""
    count = problem.x.shape[1]
    most = min(count, problem.n - 1)
    correlations = problem.xy.copy()
    waiting = np.ones(count, dtype=bool)
    slopes = np.zeros(count)
    active = np.zeros(most, dtype=int)
    # Of the active terms: their Gram rows, the inverse Cholesky factor, and G⁻¹·signs.
    rows, inverse = np.zeros((most, count)), np.zeros((most, most))
    signs, direction = np.zeros(most), np.zeros(most)

    term = _first_least(-np.abs(correlations))
    level = abs(correlations[term])
    floor, size = 1e-13 * level, 0
    while level > floor and size < most:
        column = problem.gram_column(term)
        overlap = inverse[:size, :size] @ column[active[:size]]
        inverse[size, :size] = -overlap @ inverse[:size, :size]
        inverse[size, size] = 1
        inverse[size] /= np.sqrt(max(column[term] - overlap @ overlap, 1e-300))
        active[size], signs[size], rows[size] = term, np.sign(correlations[term]), column
        direction += inverse[size] * (inverse[size] @ signs)
        waiting[term] = False
        size += 1

        # Active correlations fall at rate 1, and the others at `rates`, until one ties.
        rates = direction[:size] @ rows[:size]
        with np.errstate(divide="ignore", invalid="ignore"):
            above = np.where(rates < 1 - 1e-10, (level - correlations) / (1 - rates), np.inf)
            below = np.where(rates > 1e-10 - 1, (level + correlations) / (1 + rates), np.inf)
        ties = np.where(waiting, np.minimum(above, below), np.inf)
        entered, distance = term, level
        while size < most and ties[term := _first_least(ties)] < level:
            overlap = inverse[:size, :size] @ rows[:size, term]
            own = problem.x[:, term] @ problem.x[:, term]
            if own - overlap @ overlap > COLLINEAR * own:
                distance = max(ties[term], 0)
                break
            ties[term], waiting[term] = np.inf, False  # the active terms already determine it
        slopes[active[:size]] += distance * direction[:size]
        correlations -= distance * rates
        level -= distance
        yield entered, slopes.copy()


def _first_least(values: Array) -> int:
    """Of copies, the first, whatever the rounding error says."""
    least = values.min()
    return int(np.argmax(values <= least + 1e-9 * abs(least)))
