"""out_of_sample.npz: what the chosen model said of each row when it had not seen that row."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.table import Table
from runner.results.layout import ROW_OUTPUTS_FILE
from runner.study.assessment.nested import OuterFolds
from runner.study.metrics.metric import Metric
from runner.study.search.out_of_sample import OutOfSample

MOST_ROWS, MOST_OUTPUTS = 50_000, 1_000_000


@dataclass(frozen=True, eq=False)
class RowOutputs:
    """An entry for each row of the table or, of a huge one, for a sample that is the same in every run on it.

    A row that was never scored has a weight of 0, and filler elsewhere.
    """

    rows: Ints
    truth: NDArray[Any]  # class codes as in model.json, or amounts
    groups: Ints  # the row itself where there are none
    weights: Floats
    splits: Ints
    outputs: Floats  # (rows, n_outputs)
    decisions: NDArray[Any]
    losses: Floats
    # From nested assessment, where the whole search was made without the row. All weights are 0 if there was none.
    nested_weights: Floats
    nested_losses: Floats
    nested_estimates: Floats  # the error that this search estimated for its choice

    @classmethod
    def of(cls, table: Table, metric: Metric, found: OutOfSample, outer_folds: OuterFolds | None) -> "RowOutputs":
        most = min(MOST_ROWS, MOST_OUTPUTS // table.schema.n_outputs, table.n_rows)
        rows = np.sort(np.random.default_rng(0).choice(table.n_rows, most, replace=False, shuffle=False))
        nested, estimates = outer_folds or (found, np.zeros(len(found.rows)))
        at, nested_at = _positions(rows, found.rows, table.n_rows), _positions(rows, nested.rows, table.n_rows)
        return cls(
            rows=rows,
            truth=table.y[rows],
            groups=rows if table.groups is None else table.groups[rows],
            weights=found.weighed(table, metric).weights[rows],
            splits=found.splits[at],
            outputs=found.outputs[at],
            decisions=found.decisions[at],
            losses=found.losses[at],
            nested_weights=nested.weighed(table, metric).weights[rows] * bool(outer_folds),
            nested_losses=nested.losses[nested_at] * bool(outer_folds),
            nested_estimates=estimates[nested_at],
        )

    def save(self, folder: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez_compressed(folder / ROW_OUTPUTS_FILE, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "RowOutputs | None":
        """None for a run of format 1, which stored none."""
        path = folder / ROW_OUTPUTS_FILE
        if not path.exists():
            return None
        try:
            with np.load(path, allow_pickle=False) as arrays:
                return cls(**{field.name: arrays[field.name] for field in fields(cls)})
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise BestkError(f"{path} is damaged ({error}). Restore it from a copy, or make the run again.") from error


def _positions(wanted: Ints, rows: Ints, n_rows: int) -> Ints:
    """Where each wanted row stands in `rows`; 0 if nowhere."""
    positions = np.zeros(n_rows, np.intp)
    positions[rows] = np.arange(len(rows))
    return positions[wanted]
