"""The parts of a run that no tuning of the rest can take away."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed import peers
from benchmarks.speed.tables import TARGET, drawn
from benchmarks.speed.timing import Row
from learners.core.table import Table
from learners.tree.growing.grow import GrownTree, grow
from learners.tree.growing.state import Rules
from runner.data.sources import Frame


def read(frame: pd.DataFrame) -> Table:
    return Frame(frame, target=TARGET).load(0).table


def grow_trees(table: Table) -> list[GrownTree]:
    """What the peers are timed on: the sort and 11 full trees, with no judging of levels, pruning or scoring."""
    unsorted = Table(table.schema, table.x, table.y)
    return peers.on_each_part(lambda rows: _grow_on(unsorted, rows), table.n_rows)


def tree_sizes(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    """A split passes over its node's rows in every column, so the work is their sum over the splits."""
    pairs = {
        ("regression, 30,000 x 20", "two classes"): [drawn("continuous", 30_000, seed, each) for each in (True, False)],
        ("1,000,000 x 20", "a tenth of the rows"): [drawn("continuous", rows, seed) for rows in (1_000_000, 100_000)],
    }
    for (name, other), frames in pairs.items():
        trees = [_grow_on(read(frame), np.arange(len(frame))) for frame in frames]
        sizes = [(tree.facts.end - tree.facts.start)[tree.branches.n_children > 0] for tree in trees]
        yield Row(f"Splits in the full tree: {name}", other, *(len(each) / 1e3 for each in sizes), unit="thousand")
        yield Row("Their rows, summed", other, *(each.sum() / 1e6 for each in sizes), unit="million")


def _grow_on(table: Table, rows: np.ndarray) -> GrownTree:
    counts = np.bincount(rows, minlength=table.n_rows).astype(np.int32)
    return grow(table, counts, Rules(entropy=bool(table.schema.target.labels)))
