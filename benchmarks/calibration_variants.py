"""A coarser calibration of what the main study leaves out: slow learners, other losses, groups and time.

    python -m benchmarks.calibration_variants [--samples 100] [--only slow|others]

`slow` gives a quick learner the assessments that `auto` could give a slow one. Errors of classes are in points.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration import print_row
from benchmarks.calibration_populations import Drawn, noise, rare_class, small_tree, weak_slope
from learners.neighbours.knn import Knn
from learners.tree.learner import Tree
from runner.common.progress import Progress
from runner.execution.threads import Threads
from runner.study.design.assessments import BiasCorrection, FinalSet
from runner.study.design.design import Design
from runner.study.design.nesting import LIGHT_NESTING
from runner.study.metrics.options import NamedLoss
from runner.study.search.candidates import Candidate
from runner.study.study import conduct

GROUP_ROWS = 4


@dataclass(frozen=True, kw_only=True)
class Runs(Drawn):
    """Rows come in runs of near copies, which `role` declares as groups or as neighbours in time."""

    role: str

    def draw(self, n_rows, rng):
        x, y = self.draw_fresh(n_rows // GROUP_ROWS, rng)
        return np.repeat(x, GROUP_ROWS, axis=0) + 1e-3 * rng.normal(size=(n_rows, 1)), np.repeat(y, GROUP_ROWS)

    def draw_fresh(self, n_rows, rng):
        return super().draw(n_rows, rng)

    def load(self, seed):
        dataset, run = super().load(seed), np.arange(self.rows, dtype=np.int32) // GROUP_ROWS
        roles = {"groups": run} if self.role == "groups" else {"time": run.astype(float)}
        return replace(dataset, table=replace(dataset.table, **roles))


@dataclass(frozen=True, kw_only=True)
class Wave(Drawn):
    """A number to predict: a sine and a slope in two of four columns, plus normal noise."""

    how: None = None
    classes = None

    def draw(self, n_rows, rng):
        x = rng.normal(size=(n_rows, 4))
        return x, 2 * np.sin(2 * x[:, 0]) + x[:, 1] + rng.normal(size=n_rows)


NOISE, SLOPE = Drawn(name="pure noise", rows=100, how=noise), Drawn(name="weak slope", rows=150, how=weak_slope)
TREE = (Candidate(Tree()),)
RARE, BALANCED = Drawn(name="rare class", rows=200, how=rare_class), NamedLoss(name="balanced")
CASES = {
    "slow": [
        (f"Tree, {name}", population, Design(TREE, assessment=assessment))
        for population in (NOISE, Drawn(name="small true tree", rows=150, how=small_tree))
        for name, assessment in (("`bbc`", BiasCorrection()), ("light nesting", LIGHT_NESTING))
    ],
    "others": [
        ("Tree, groups of 4 rows", Runs(name="weak slope", rows=240, how=weak_slope, role="groups"), Design(TREE)),
        (
            "Tree, time in runs of 4 rows",
            Runs(name="weak slope", rows=400, how=weak_slope, role="time"),
            Design(TREE),
        ),
        ("Tree, balanced loss", RARE, Design(TREE, loss=BALANCED)),
        ("Tree, balanced loss, final set", RARE, Design(TREE, loss=BALANCED, assessment=FinalSet())),
        ("Tree, squared loss", Wave(name="sine and slope", rows=150), Design(TREE)),
        ("Neighbours", SLOPE, Design((Candidate(Knn()),))),
    ],
}


def report(cases, samples):
    print_row("Setting", "Population", "Rows", "True error", "Bias of `real_error`", "Coverage")
    print_row(*["---"] * 6)
    for name, population, design in cases:
        measures = []
        for seed in range(samples):
            dataset = population.load(seed)
            found = conduct(dataset, replace(design, seed=seed).plan(dataset.table), Threads(), 1, Progress()).findings
            true, real = found["chosen"]["true"], found["real_error"]
            measures.append((true, real["estimate"] - true, real["low"] <= true <= real["high"]))
        true, bias, covered = np.transpose(measures)
        unit = 1 if population.classes is None else 100
        mean_bias = f"{unit * bias.mean():+.2f} ± {unit * bias.std() / np.sqrt(samples):.2f}"
        rows = population.rows
        print_row(name, population.name, rows, f"{unit * true.mean():.1f}", mean_bias, f"{covered.mean():.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--only", choices=CASES)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for part in [arguments.only] if arguments.only else CASES:
            report(CASES[part], arguments.samples)


if __name__ == "__main__":
    main()
