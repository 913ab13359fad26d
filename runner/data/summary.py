"""What result.json says about a table."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.table import Table
from runner.data.fields import DataSummary
from runner.data.matrix import map_threaded

HASHED_CELLS = 2**20  # at a time, on each thread. Stored digests depend on it.


def summarise(
    table: Table,
    name: str,
    *,
    source: str | None = None,
    ignored: Mapping[str, str] | None = None,
    unlabelled_rows: int = 0,
    group: str | None = None,
    time: str | None = None,
    notes: Sequence[str] = (),
) -> DataSummary:
    schema = table.schema
    return DataSummary(
        name=name,
        source=source,
        digest=digest(table),
        rows=table.n_rows,
        target=schema.target.name,
        task=schema.target.task,
        numeric=[column.name for column in schema.columns if not column.is_nominal],
        nominal=[column.name for column in schema.columns if column.is_nominal],
        ignored=dict(ignored or {}),
        classes=_class_counts(table),
        missing_cells=int(np.count_nonzero(np.isnan(table.x))),
        unlabelled_rows=unlabelled_rows,
        group=group,
        time=time,
        notes=list(notes),
    )


def digest(table: Table) -> str:
    """A hash of all that a study sees of the table, and of nothing in how it was saved."""
    schema = table.schema
    columns = [(column.name, column.levels, column.is_date) for column in schema.columns]
    labels = [str(label).casefold().removesuffix(".0") for label in schema.target.labels] or None  # TRUE, 1.0
    outline = [columns, schema.target.name, labels, table.groups is None, table.time is None]
    hashed = hashlib.sha256(json.dumps(outline).encode())
    arrays = [array.ravel() for array in (table.x, table.y, table.groups, table.time) if array is not None]
    blocks = [array[start : start + HASHED_CELLS] for array in arrays for start in range(0, len(array), HASHED_CELLS)]
    for block_hash in map_threaded(_hash_of, blocks, table.x.size):
        hashed.update(block_hash)
    return hashed.hexdigest()


def _hash_of(block: NDArray[Any]) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(block, np.float64).data).digest()


def _class_counts(table: Table) -> dict[str, int] | None:
    classes = table.schema.target.labels
    if not classes:
        return None
    counts = np.bincount(table.y, minlength=len(classes)).tolist()
    return {str(label): count for label, count in sorted(zip(classes, counts, strict=True))}
