"""Parquet: one file, or a folder of them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.formats.frame import typed_table
from runner.data.formats.rows import CHUNK_CELLS
from runner.data.raw_table import RawTable

SIGNATURE = b"PAR1"


def read(path: Path, whole: bool) -> Iterator[RawTable]:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        yield from _tables(file.schema_arrow, [file.metadata], file.iter_batches(_chunk_rows(file.schema_arrow)), whole)


def read_folder(folder: Path, whole: bool) -> Iterator[RawTable]:
    """A subfolder such as year=2024 gives its rows a column."""
    import pyarrow.dataset

    paths = [path for path in sorted(folder.rglob("*")) if _is_part(path, folder)]
    if not paths:
        raise BestkError("It is a folder, with no Parquet files. Name one of the files in it.")
    files = [path.as_posix() for path in paths]
    where = {"partitioning": "hive", "partition_base_dir": folder.as_posix()}
    found = pyarrow.dataset.dataset(files, **where)
    parts = list(found.get_fragments())
    # Arrow would go by the columns of the first file alone, and would take the code in ward=007 for a number.
    schema = pa.unify_schemas([part.physical_schema for part in parts], promote_options="permissive")
    for key in found.schema:
        if key.name not in schema.names:
            is_padded = any(re.search(rf"/{re.escape(key.name)}=0\d", file) for file in files)
            schema = schema.append(key.with_type(pa.string()) if is_padded else key)
    batches = pyarrow.dataset.dataset(files, schema, **where).to_batches(batch_size=_chunk_rows(schema))
    return _tables(schema, [part.metadata for part in parts], batches, whole)


def _is_part(path: Path, folder: Path) -> bool:
    """Writers keep their logs and checksums under names that begin with _ or a dot."""
    if not path.is_file() or any(name[0] in "._" and "=" not in name for name in path.relative_to(folder).parts):
        return False
    with path.open("rb") as stream:
        return path.suffix == ".parquet" or stream.read(len(SIGNATURE)) == SIGNATURE


def _chunk_rows(schema: Any) -> int:
    return max(1, CHUNK_CELLS // max(1, len(schema)))


def _tables(schema: Any, footers: list[Any], batches: Iterable[Any], whole: bool) -> Iterator[RawTable]:
    places = [place for place, name in enumerate(schema.names) if not name.startswith("__index_level_")]
    n_rows = sum(footer.num_rows for footer in footers)
    limits.check_shape(n_rows if whole else 0, len(places))
    if whole or not n_rows:
        groups = [footer.row_group(group) for footer in footers for group in range(footer.num_row_groups)]
        limits.check_limit("bytes when unpacked", sum(g.total_byte_size for g in groups), limits.MAX_UNPACKED_BYTES)
        batches = [pa.Table.from_batches(batches, schema)]
    # Arrow restores categories of text by itself, but not those of numbers.
    described = (schema.pandas_metadata or {}).get("columns", [])
    categorical = {column.get("field_name") for column in described if column.get("pandas_type") == "categorical"}
    n_done = 0
    for batch in (batch.select(places) for batch in batches):
        yield typed_table(batch.schema.names, batch.columns, len(batch), categorical, n_done)
        n_done += len(batch)
