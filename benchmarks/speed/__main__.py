"""Prints the speed table in Markdown. Needs R with rpart."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import curves, learners, limits, start_up
from benchmarks.speed.tables import drawn
from benchmarks.speed.timing import HEADER

SECTIONS = {
    section.__name__: section
    for section in (
        curves.curve,
        curves.curve_command,
        curves.grid_search,
        curves.per_fit,
        curves.weights,
        curves.growth,
        limits.tree_sizes,
        learners.neighbours,
        learners.ensembles,
        learners.many_levels,
        learners.many_columns,
        learners.naive_bayes,
        learners.reading,
        learners.predicting,
        start_up.start_up,
        start_up.tiny_call,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--seed", type=int, default=0, help="draws other tables")
    parser.add_argument("--files", nargs="+", type=Path, default=[], help="CSV files, target last, for `curve`")
    arguments = parser.parse_args()
    for learner in ("tree", "knn", "naive_bayes"):
        curves.run(drawn("continuous", 100, 0), f"learner={learner}")
    print(HEADER)
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            for row in SECTIONS[name](Path(folder), arguments.seed, arguments.files):
                print(row, flush=True)


main()
