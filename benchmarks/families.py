"""Simulated tables whose true features are known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

ROWS, COLUMNS, TRUE = 400, 25, 5


class Table(NamedTuple):
    frame: pd.DataFrame
    """Features named x0, x1, …, the target y, and perhaps a date."""
    truth: set[str]


def _table(x, y, true, dated=False):
    frame = pd.DataFrame(x).rename(columns=lambda number: f"x{number}").assign(y=y)
    if dated:
        frame["date"] = pd.bdate_range("2020-01-01", periods=len(frame))
    return Table(frame, {f"x{number}" for number in true})


def _draw(rng, rows=ROWS, columns=COLUMNS, correlation=0.0):
    """Neighbouring columns correlate; the true ones are picked at random."""
    x = rng.normal(size=(rows, columns))
    for column in range(1, columns):
        x[:, column] = correlation * x[:, column - 1] + np.sqrt(1 - correlation**2) * x[:, column]
    return x, rng.choice(columns, TRUE, replace=False)


def _signal(rng, parts):
    """Equal shares with random signs, scaled to a variance of one."""
    parts = np.column_stack(parts)
    total = (parts / parts.std(axis=0)) @ rng.choice([-1, 1], parts.shape[1])
    return (total - total.mean()) / total.std()


def _linear(rng, noise=1.0, **shape):
    x, true = _draw(rng, **shape)
    return _table(x, _signal(rng, x.T[true]) + noise * rng.normal(size=len(x)), true)


def independent(rng):
    return _linear(rng)


def correlated(rng):
    return _linear(rng, correlation=0.7)


def equicorrelated(rng):
    x, true = _draw(rng)
    x = np.sqrt(0.3) * x + np.sqrt(0.7) * rng.normal(size=(ROWS, 1))
    return _table(x, _signal(rng, x.T[true]) + rng.normal(size=ROWS), true)


def wide(rng):
    return _linear(rng, noise=0.5, rows=100, columns=500)


def wide_correlated(rng):
    return _linear(rng, noise=0.5, rows=100, columns=500, correlation=0.7)


def _curves(x, true):
    a, b, c, d, e = x.T[true]
    return [a**2, np.sin(2 * b), np.abs(c), d > 0.5, np.exp(e / 2)]


def curved(rng):
    x, true = _draw(rng)
    return _table(x, _signal(rng, _curves(x, true)) + 0.5 * rng.normal(size=ROWS), true)


def stand_ins(rng):
    """Useless features that are noisy copies of the true curves and of a true product."""
    x, true = _draw(rng)
    a, b, c, d, e = x.T[true]
    parts = [a**2, np.sin(2 * b), np.abs(c), d * e]
    for part, column in zip(parts, np.setdiff1d(range(COLUMNS), true), strict=False):
        x[:, column] = part / part.std() + 0.5 * x[:, column]
    return _table(x, _signal(rng, parts) + 0.5 * rng.normal(size=ROWS), true)


def interacting(rng):
    x, true = _draw(rng)
    a, b, c, d, e = x.T[true]
    return _table(x, _signal(rng, [a * b, c * d, e]) + rng.normal(size=ROWS), true)


def heavy_tailed(rng):
    """The noise has t tails, and its size follows a true feature and a useless one."""
    x, true = rng.standard_t(4, size=(ROWS, COLUMNS)), rng.choice(COLUMNS, TRUE + 1, replace=False)
    noise = rng.standard_t(3, size=ROWS) * (0.3 + np.abs(x[:, true[0]]) + np.abs(x[:, true[-1]]))
    return _table(x, _signal(rng, x.T[true[:-1]]) + noise / noise.std(), true[:-1])


def categorical(rng):
    """Every other feature is a category of 2 to 12 unevenly common levels."""
    x, true = _draw(rng)
    frame, parts = pd.DataFrame(x), []
    for column in range(COLUMNS):
        values = x[:, column]
        if column % 2:
            count = rng.integers(2, 13)
            codes = rng.choice(count, ROWS, p=rng.dirichlet(np.full(count, 3)))
            frame[column], values = (
                [f"level {code}" for code in codes],
                rng.normal(size=count)[codes],
            )
        parts += [values] * (column in true)
    return _table(frame, _signal(rng, parts) + rng.normal(size=ROWS), true)


def classification(rng):
    """The log odds vary as much as the logistic noise does."""
    x, true = _draw(rng, rows=1200)
    chance = expit(_signal(rng, x.T[true]) * np.pi / np.sqrt(3))
    return _table(x, np.where(rng.random(1200) < chance, "yes", "no"), true)


def rare_classes(rng):
    """Three classes of about 80%, 15% and 5%, from correlated features."""
    x, true = _draw(rng, rows=1200, correlation=0.7)
    latent = _signal(rng, x.T[true]) + rng.normal(size=1200)
    return _table(x, np.array(["a", "b", "c"])[np.digitize(latent, [1.2, 2.3])], true)


def autocorrelated(rng):
    """Features and noise each keep 0.8 of their last value."""
    x = rng.normal(size=(ROWS + 50, COLUMNS + 1))
    x = lfilter([0.6], [1, -0.8], x, axis=0)[50:]
    true = rng.choice(COLUMNS, TRUE, replace=False)
    return _table(x[:, :-1], _signal(rng, x.T[true]) + x[:, -1], true, dated=True)


def seasonal(rng):
    """The target and every feature follow the week and the year, each in its own way."""
    x, true = _draw(rng, rows=800)
    days = pd.bdate_range("2020-01-01", periods=800)
    turn = 2 * np.pi * days.day_of_year.to_numpy()[:, None] / 365.25
    seasons = rng.normal(size=(5, COLUMNS + 1))[days.day_of_week]
    seasons += np.sin(turn + rng.uniform(0, 2 * np.pi, COLUMNS + 1))
    x += seasons[:, 1:]
    return _table(
        x, _signal(rng, x.T[true]) + seasons[:, 0] + rng.normal(size=800), true, dated=True
    )


def gappy(rng):
    """Correlated features with a fifth of their values missing, and one mistyped target."""
    frame, truth = _linear(rng, rows=1200, correlation=0.7)
    frame = frame.mask(rng.random(frame.shape) < 0.2).assign(y=frame.y)
    frame.loc[0, "y"] = 1000
    return Table(frame, truth)


def noise(rng):
    return _table(_draw(rng)[0], rng.normal(size=ROWS), [])


def random_walks(rng):
    walks = 100 + rng.normal(size=(ROWS, COLUMNS + 1)).cumsum(axis=0)
    return _table(walks[:, 1:], walks[:, 0], [], dated=True)


FAMILIES: dict[str, Callable[[np.random.Generator], Table]] = {
    family.__name__: family
    for family in [
        independent, correlated, equicorrelated, curved, stand_ins, interacting, heavy_tailed,
        categorical, classification, rare_classes, wide, wide_correlated, autocorrelated, noise,
        seasonal, gappy, random_walks,
    ]
}  # fmt: skip
