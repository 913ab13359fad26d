"""What result.json says about a table."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.table import Table
from learners.core.target import Amount, Classes, Labels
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
    weight: str | None = None,
    notes: Sequence[str] = (),
) -> DataSummary:
    schema, target, hashed = table.schema, table.schema.target, digest(table)
    own = [column for column in schema.columns if not column.date_part]
    return DataSummary(
        name=name,
        source=source,
        digest=hashed,
        rows=table.n_rows,
        whole_digest=hashed,
        whole_rows=table.n_rows,
        target=target.name,
        task=target.task,
        numeric=[column.name for column in own if not column.is_nominal],
        nominal=[column.name for column in own if column.is_nominal],
        text=list(schema.texts),
        date_parts=[column.name for column in schema.columns if column.date_part],
        ignored=dict(ignored or {}),
        classes=_class_counts(table),
        labels=list(target.labels) if isinstance(target, Labels) else None,
        positive=str(target.positive) if isinstance(target, Classes) and target.positive is not None else None,
        missing_cells=_missing_cells(table),
        unlabelled_rows=unlabelled_rows,
        group=group,
        time=time,
        weight=weight,
        notes=list(notes),
    )


def measured(whole: DataSummary, part: Table) -> DataSummary:
    """The summary of some rows of a table."""
    return {
        **whole,
        "digest": digest(part),
        "rows": part.n_rows,
        "classes": _class_counts(part),
        "missing_cells": _missing_cells(part),
    }


def digest(table: Table) -> str:
    """A hash of all that a study sees of the table, and of nothing in how it was saved."""
    schema = table.schema
    columns = [(column.name, column.levels, column.is_date) for column in schema.columns]
    labels = [str(label).casefold().removesuffix(".0") for label in schema.target.labels] or None  # TRUE, 1.0
    outline: list[Any] = [columns, schema.target.name, labels, table.groups is None, table.time is None]
    whole = [table.x, table.y, table.groups, table.time, table.weights]
    if words := table.words:
        outline += [schema.texts, words.spellings]
        whole += [words.first, words.word, words.count, words.column]
    hashed = hashlib.sha256(json.dumps(outline).encode())
    arrays = [array.ravel() for array in whole if array is not None]
    blocks = [array[start : start + HASHED_CELLS] for array in arrays for start in range(0, len(array), HASHED_CELLS)]
    for block_hash in map_threaded(_hash_of, blocks, table.x.size):
        hashed.update(block_hash)
    return hashed.hexdigest()


def _hash_of(block: NDArray[Any]) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(block, np.float64).data).digest()


def _missing_cells(table: Table) -> int:
    parts = [place for place, column in enumerate(table.schema.columns) if column.date_part]
    return int(np.count_nonzero(np.isnan(table.x)) - np.count_nonzero(np.isnan(table.x[:, parts])))


def _class_counts(table: Table) -> dict[str, int] | None:
    target = table.schema.target
    if isinstance(target, Amount):
        return None
    if isinstance(target, Labels):
        return dict(zip(target.labels, table.y.sum(axis=0).tolist(), strict=True))
    counts = np.bincount(table.y, minlength=target.n_outputs).tolist()
    return {str(label): count for label, count in sorted(zip(target.labels, counts, strict=True))}
