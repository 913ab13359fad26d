"""Numbers such as -200 or 9999 that may stand for a missing value."""

import numpy as np

from learners.core.arrays import Floats
from runner.data.phrases import listing
from runner.data.types.numerals import MANY_VALUES
from runner.data.types.stored import cell_text

SAMPLED_ROWS = 4096
FEWEST_CELLS = 3
# The gap to the other values, in widths of their range. A few values may be doses such as 1, 10 and 100.
GAP_AMONG_MANY = 2
GAP_AMONG_FEW = 15


@np.errstate(over="ignore")
def sentinel_warnings(columns: dict[str, Floats]) -> list[str]:
    names: dict[float, list[str]] = {}
    for name, values in columns.items():
        for sentinel in _sentinels(values[:: len(values) // SAMPLED_ROWS + 1]):
            names.setdefault(sentinel, []).append(f"'{name}'")
    return [
        f"The value {cell_text(sentinel)} recurs far from all others in {listing(where)}, and is used as a number. "
        f"If it stands for a missing value, set data.missing=[{cell_text(sentinel)}]."
        for sentinel, where in names.items()
    ]


def _sentinels(values: Floats) -> list[float]:
    """The least or the greatest value, where it recurs and lies far off or is the only negative one."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) < FEWEST_CELLS or (ordered[0] < ordered[FEWEST_CELLS - 1] and ordered[-FEWEST_CELLS] < ordered[-1]):
        return []
    starts = np.concatenate([[True], ordered[1:] != ordered[:-1]]).nonzero()[0]
    if len(starts) < 3:
        return []
    distinct, counts = ordered[starts], np.append(starts[1:], len(ordered)) - starts
    are_many = len(distinct) > MANY_VALUES
    found = []
    for end, others in (0, distinct[1:]), (-1, distinct[-2::-1]):
        is_far = abs(distinct[end] - others[0]) > (GAP_AMONG_MANY if are_many else GAP_AMONG_FEW) * np.ptp(others)
        is_lone_negative = are_many and distinct[end] < 0 <= others[0] and counts[end] > 2 * counts[1]
        if counts[end] >= FEWEST_CELLS and (is_far or is_lone_negative):
            found.append(float(distinct[end]))
    return found
