"""Which columns a model relies on, whatever its learner."""

import numpy as np

from learners.core.arrays import Floats
from learners.core.predictor import Predictor
from learners.core.table import Table
from learners.core.words import Inputs

# Every run pays for this, so it predicts few rows: enough to tell the leading columns from the rest.
MOST_PREDICTIONS, MOST_ROWS, FEWEST_ROWS = 6_000, 300, 20


def importances(predictor: Predictor, table: Table) -> dict[str, float] | None:
    """Each column's share: by the model's own account, or else by how far its outputs move when that is changed."""
    shares = predictor.importances(table.schema)
    if shares is None:
        shares = _by_swapping_cells(predictor, table)
    return None if shares is None else dict(zip(table.schema.names, shares.tolist(), strict=True))


def _by_swapping_cells(predictor: Predictor, table: Table) -> Floats | None:
    """One column at a time takes its cells from other rows. No label is read, so memorised rows earn nothing."""
    n_columns = len(table.schema.columns)
    n_rows = min(MOST_ROWS, MOST_PREDICTIONS // len(table.schema.names))
    if n_rows < FEWEST_ROWS:
        return None
    chances = None if table.weights is None else table.weights / table.weights.sum()
    rows, others = np.random.default_rng(0).choice(table.n_rows, (2, n_rows), p=chances)
    # The rows as they are, then with each column swapped, then with all their free text swapped.
    is_swapped = np.eye(n_columns + 2, n_columns, -1, dtype=bool)[:, None]
    x = np.where(is_swapped, table.x[others], table.x[rows]).reshape((n_columns + 2) * n_rows, n_columns)
    words = table.words and table.words.of_rows(np.append(np.tile(rows, n_columns + 1), others))
    outputs = predictor.predict_inputs(Inputs(x, words)).reshape(n_columns + 2, n_rows, -1)
    moved: Floats = np.abs(outputs[1:] - outputs[0]).sum(axis=(1, 2))
    moved = np.append(moved[:-1], np.repeat(moved[-1] / max(len(table.schema.texts), 1), len(table.schema.texts)))
    return moved / (moved.sum() or 1) if np.isfinite(moved).all() else None
