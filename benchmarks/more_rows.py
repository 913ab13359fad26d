"""Whether a learning curve is right about more rows, on populations where the answer can be measured.

    python -m benchmarks.more_rows [--trials 20] [tuning] [held_out]

Each trial draws one table, and sweeps `data.rows` over its eighth, quarter, half and whole, as for a file.
The true gain is the share of the mean true error that goes when the rows are doubled.
"""

import argparse
from collections import Counter
from dataclasses import replace
from statistics import fmean

from benchmarks.calibration_populations import Drawn, chessboard, noise, ringnorm, six_clouds, small_tree, weak_slope
from runner.common.progress import Progress
from runner.compare.leaderboard import rank_runs
from runner.compare.runs.competitor import Competitor
from runner.config.call import plan_call
from runner.data.subset import subset
from runner.experiment import Experiment
from runner.populations.led import Led
from runner.populations.waveform import Waveform

CURVES = {
    "tuning": [
        (Led(name="LED", rows=400), "tree"),
        (Led(name="LED", rows=3200), "naive_bayes"),
        (Led(name="LED, all flips", rows=400, flip=0.5, noise_columns=0), "tree"),
        (Waveform(name="waveform", rows=400), "lda"),
    ],
    "held_out": [
        (Drawn(name="chessboard", rows=400, how=chessboard), "tree"),
        (Drawn(name="ringnorm", rows=400, how=ringnorm), "tree"),
        (Drawn(name="ringnorm", rows=3200, how=ringnorm), "tree"),
        (Drawn(name="six clouds", rows=200, how=six_clouds, n_classes=6), "tree"),
        (Drawn(name="chessboard", rows=6400, how=chessboard), "tree"),
        (Drawn(name="small true tree", rows=3200, how=small_tree), "tree"),
        (Drawn(name="weak slope", rows=3200, how=weak_slope), "lda"),
        (Drawn(name="pure noise", rows=400, how=noise), "tree"),
    ],
}
ANSWERS = ("likely", "unclear", "unlikely")


def run(dataset, learner, seed):
    job = plan_call([f"learner={learner}", f"seed={seed}", "estimator.repeats=1", "n_jobs=1"], None, None, None)
    config = job.config | {"data": {"rows": dataset.table.n_rows}}
    return Competitor(None, Experiment.prepare(job, dataset).conduct(Progress()).record, config)


def trial(population, learner, seed):
    """The outlook, and the true errors on these rows and on twice as many."""
    doubled = replace(population, rows=2 * population.rows).load(seed)
    table = population.load(seed)
    true = [run(dataset, learner, seed).record["chosen"]["true"] for dataset in (table, doubled)]
    as_file = replace(table, truth=None)
    runs = [run(subset(as_file, population.rows // part, seed), learner, seed) for part in (8, 4, 2, 1)]
    return rank_runs(runs).learning_curves[0].curves[0].outlook, *true


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(CURVES))
    parser.add_argument("--trials", type=int, default=20)
    arguments = parser.parse_args()
    print(f"| Population | Learner | Rows | True gain | {' | '.join(ANSWERS)} |\n{'|---' * 7}|")
    for population, learner in (curve for name in arguments.sets or CURVES for curve in CURVES[name]):
        outlooks, now, doubled = zip(
            *(trial(population, learner, seed) for seed in range(arguments.trials)), strict=True
        )
        counts = " | ".join(str(Counter(outlooks)[answer]) for answer in ANSWERS)
        gain = 1 - fmean(doubled) / fmean(now)
        print(f"| {population.name} | {learner} | {population.rows:,} | {gain:.0%} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
