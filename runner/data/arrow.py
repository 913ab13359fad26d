"""Between Arrow and NumPy by their buffers. Arrow's own conversions import pandas, which `bestk predict` can spare."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats

Array = Any  # an Arrow array, chunked or not

_DOUBLE = pa.float64()
# The usual types. Arrow's cast of a short column takes several times as long as NumPy's.
_NUMPY_TYPES: dict[Any, type[np.generic]] = {_DOUBLE: np.float64, pa.int64(): np.int64}


def is_text(array: Array) -> bool:
    return bool(pa.types.is_string(array.type))


def floats(array: Array) -> Floats:
    """NaN where a cell is null. The result may be a read-only view."""
    if stored := _NUMPY_TYPES.get(array.type):
        return to_numpy(array, stored, np.nan).astype(np.float64, copy=False)
    return to_numpy(array.cast(_DOUBLE, safe=False), np.float64, np.nan)


def flags(array: Array) -> Flags:
    """False where a cell is null."""
    parts = [_bits(part, 1) & _bits(part, 0) if part.null_count else _bits(part, 1) for part in parts_of(array)]
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, np.bool_), *parts])


def _bits(part: Array, buffer: int) -> Flags:
    """The first buffer says which cells are not null."""
    packed = np.frombuffer(part.buffers()[buffer], np.uint8)[part.offset // 8 :]
    return np.unpackbits(packed, count=part.offset % 8 + len(part), bitorder="little")[part.offset % 8 :].view(np.bool_)


def matches(texts: Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def to_numpy(array: Array, dtype: type[np.generic], null: float) -> NDArray[Any]:
    size = np.dtype(dtype).itemsize
    parts = [np.frombuffer(part.buffers()[1], dtype, len(part), part.offset * size) for part in parts_of(array)]
    values = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])
    return np.where(flags(array.is_null()), null, values) if array.null_count else values


def from_numpy(values: NDArray[Any]) -> Array:
    if values.dtype == object:
        return text_array(list(map(str, values.tolist())))
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def where(array: Array, kept: Flags) -> Array:
    return array.filter(from_numpy(kept))


def text_array(texts: Sequence[str]) -> Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def with_nulls(array: Array, are_null: Flags) -> Array:
    if not are_null.any():
        return array
    return pc.if_else(from_numpy(are_null), pa.nulls(len(array), array.type), array)


def has_character(texts: Array, character: str) -> bool:
    """Whether any cell holds this character: a scan of the bytes, far quicker than a search cell by cell."""
    for part in parts_of(texts):
        _, offsets, data = part.buffers()
        start, end = np.frombuffer(offsets, np.int32)[[part.offset, part.offset + len(part)]]
        if end > start and character.encode() in data[start:end].to_pybytes():
            return True
    return False


def first_bytes(texts: Array) -> NDArray[np.uint8]:
    """The first byte of each cell, and 0 for an empty one: enough to clear most cells of a suspicion."""
    parts = [np.empty(0, np.uint8)]
    for part in parts_of(texts):
        _, offsets, data = part.buffers()
        starts = np.frombuffer(offsets, np.int32, len(part) + 1, 4 * part.offset)
        firsts = np.frombuffer(data or b"\0", np.uint8).take(starts[:-1], mode="clip")
        parts.append(firsts * (starts[1:] > starts[:-1]))
    return np.concatenate(parts)


def parts_of(array: Array) -> list[Array]:
    return [part for part in getattr(array, "chunks", [array]) if len(part)]
