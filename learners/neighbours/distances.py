"""The distance from some rows to every point."""

from learners.core.arrays import Floats
from learners.core.compiled import lean_kernel


@lean_kernel
def add_squared_distances(queries: Floats, by_column: Floats, caps: Floats, distances: Floats) -> None:
    """Add to `distances` (rows, points), for `queries` (rows, columns) and `by_column` (columns, points)."""
    for row in range(len(queries)):
        for column in range(len(caps)):
            value, cap = queries[row, column], caps[column]
            for point in range(by_column.shape[1]):
                square = (by_column[column, point] - value) ** 2
                distances[row, point] += square if square < cap else cap
