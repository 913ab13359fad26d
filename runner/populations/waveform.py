"""The waveforms of Breiman, Friedman, Olshen and Stone (1984): a random blend of two of three peaks, plus noise."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.target import Label
from runner.populations.population import Population, Rows

PEAKS = np.maximum(6.0 - np.abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
# Class c is u x FIRST[c] + (1 - u) x SECOND[c], for a uniform u.
FIRST, SECOND = PEAKS[[0, 0, 1]], PEAKS[[1, 2, 2]]
QUADRATURE_POINTS = 24


@dataclass(frozen=True, kw_only=True)
class Waveform(Population):
    name: str = "waveform"
    target: str = "wave"
    rows: Rows = 300

    @property
    def classes(self) -> tuple[Label, ...]:
        return (1, 2, 3)

    def draw(self, n_rows: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        return _waves(rng.integers(3, size=n_rows), rng)

    def draw_fresh(self, n_rows: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        return _waves(np.arange(n_rows) % 3, rng)

    def posterior(self, x: Floats) -> Floats:
        """The normal density about each blend, integrated over u. The factor that all classes share is left out."""
        points, weights = np.polynomial.legendre.leggauss(QUADRATURE_POINTS)
        along, at_second = x @ (FIRST - SECOND).T, x @ SECOND.T
        density = np.zeros((len(x), 3))
        for u, weight in zip((points + 1) / 2, weights, strict=True):
            blend = SECOND + u * (FIRST - SECOND)
            density += weight * np.exp(at_second + u * along - (blend * blend).sum(axis=1) / 2)
        posterior: Floats = density / density.sum(axis=1, keepdims=True)
        return posterior


def _waves(classes: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    x = rng.standard_normal((len(classes), PEAKS.shape[1]))
    x += SECOND[classes]
    x += rng.random((len(classes), 1)) * (FIRST - SECOND)[classes]
    return x, classes
