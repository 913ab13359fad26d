"""Which nominal columns are judged, and which of those have few levels."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.cells import level_codes
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.table import Table

# Up to this many levels of noise do about the harm of one numeric column of noise, and such columns go unjudged.
TRUSTED_LEVELS = 4
# Up to this many, a column that matters is used as it is: by an indicator for each, or by trying every grouping.
FEW_LEVELS = 12


def columns_of_many_levels(schema: Schema) -> set[int]:
    return {index for index, column in enumerate(schema.columns) if len(column.levels or ()) > FEW_LEVELS}


def judged_levels(table: Table) -> dict[int, Ints]:
    """For each column with enough levels to be judged, that of each row. Missing cells are one more level, the last."""
    return {
        index: (level_codes(table.x[:, index]) % (n_levels + 1)).astype(np.uint16)
        for index, column in enumerate(table.schema.columns)
        if (n_levels := len(column.levels or ())) > TRUSTED_LEVELS
    }


def levels_present(sample: Sample) -> dict[int, int]:
    """For each column of `judged_levels`, the number of its levels that the sample holds."""
    judged = sample.table.shared(judged_levels)
    if not judged:
        return {}
    # A training part is most of its table, so it is quicker to count the other rows.
    absent, present = np.flatnonzero(sample.counts == 0), {}
    for column, sizes in sample.table.shared(_level_sizes).items():
        left = sizes - np.bincount(judged[column].take(absent), minlength=len(sizes))
        present[column] = int(np.count_nonzero(left[:-1]))
    return present


def n_level_codes(schema: Schema, column: int) -> int:
    """Its levels, and one more for missing cells."""
    return len(schema.columns[column].levels or ()) + 1


def _level_sizes(table: Table) -> dict[int, Ints]:
    return {
        column: np.bincount(levels, minlength=n_level_codes(table.schema, column))
        for column, levels in table.shared(judged_levels).items()
    }
