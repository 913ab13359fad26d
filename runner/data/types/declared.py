"""Obeying what the format and `data.missing` declare, before any type is inferred."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from runner.data.arrow import Array, floats, is_text, text_array, with_nulls
from runner.data.matrix import map_threaded
from runner.data.raw_table import RawTable
from runner.data.types.levels import Levels
from runner.data.types.numerals import Numerals, main_unit
from runner.data.types.stored import plain


def as_declared(raw: RawTable, missing: Sequence[str]) -> RawTable:
    """With plain types, with labels for the codes of nominal columns, and with gaps for the `missing` values."""

    def column_of(name: str) -> Array:
        decoded = raw.decoded.get(name)
        is_used = decoded is not None and (name in raw.nominal) == is_text(decoded)
        column = plain(decoded if is_used else raw.columns[name])
        return _with_gaps(column, missing) if missing else column

    columns = map_threaded(column_of, raw.columns, raw.n_cells * bool(missing))
    return replace(raw, columns=dict(zip(raw.columns, columns, strict=True)), decoded={})


def _with_gaps(column: Array, missing: Sequence[str]) -> Array:
    """A word matches as it is written, and a number however it is written: -200, -200.0 or -200,0 mg."""
    numbers = Numerals.of(text_array(missing)).values("point")
    if pa.types.is_floating(column.type):
        return with_nulls(column, np.isin(floats(column), numbers.astype(f"float{column.type.bit_width}")))
    levels = Levels.of(column)
    numerals = Numerals.of(levels.texts, main_unit(levels))
    is_missing = np.isin(numerals.values(numerals.shown_mark or "point"), numbers)
    is_missing |= np.array([name in missing for name in levels.names], np.bool_)
    return with_nulls(column, levels.spread(is_missing, False))
