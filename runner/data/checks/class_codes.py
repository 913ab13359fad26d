"""Whether a target's whole numbers are the codes of classes, such as 1 to 26 for the letters."""

from collections.abc import Sequence

import numpy as np

from learners.core.arrays import Floats

TESTED_COLUMNS = 64
LEAST_FILLED = 0.8  # codes are handed out in a row, and a sample lacks few of them
LEAST_F = 4  # of a column whose mean differs between the values of the target
LEAST_ROUGHNESS = 0.5


@np.errstate(all="ignore")
def are_class_codes(y: Floats, columns: Sequence[Floats]) -> bool:
    """Rows with nearly the same amount are alike, whereas class 7 is no more like class 8 than like any other.

    So a predictor's mean is followed from each value of the target to the next. Over codes, its steps are as large as
    its whole spread (von Neumann's ratio, scaled to 1); over amounts they are far smaller.
    """
    distinct, codes = np.unique(y, return_inverse=True)
    if len(distinct) < LEAST_FILLED * (np.ptp(distinct) + 1):
        return False
    roughness = []
    for values in columns[:: len(columns) // TESTED_COLUMNS + 1]:
        known = np.isfinite(values)
        values, sizes = values[known], np.bincount(codes[known])
        means, sizes = np.bincount(codes[known], values)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
        between = sizes @ (means - values.mean()) ** 2
        within = (len(values) * values.var() - between) / (len(values) - len(sizes))
        if between > max(0, LEAST_F * within * (len(sizes) - 1)):
            roughness.append(np.sum(np.diff(means) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1])) / between)
    return bool(roughness) and bool(np.median(roughness) > LEAST_ROUGHNESS)
