"""`data.weight`: how much each row counts."""

import numpy as np

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from runner.data.matrix import has_fraction
from runner.data.phrases import counted, quote
from runner.data.raw_table import RawTable
from runner.data.types.columns import read_as
from runner.data.types.spelling import Spelling
from runner.data.types.stored import EXACT_FLOATS, cell_text

KEPT_BITS = 36  # of a scaled weight: the rounding that another unit leaves in the last bits could settle a tie


def without_weightless(raw: RawTable, name: str, spelling: Spelling) -> RawTable:
    """Rows of weight 0 go before anything else is read, so that they bring in no class, level or type."""
    counts = read_as("number", raw, name, spelling).values != 0
    if not counts.any():
        raise BestkError(f"data.weight: column '{name}' is 0 in every row. Name another column.")
    return raw.where(counts)


def read_weights(raw: RawTable, name: str, spelling: Spelling) -> Floats | None:
    """Whole numbers stand for repeated rows, and stay. Other weights get a mean of 1. None if all come out as 1."""
    weights = written_weights(raw, name, spelling)
    if has_fraction(weights) or weights.max() >= EXACT_FLOATS:
        shares = weights / weights.max()
        fractions, exponents = np.frexp(np.maximum(shares / shares.mean(), np.finfo(float).tiny))
        weights = np.ldexp(np.round(np.ldexp(fractions, KEPT_BITS)), exponents - KEPT_BITS)
    return None if (weights == 1).all() else np.array(weights)


def written_weights(raw: RawTable, name: str, spelling: Spelling) -> Floats:
    weights = read_as("number", raw, name, spelling).values
    for are_wrong, fault in (weights < 0, "a negative weight"), (~np.isfinite(weights), "no weight"):
        if len(places := np.flatnonzero(are_wrong)):
            cell = cell_text(raw.columns[name][places[0]].as_py())
            raise BestkError(
                f"data.weight: column '{name}' has {fault} in {counted(len(places), 'row')}, the first being "
                f"{raw.place(places[0])}{f', with {quote(cell)}' if cell else ''}. "
                "Give each row a positive number, or 0 to leave it out."
            )
    return weights
