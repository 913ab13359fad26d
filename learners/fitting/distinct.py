"""Telling whether two rows are the same."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats


def row_keys(x: Floats) -> NDArray[Any]:
    """One sortable value for each row. Missing cells are equal to each other, and so are 0 and -0."""
    cells = np.add(x, 0.0, order="C")
    cells[np.isnan(cells)] = np.inf
    return cells.view(f"V{cells.itemsize * cells.shape[1]}")[:, 0]
