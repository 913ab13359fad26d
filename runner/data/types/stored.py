"""From the many types that formats store to the few that the reader knows."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from runner.data.arrow import Array, floats, from_numpy, is_text, text_array

EXACT_FLOATS = 2**53  # beyond this, different whole numbers become one float
_USUAL_TYPES = (pa.float64(), pa.int64(), pa.string())


def plain(column: Array) -> Array:
    """Text, numbers, booleans, instants or durations."""
    kind, types = column.type, pa.types
    if kind in _USUAL_TYPES:
        return column
    if types.is_dictionary(kind):
        values = pa.string() if types.is_string_view(kind.value_type) else kind.value_type
        return plain(column.cast(pa.dictionary(kind.index_type, values)).cast(values))
    if types.is_decimal(kind):
        texts = column.cast(pa.string())
        return texts if (np.abs(amounts := floats(texts)) >= EXACT_FLOATS).any() else from_numpy(amounts)
    if types.is_float16(kind):
        return from_numpy(floats(column))
    if types.is_large_string(kind) or types.is_string_view(kind) or types.is_null(kind) or types.is_time(kind):
        return column.cast(pa.string())
    if types.is_string(kind) or (types.is_primitive(kind) and not types.is_interval(kind)):
        return column
    return texts_of(column.to_pylist())


def as_text(column: Array) -> Array:
    """Of a plain column."""
    if is_text(column):
        return column
    if pa.types.is_floating(column.type):
        return texts_of(floats(column).tolist())
    text = column.cast(pa.string())
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(text, r"(?: 00:00:00)?\.0+$| 00:00:00$", "")
    return pc.utf8_capitalize(text) if pa.types.is_boolean(column.type) else text


def texts_of(cells: Iterable[object]) -> Array:
    return text_array([cell_text(cell) for cell in cells])


def cell_text(cell: object) -> str:
    """As people write it: 12 for 12.0, and nothing for NaN."""
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)
