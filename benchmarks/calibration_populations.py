"""Populations of classes for the calibration study, each drawn by one function."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from runner.populations.population import Population


@dataclass(frozen=True, kw_only=True)
class Drawn(Population):
    how: Callable
    n_classes: int = 2

    @property
    def classes(self):
        return tuple(range(self.n_classes))

    def draw(self, n_rows, rng):
        x, y = self.how(n_rows, rng)
        return x, y.astype(np.intp)


def flipped(y, share, rng):
    return y ^ (rng.random(len(y)) < share)


def noise(n, rng):
    return rng.normal(size=(n, 10)), rng.integers(2, size=n)


def twonorm(n, rng):
    """Breiman (1996): two normal clouds in 20 columns, with a flat oblique boundary."""
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 20)) + (2 * y[:, None] - 1) * 2 / np.sqrt(20), y


def rare_class(n, rng):
    """7% of the rows, shifted in two of six columns."""
    y = rng.random(n) < 0.07
    return rng.normal(size=(n, 6)) + y[:, None] * np.array([2, 1.5, 0, 0, 0, 0]), y


def small_tree(n, rng):
    """Four leaves in eight columns, with 15% of the labels flipped."""
    x = rng.random((n, 8))
    return x, flipped(np.where(x[:, 0] < 0.5, x[:, 1] < 0.3, x[:, 2] < 0.7), 0.15, rng)


def circle(n, rng):
    """A soft round boundary in two of four columns."""
    x = rng.normal(size=(n, 4))
    return x, np.hypot(x[:, 0], x[:, 1]) + 0.2 * rng.logistic(size=n) > 1.18


def noise_of_three(n, rng):
    return rng.integers(4, size=(n, 8)).astype(float), rng.integers(3, size=n)


def ringnorm(n, rng):
    """After Breiman (1996): a narrow cloud inside a wide one, here in ten columns."""
    y = rng.integers(2, size=n)
    x = rng.normal(size=(n, 10))
    return np.where(y[:, None], 2 * x, x + 1 / np.sqrt(10)), y


def chessboard(n, rng):
    """Three by three squares in two of five columns, with 10% of the labels flipped."""
    x = rng.random((n, 5))
    return x, flipped((3 * x[:, :2]).astype(int).sum(axis=1) % 2 == 1, 0.1, rng)


def weak_slope(n, rng):
    """A logistic model with little signal, and about one row in three positive."""
    x = rng.normal(size=(n, 6))
    return x, x[:, :3] @ [0.9, 0.5, 0.3] + rng.logistic(size=n) > 0.8


def six_clouds(n, rng):
    """Classes of unequal size around a circle, in two of five columns."""
    y = rng.choice(6, n, p=[0.35, 0.25, 0.15, 0.12, 0.08, 0.05])
    x = rng.normal(size=(n, 5))
    x[:, :2] += 2.5 * np.column_stack([np.cos(y * np.pi / 3), np.sin(y * np.pi / 3)])
    return x, y
