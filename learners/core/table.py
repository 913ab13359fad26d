"""The rows of an experiment, held once and shared by every resample."""

import copy
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.schema import Column, Schema
from learners.core.target import Amount, Labels, Target
from learners.core.words import Inputs, Words

Derived = TypeVar("Derived")

_FINGERPRINT_CELLS = 2**16  # at a time


@dataclass(frozen=True, eq=False)
class Table:
    """`x` is (rows, columns), C-ordered and writable, finite or NaN: NaN is a missing cell or an unknown level.

    The rest have an entry for each row. Rows with the same code in `groups` (0, 1, ...) stay on one side of every
    split. Where `time` is given, no split trains on the future, nor on the last `gap` of time before the rows that it
    scores. `weights` are positive, and say how much each row counts in fitting and in scoring. `words` are there if
    the schema has free text.
    """

    schema: Schema
    x: Floats
    y: NDArray[Any]
    groups: Ints | None = None
    time: Floats | None = None
    weights: Floats | None = None
    words: Words | None = None
    gap: float = 0.0
    _derived: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False, repr=False)
    _lock: threading.RLock = field(default_factory=threading.RLock, init=False, repr=False)

    @property
    def n_rows(self) -> int:
        return len(self.y)

    def inputs(self, rows: Ints) -> Inputs:
        return Inputs(self.x.take(rows, axis=0), self.words and self.words.of_rows(rows))

    def shared(self, derive: Callable[["Table"], Derived]) -> Derived:
        """`derive(table)`, computed once for all resamples. Only for what cannot leak, such as the sort order."""
        with self._lock:
            if derive not in self._derived:
                self._derived[derive] = derive(self)
            derived: Derived = self._derived[derive]
            return derived

    def weighted(self, weights: Floats | None) -> "Table":
        """The same rows under other weights. The two tables share what was derived, so that must not read weights."""
        table = copy.copy(self)
        vars(table).update(vars(self), weights=weights)
        return table

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.schema, self.x, self.y, self.groups, self.time, self.weights, self.words, self.gap)


def make_table(
    x: Floats,
    y: NDArray[Any],
    columns: Sequence[Column],
    target: Target,
    groups: Ints | None = None,
    time: Floats | None = None,
) -> Table:
    """A table from `y` as indices into the target's classes, as amounts, or as a column of flags for each label.

    Classes are recoded in an order drawn from their rows' content. The lowest code wins a tie that nothing else
    settles, so neither the names of the classes nor the order of the file decides one.
    """
    x = np.require(x, np.float64, ["C", "W"])
    if isinstance(target, Amount):
        return Table(Schema(tuple(columns), target), x, np.require(y, np.float64, ["C", "W"]), groups, time)
    if isinstance(target, Labels):
        return Table(Schema(tuple(columns), target), x, np.require(y, np.bool_, ["C", "W"]), groups, time)
    order = np.argsort(_class_fingerprints(x, y, columns, target.n_outputs), kind="stable")
    schema = Schema(tuple(columns), replace(target, labels=tuple(target.labels[index] for index in order)))
    return Table(schema, x, np.argsort(order).astype(np.int32)[y], groups, time)


def _class_fingerprints(x: Floats, y: Ints, columns: Sequence[Column], n_classes: int) -> NDArray[np.uint64]:
    # A level stands in by its frequency, because its code depends on its name or on the order of the file.
    nominal = np.flatnonzero([column.is_nominal for column in columns])
    first_slot = np.cumsum([1, *(len(columns[index].levels or ()) + 1 for index in nominal.tolist())])
    step = _FINGERPRINT_CELLS // max(len(columns), 1) + 1
    blocks = [slice(start, start + step) for start in range(0, len(y), step)]

    def slots(rows: slice) -> Ints:
        """Each column's slot for missing cells comes just before those of its levels."""
        found: Ints = np.fmax(x[rows].take(nominal, axis=1), -1).astype(np.intp) + first_slot[:-1]
        return found

    frequency = np.zeros(first_slot[-1])
    for rows in blocks:
        np.add.at(frequency, slots(rows).ravel(), 1.0)
    multipliers = np.random.default_rng(0).integers(0, 2**63, len(columns), dtype=np.uint64) * np.uint64(2) + 1
    fingerprints = np.zeros(n_classes, np.uint64)
    for rows in blocks:
        cells = x[rows] + 0.0
        cells[np.isnan(cells)] = -1
        cells[:, nominal] = frequency.take(slots(rows))
        bits = cells.view(np.uint64)
        hashes = (bits ^ (bits >> np.uint64(32))) @ multipliers
        np.add.at(fingerprints, y[rows], hashes ^ (hashes >> np.uint64(29)))
    return fingerprints
