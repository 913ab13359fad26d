"""How much the default tree loses against the best tree of its sequence, beside two other ways of choosing it.

    python -m benchmarks.calibration_regret [--only tuning|held_out] [--samples 300]

Prints a Markdown table; errors are in points.
"""

import argparse
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration import print_row
from benchmarks.calibration_cells import CELLS
from learners.tree.learner import Tree
from runner.common.progress import Progress
from runner.execution.threads import Threads
from runner.populations.population import Population
from runner.study.design.assessments import NoAssessment
from runner.study.design.design import Design
from runner.study.resampling.kfold import KFold
from runner.study.search.candidates import Candidate
from runner.study.study import conduct


def regrets(population: Population, seed: int) -> list[float]:
    dataset, design = population.load(seed), Design((Candidate(Tree()),), assessment=NoAssessment(), seed=seed)
    found = conduct(dataset, design.plan(dataset.table), Threads(), 1, Progress()).findings
    once = replace(design, estimator=KFold(repeats=1))
    plain = conduct(replace(dataset, truth=None), once.plan(dataset.table), Threads(), 1, Progress()).findings
    true_of = {point["k"]: point["true"] for point in found["curve"]}
    # The simplest member of the flat region is what the one-SE rule chooses.
    chosen = found["chosen"]["k"], plain["chosen"]["k"], plain["flat_region"]["simplest"]
    return [true_of[k] - min(true_of.values()) for k in chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=CELLS, default="held_out")
    parser.add_argument("--samples", type=int, default=300)
    arguments = parser.parse_args()
    print_row("Population", "Rows", "Default", "One 10-fold", "One SE")
    print_row(*["---"] * 5)
    total = np.zeros(3)
    for population in (cell.population for cell in CELLS[arguments.only] if cell.kind == "classes"):
        with threadpool_limits(1):
            means = 100 * np.mean([regrets(population, seed) for seed in range(arguments.samples)], axis=0)
        print_row(population.name, f"{population.rows:,}", *(f"{mean:.2f}" for mean in means))
        total += means
    print(f"\nThe default loses {total[0] / total[1]:.2f} and {total[0] / total[2]:.2f} times what the others do.")


if __name__ == "__main__":
    main()
