"""n log n from a table. Entropy needs several for each row of each column, and a logarithm takes too long."""

from functools import cache, lru_cache

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import step

# Fractions are placed by the bits of the float: the last of its exponent, and the first of its mantissa.
EXPONENT_BITS, MANTISSA_BITS = 7, 8
SHIFT, MASK = np.uint64(52 - MANTISSA_BITS), np.uint64(2 ** (EXPONENT_BITS + MANTISSA_BITS) - 1)


def table_for(weights: Ints | Floats, is_needed: bool) -> Floats:
    """For every sum of `weights`. Numba compiles a kernel for each of the two kinds of table."""
    if weights.dtype.kind == "f":
        return _cubics()
    return _of_whole_numbers(int(weights.sum()).bit_length() if is_needed else 0)


@step
def n_log_n(table: Floats, n: float) -> float:
    if table.ndim == 1:
        return float(table[np.uintp(np.intp(n))])
    line = np.float64(n).view(np.uint64) >> SHIFT & MASK
    return float(n * (table[line, 0] + n * (table[line, 1] + n * (table[line, 2] + n * table[line, 3]))))


@lru_cache(maxsize=4)
def _of_whole_numbers(bits: int) -> Floats:
    n = np.arange(float(2**bits))
    products: Floats = n * np.log(np.maximum(n, 1))
    return products


@cache
def _cubics() -> Floats:
    """(lines, 4): Taylor's series of log n about the middle of each line. From 2^-64 to 2^64 it errs by 4e-12."""
    starts = np.float64(2.0**-64).view(np.uint64) + (np.arange(MASK + 1, dtype=np.uint64) << SHIFT)
    middle = (starts + (np.uint64(1) << SHIFT >> np.uint64(1))).view(np.float64)
    table = np.empty((len(starts), 4))
    table[starts >> SHIFT & MASK] = np.c_[np.log(middle) - 11 / 6, 3 / middle, -1.5 / middle**2, 1 / 3 / middle**3]
    return table
