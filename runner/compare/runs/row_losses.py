"""Each row's loss when it was out of sample, which is all that a comparison needs of a run's row outputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np

from learners.core.arrays import Floats, Ints
from runner.compare.runs.competitor import Competitor
from runner.results.layout import ROW_OUTPUTS_FILE


@dataclass(frozen=True, eq=False)
class RowLosses:
    """From nested assessment where there was one. A row that was never scored has a weight of 0."""

    weights: Floats
    losses: Floats
    estimates: Floats | None  # if nested: the error that the search without the row estimated for its choice
    groups: Ints
    share_kept: float  # a huge table keeps only a sample of its rows


def row_losses(run: Competitor) -> RowLosses | None:
    """None for a run of format 1, which stored none, and where they cannot be read.

    They are read at each call and the models' outputs are left on disk, since those of 1,000 runs may take gigabytes.
    """
    if run.outputs_in_memory:
        return _picked(vars(run.outputs_in_memory))
    if run.folder is None:
        return None
    try:
        with np.load(run.folder / ROW_OUTPUTS_FILE, allow_pickle=False) as arrays:
            return _picked(arrays)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def _picked(arrays: Mapping[str, Any]) -> RowLosses:
    rows, groups, nested_weights = arrays["rows"], arrays["groups"], arrays["nested_weights"]
    share_kept = len(rows) / (rows[-1] + 1)
    if nested_weights.any():
        return RowLosses(nested_weights, arrays["nested_losses"], arrays["nested_estimates"], groups, share_kept)
    return RowLosses(arrays["weights"], arrays["losses"], None, groups, share_kept)
