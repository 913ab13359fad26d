"""DataFrames, and what all tables with typed columns share."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from learners.core.errors import BestkError
from runner.data.arrow import Array, flags, from_numpy, matches
from runner.data.raw_table import Header, RawTable, fold, numbered
from runner.data.types.stored import plain, texts_of

SAMPLED_CELLS = 8


def read_frame(frame: Any, expected: Sequence[str]) -> RawTable:
    """The index plays no part, unless one of its levels has a name that is looked for and that no column has."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise BestkError(f"The data must be a pandas DataFrame or the path of a file, not {type(frame).__name__}.")
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns.tolist()]
    columns = _columns_of(frame)
    for level, name in enumerate(frame.index.names):
        if name is not None and fold(str(name)) in set(map(fold, expected)) - set(map(fold, names)):
            names.append(str(name))
            columns.append(from_pandas(frame.index.get_level_values(level)))
    return typed_table(names, columns, len(frame))


def typed_table(
    names: Sequence[str], columns: Sequence[Array], n_rows: int, categorical: Collection[str] = (), n_before: int = 0
) -> RawTable:
    header = Header.of(names)
    # Where other columns are stored as numbers, digits that are stored as text are codes.
    has_numbers = any(pa.types.is_integer(column.type) or pa.types.is_floating(column.type) for column in columns)
    nominal = frozenset(
        name
        for name, stored_name, column in zip(header.names, names, columns, strict=True)
        if stored_name in categorical or pa.types.is_dictionary(column.type) or (has_numbers and _is_digits(column))
    )
    named = dict(zip(header.names, columns, strict=True))
    return RawTable(header, named, numbered(n_rows, n_before + 1), nominal=nominal, is_typed=True)


def _columns_of(frame: Any) -> list[Array]:
    """All the columns of one type of number are taken at once, since pandas is slow to hand over a column."""
    types = np.array([_plain_type(dtype) for dtype in frame.dtypes])
    by_place: dict[int, Array] = {}
    for letter in set(types.tolist()):
        places = np.flatnonzero(types == letter).tolist()
        part = frame.take(places, axis=1)
        if letter:  # NaN may stay NaN, which saves a pass over the cells
            columns = list(map(from_numpy, np.ascontiguousarray(part.to_numpy().T, letter)))
        else:
            columns = [from_pandas(column) for _, column in part.items()]
        by_place.update(zip(places, columns, strict=True))
    return [by_place[place] for place in range(len(types))]


def _plain_type(dtype: Any) -> str:
    """NumPy's letter for a type of number, which leaves out the byte order. Nothing for any other type."""
    return dtype.char if isinstance(dtype, np.dtype) and dtype.kind in "fiub" and dtype.itemsize <= 8 else ""


def from_pandas(column: Any) -> Array:
    if column.dtype.name == "category" and column.dtype.categories.dtype.kind not in "fiub":
        return from_pandas(column.astype(object)).dictionary_encode()
    if not column.dtype.name.startswith(("period", "interval")):
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError, UnicodeError):
            pass  # it mixes types, as a column of numbers with one word does
    return texts_of(None if absent else cell for cell, absent in zip(column, column.isna(), strict=True))


def _is_digits(column: Array) -> bool:
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()) or column.null_count == len(column):
        return False
    if not all(cell is None or cell.isdecimal() for cell in column[:SAMPLED_CELLS].to_pylist()):
        return False
    return bool((matches(plain(column), r"\d+") | flags(column.is_null())).all())
