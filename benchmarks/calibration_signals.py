"""Populations built from a signal and a noise, whose rows may also have weights, groups or a drift in time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# Under drift, new rows are those of the next stretch of time, as long as one of the ten default windows.
HORIZON = 0.05
MOMENTS = 1000


class Draw(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    signal: np.ndarray | None = None
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    time: np.ndarray | None = None


@dataclass(frozen=True, kw_only=True)
class Signal:
    """Normal columns, a `signal` of them, and an `outcome` around that. Groups and drift shift what the signal sees."""

    name: str
    rows: int
    signal: Callable
    outcome: Callable
    width: int = 5
    weigh: Callable | None = None
    group_rows: int | None = None  # on average
    drift: Callable | None = None

    @property
    def classes(self):
        return (0, 1) if self.outcome is yes_or_no else None

    def with_new_rows(self, n_new, rng):
        """A sample, and the rows that its model will meet."""
        if self.drift is None:
            return self.draw(self.rows, rng), self.draw(n_new, rng)
        moments = np.linspace(0, 1 + HORIZON, MOMENTS)
        path = self.drift(moments, rng)
        times = np.linspace(0, 1, self.rows), np.linspace(1, 1 + HORIZON, n_new)
        return tuple(self.draw(len(time), rng, np.interp(time, moments, path))._replace(time=time) for time in times)

    def draw(self, n_rows, rng, shift=0.0):
        x, groups = rng.normal(size=(n_rows, self.width)), None
        if self.group_rows:
            # Sizes are geometric. Half of each column's variance is the group's, which also has a hidden effect.
            groups = np.cumsum(rng.random(n_rows) < 1 / self.group_rows)
            groups -= groups[0]
            x = (x + rng.normal(size=(groups[-1] + 1, self.width))[groups]) / np.sqrt(2)
            shift = 0.7 * rng.normal(size=groups[-1] + 1)[groups]
        seen = x[:, :4].copy()
        seen[:, 0] += shift
        signal = self.signal(seen)
        return Draw(x, self.outcome(signal, rng), signal, self.weigh and self.weigh(x, rng), groups)


def flat(x):
    return np.zeros(len(x))


def slope(x):
    return 1.5 * x[:, 0] + x[:, 1] - 0.5 * x[:, 2]


def wave(x):
    return x[:, 0] + 2 * np.sin(2 * x[:, 1])


def rare_slope(x):
    return slope(x) - 3


def growth(x):
    return np.exp(0.5 * x[:, 0] + 0.3 * x[:, 1])


def steps(x):
    return 2 * np.sign(x[:, 0]) + 1.5 * (x[:, 1] > 0.5) - 0.5


def saddle(x):
    return 1.2 * x[:, 0] + x[:, 1] * x[:, 2]


def bowl(x):
    return 1.5 * x[:, 0] + 0.7 * x[:, 1] ** 2 - 0.7


def rare_bowl(x):
    return bowl(x) - 2.5


def price(x):
    return np.exp(1 + 0.6 * np.tanh(x[:, 0]) + 0.4 * (x[:, 1] > 0) + 0.2 * x[:, 2])


def yes_or_no(signal, rng):
    return (signal + rng.logistic(size=len(signal)) > 0).astype(np.intp)


def plus_normal(signal, rng):
    return signal + rng.normal(size=len(signal))


def plus_student(freedom):
    return lambda signal, rng: signal + rng.standard_t(freedom, len(signal))


def plus_log_normal(sigma):
    return lambda signal, rng: signal + rng.lognormal(0, sigma, len(signal))


def plus_outliers(signal, rng):
    """One row in fifty has six times the noise."""
    return signal + rng.normal(size=len(signal)) * np.where(rng.random(len(signal)) < 0.02, 6, 1)


def times_log_normal(sigma):
    return lambda signal, rng: signal * rng.lognormal(0, sigma, len(signal))


def counts(signal, rng):
    return rng.poisson(signal).astype(float)


def spread_counts(signal, rng):
    return counts(signal * rng.gamma(2, 0.5, len(signal)), rng)


def log_normal_weights(x, rng):
    return rng.lognormal(0, 1, len(x))


def survey_weights(x, rng):
    """One row in ten counts for twelve."""
    return np.where(rng.random(len(x)) < 0.1, 12.0, 1.0)


def weights_by_column(x, rng):
    return np.exp(0.9 * x[:, 1])


def steady(size):
    return lambda time, rng: size * time


def wandering(size):
    return lambda time, rng: size * np.cumsum(rng.normal(size=len(time))) / np.sqrt(len(time))


def seasons(size, cycles):
    return lambda time, rng: size * np.sin(2 * np.pi * (cycles * time + rng.random()))
