"""Whether the error stays honest when six learners compete on 150 rows, in one search and in a sweep of six runs.

    python -m benchmarks.choice_of_learner [--samples 200] [--only tuning|held_out] [--learners tree,knn,...]

Prints Markdown tables; errors are in points.
"""

import argparse
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration import print_row
from benchmarks.calibration_populations import (
    Drawn,
    noise,
    noise_of_three,
    ringnorm,
    six_clouds,
    small_tree,
    weak_slope,
)
from runner.common.progress import Progress
from runner.compare.leaderboard import rank_runs
from runner.compare.runs.competitor import Competitor
from runner.config.call import plan_call
from runner.experiment import Experiment
from runner.populations.population import Population

ROWS = 150
POPULATIONS = {
    "tuning": (
        Drawn(name="pure noise", rows=ROWS, how=noise),
        Drawn(name="weak slope", rows=ROWS, how=weak_slope),
        Drawn(name="small true tree", rows=ROWS, how=small_tree),
    ),
    "held_out": (
        Drawn(name="pure noise, 3 classes", rows=ROWS, how=noise_of_three, n_classes=3),
        Drawn(name="ringnorm", rows=ROWS, how=ringnorm),
        Drawn(name="six clouds", rows=ROWS, how=six_clouds, n_classes=6),
    ),
}
HEADINGS = ("Population", "Search: bias", "Coverage", "Winner's own error: bias", "Corrected: bias", "Coverage")


def run(population: Population, seed: int, *words: str) -> Competitor:
    job = replace(plan_call([*words, f"seed={seed}", "n_jobs=1"], None, None, None), source=population)
    finished = Experiment.prepare(job).conduct(Progress())
    return Competitor(None, finished.record, job.config, finished.row_outputs)


def measure(population: Population, seed: int, learners: str) -> list[float]:
    search = run(population, seed, "learner=search", f"learner.candidates=[{learners}]").record
    (group,) = rank_runs([run(population, seed, f"learner={name}") for name in learners.split(",")]).groups
    real, true = search["real_error"], search["chosen"]["true"]
    best, corrected = group.entries[0], group.winner.real_error
    return [
        real["estimate"] - true,
        real["low"] <= true <= real["high"],
        best.real_error.estimate - best.true,
        corrected.estimate - best.true,
        corrected.low <= best.true <= corrected.high,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--only", choices=POPULATIONS)
    parser.add_argument("--learners", default="tree,knn,naive_bayes,lda,polynomial,parzen")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else POPULATIONS:
        print(f"\n{name}: {arguments.samples} samples each\n")
        print_row(*HEADINGS)
        print_row(*["---"] * len(HEADINGS))
        for population in POPULATIONS[name]:
            with threadpool_limits(1):
                found = np.array([measure(population, seed, arguments.learners) for seed in range(arguments.samples)])
            means, ses = 100 * found.mean(axis=0), 100 * found.std(axis=0) / np.sqrt(len(found))
            biases = [f"{mean:+.2f} ± {se:.2f}" for mean, se in zip(means, ses, strict=True)]
            print_row(population.name, biases[0], f"{means[1]:.1f}%", biases[2], biases[3], f"{means[4]:.1f}%")


if __name__ == "__main__":
    main()
