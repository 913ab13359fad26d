"""family=searched beside the greedy families: percent wrong at fixed sizes, and the time of a whole run.

python -m benchmarks.quality.searched errors TABLE.csv ...
python -m benchmarks.quality.searched time TABLE.csv ...
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import bestk
from benchmarks.quality.tables import as_table, held_parts, outer_folds, print_header, print_row, read
from learners.core.contract import Family, ModelPath
from learners.core.loss import CostLoss
from learners.core.sample import Sample
from learners.core.table import Table
from learners.tree.learner import Tree

FAMILIES = ("pruned", "leaves", "searched")
SIZES = (4, 8, 16)


def fit_without(table: Table, held: np.ndarray, family: str) -> ModelPath:
    loss = CostLoss.zero_one(table.schema.n_outputs)
    return Tree(family=Family(family)).fit(Sample.whole(table).where(~held), loss, None, np.random.default_rng(0))


def count_wrong(path: ModelPath, table: Table, held: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """For each size, by the largest member that has no more leaves."""
    outputs = path.predict(table.x[held])[:, np.searchsorted(path.grid.k, sizes, side="right") - 1]
    return CostLoss.zero_one(table.schema.n_outputs).per_row(outputs, table.y[held, None]).sum(axis=0)


def errors(paths: list[Path]) -> None:
    print_header("Table, mean over the sizes", *FAMILIES)
    percents = np.zeros((len(paths), len(FAMILIES), len(SIZES)))
    for path, of_table in zip(paths, percents, strict=True):
        frame = read(path)
        table, folds = as_table(frame), outer_folds(frame)
        for held in held_parts(folds):
            of_table += [count_wrong(fit_without(table, held, family), table, held, SIZES) for family in FAMILIES]
        of_table *= 100 / folds.size
        print_row(path.stem, of_table.mean(axis=1))
    for size, at_size in zip(SIZES, percents.mean(axis=0).T, strict=True):
        print_row(f"**{size} leaves**", at_size)
    print_row("**Mean**", percents.mean(axis=(0, 2)))


def times(paths: list[Path]) -> None:
    """The curve alone, on one thread: the least CPU time of three runs."""
    print_header("Table", "pruned, ms", "searched, ms", "Ratio")
    for path in paths:
        frame, least = read(path), {"pruned": np.inf, "searched": np.inf}
        for family in [*least] * 3:
            started = time.process_time()
            bestk.run(
                f"family={family}", "assessment=none", "n_jobs=1", data=frame, target=frame.columns[-1], record=False
            )
            least[family] = min(least[family], 1000 * (time.process_time() - started))
        print_row(path.stem, [*least.values(), least["searched"] / least["pruned"]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["errors", "time"])
    parser.add_argument("tables", nargs="+", type=Path)
    arguments = parser.parse_args()
    {"errors": errors, "time": times}[arguments.measure](arguments.tables)
