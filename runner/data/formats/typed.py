"""Tables whose columns come with types: DataFrames and Parquet."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.arrow import Array, floats, text_array
from runner.data.cells import Cells, Header, fold, numbered
from runner.data.formats.rows import CHUNK_CELLS
from runner.data.levels import number_text


def frame_cells(frame: Any, expected: Sequence[str]) -> Cells:
    """The index plays no part, unless one of its levels has a name that is looked for and that no column has."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise BestkError(f"The data must be a pandas DataFrame or the path of a file, not {type(frame).__name__}.")
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [column for _, column in frame.items()]
    absent = set(map(fold, expected)) - set(map(fold, names))
    for level, name in enumerate(frame.index.names):
        if name is not None and fold(str(name)) in absent:
            names.append(str(name))
            columns.append(frame.index.get_level_values(level))
    return _cells(names, [_from_pandas(column) for column in columns], len(frame))


def read_parquet(path: Path, whole: bool) -> Iterator[Cells]:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        n_rows = file.metadata.num_rows
        limits.check_shape(n_rows if whole else 0, len(names))
        if whole or not n_rows:
            size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
            limits.check_limit("bytes when unpacked", size, limits.MAX_UNPACKED_BYTES)
            yield _cells(names, file.read(names).columns, n_rows)
            return
        n_done = 0
        for batch in file.iter_batches(max(1, CHUNK_CELLS // len(names)), columns=names):
            yield _cells(names, batch.columns, len(batch), n_done)
            n_done += len(batch)


def _cells(names: list[str], columns: list[Array], n_rows: int, n_before: int = 0) -> Cells:
    header = Header.of(names)
    named = dict(zip(header.names, columns, strict=True))
    nominal = frozenset(name for name, column in named.items() if pa.types.is_dictionary(column.type))
    plain = {name: _plain(column) for name, column in named.items()}
    return Cells(header, plain, numbered(n_rows, n_before + 1), nominal=nominal, is_typed=True)


def _from_pandas(column: Any) -> Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub" and column.dtype.itemsize <= 8:
        # NaN may stay NaN, which saves a pass over the column.
        return pa.array(column.to_numpy().astype(column.dtype.newbyteorder("="), copy=False))
    if column.dtype.name == "category" and column.dtype.categories.dtype.kind not in "fiub":
        return _from_pandas(column.astype(object)).dictionary_encode()
    if not column.dtype.name.startswith(("period", "interval")):
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError, UnicodeError):
            pass  # it mixes types, as a column of numbers with one word does
    return _as_texts([None if absent else cell for cell, absent in zip(column, column.isna(), strict=True)])


def _plain(column: Array) -> Array:
    """One of the few types that the rest of the reader knows."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _plain(column.cast(kind.value_type))
    if types.is_float16(kind) or types.is_decimal(kind):
        return pa.array(floats(column.cast(pa.string()) if types.is_decimal(kind) else column))
    if types.is_large_string(kind) or types.is_string_view(kind) or types.is_null(kind) or types.is_time(kind):
        return column.cast(pa.string())
    if types.is_string(kind) or (types.is_primitive(kind) and not types.is_interval(kind)):
        return column
    return _as_texts(column.to_pylist())


def _as_texts(cells: list[Any]) -> Array:
    def text(cell: object) -> str:
        if isinstance(cell, bytes):
            return cell.decode(errors="backslashreplace")
        return "" if cell is None else number_text(float(cell)) if isinstance(cell, float) else str(cell)

    return text_array([text(cell) for cell in cells])
