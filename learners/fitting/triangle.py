"""The triangular factor of a tall matrix, from a few of its rows at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import slices
from learners.core.contract import CHUNK_CELLS
from learners.core.sample import Sample


def triangle(sample: Sample, width: int, matrix_of: Callable[[Ints], Floats]) -> Floats:
    """R of the QR factorisation of `matrix_of(rows)`, each by its weight. It keeps the digits that X'X would lose."""
    factor: Any = np.zeros((0, width))
    for part in slices(len(sample.rows), width, max(CHUNK_CELLS // 4, 4 * width**2)):
        rows = sample.rows[part]
        factor = np.linalg.qr(np.vstack([factor, matrix_of(rows) * np.sqrt(sample.weights[rows, None])]), mode="r")
    return np.asarray(factor)
