"""family=searched beside the greedy families: percent wrong at fixed sizes, and the time of a whole run.

python -m benchmarks.quality.searched errors TABLE.csv ...
python -m benchmarks.quality.searched widths TABLE.csv ...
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

FAMILIES = {name: Tree(family=Family(name)) for name in ("pruned", "leaves", "searched")}
SIZES = (4, 8, 16)
WIDTHS = (1, 2, 8, 32, 128)


def fit_without(table: Table, held: np.ndarray, tree: Tree = FAMILIES["searched"]) -> ModelPath:
    loss = CostLoss.zero_one(table.schema.n_outputs)
    return tree.fit(Sample.whole(table).where(~held), loss, None, np.random.default_rng(0))


def count_wrong(path: ModelPath, table: Table, held: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """For each size, by the largest member that has no more leaves."""
    outputs = path.predict(table.x[held])[:, np.searchsorted(path.grid.k, sizes, side="right") - 1]
    return CostLoss.zero_one(table.schema.n_outputs).per_row(outputs, table.y[held, None]).sum(axis=0)


def percent_wrong(path: Path, tree: Tree) -> np.ndarray:
    """(2, sizes): on the training parts, and on the rows that they left out."""
    frame, wrong, n_rows = read(path), np.zeros((2, len(SIZES))), np.zeros((2, 1))
    table = as_table(frame)
    for held in held_parts(outer_folds(frame)):
        fitted = fit_without(table, held, tree)
        wrong += [count_wrong(fitted, table, rows, SIZES) for rows in (~held, held)]
        n_rows += [[np.sum(~held)], [np.sum(held)]]
    return 100 * wrong / n_rows


def errors(paths: list[Path]) -> None:
    print_header("Table, mean over the sizes", *FAMILIES)
    percents = np.array([[percent_wrong(path, tree)[1] for tree in FAMILIES.values()] for path in paths])
    for path, of_table in zip(paths, percents, strict=True):
        print_row(path.stem, of_table.mean(axis=1))
    for size, at_size in zip(SIZES, percents.mean(axis=0).T, strict=True):
        print_row(f"**{size} leaves**", at_size)
    print_row("**Mean**", percents.mean(axis=(0, 2)))
    print(f"\nThe best family for each table and size, chosen with hindsight: {percents.min(axis=1).mean():.2f}")


def widths(paths: list[Path]) -> None:
    print_header("learner.search_width", "Training rows", "Other rows")
    for width in WIDTHS:
        tree = Tree(family=Family("searched"), search_width=width)
        print_row(str(width), np.mean([percent_wrong(path, tree) for path in paths], axis=(0, 2)))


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
    measures = {"errors": errors, "widths": widths, "time": times}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("tables", nargs="+", type=Path)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.tables)
