"""How far bestk's default numbers can be trusted, on populations whose true errors are known.

    python -m benchmarks.calibration [--samples 300] [--only tuning|held_out] [--assessment auto|bbc|nested]

Every sample goes through the study that the command line runs. Prints Markdown tables; errors are in points.
"""

import argparse
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration_populations import HELD_OUT, TUNING
from learners.tree.learner import Tree
from runner.common.progress import Progress
from runner.execution.threads import Threads
from runner.populations.population import Population
from runner.study.assessment.intervals import wilson
from runner.study.design.assessments import AutomaticAssessment, BiasCorrection, Nested, NoAssessment
from runner.study.design.design import Design
from runner.study.resampling.kfold import KFold
from runner.study.search.candidates import Candidate
from runner.study.study import conduct

ASSESSMENTS = {option.option: option() for option in (AutomaticAssessment, BiasCorrection, Nested)}
HEADINGS = (
    "Population",
    "Rows",
    "Method",
    "True error",
    "Bias of the curve's minimum",
    "Bias of `real_error`",
    "Coverage",
    "Width / binomial",
    "Regret",
    "Regret, one 10-fold",
    "Regret, one SE",
)


def measure(population: Population, design: Design) -> dict:
    """One sample: the design's own numbers, and the choices of one 10-fold cross-validation beside them."""
    dataset = population.load(design.seed)
    found = conduct(dataset, design.plan(dataset.table), Threads(), 1, Progress()).findings
    once = replace(design, estimator=KFold(repeats=1), assessment=NoAssessment())
    plain = conduct(replace(dataset, truth=None), once.plan(dataset.table), Threads(), 1, Progress()).findings
    true_of = {point["k"]: point["true"] for point in found["curve"]}
    best, true, real = min(true_of.values()), found["chosen"]["true"], found["real_error"]
    low, high = wilson(found["chosen"]["estimated"], population.rows)
    return {
        "nested": real["method"] == "nested",
        "true": true,
        "minimum_bias": found["chosen"]["estimated"] - true,
        "bias": real["estimate"] - true,
        "covered": real["low"] <= true <= real["high"],
        "width": (real["high"] - real["low"]) / (high - low),
        "regret": true - best,
        "regret_once": true_of[plain["chosen"]["k"]] - best,
        # The simplest member of the flat region is what the one-SE rule chooses.
        "regret_one_se": true_of[plain["flat_region"]["simplest"]] - best,
        "beats_baseline": found["beats_baseline"],
    }


def calibrate(population: Population, design: Design, samples: int) -> dict:
    """Means over samples drawn with the seeds 0, 1, ..."""
    measures = [measure(population, replace(design, seed=seed)) for seed in range(samples)]
    means = {name: float(np.mean([sample[name] for sample in measures])) for name in measures[0]}
    return means | {"bias_se": float(np.std([sample["bias"] for sample in measures]) / np.sqrt(samples))}


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def report(populations: tuple[Population, ...], design: Design, samples: int) -> None:
    print_row(*HEADINGS)
    print_row(*["---"] * len(HEADINGS))
    results, regrets = [], ("regret", "regret_once", "regret_one_se")
    for population in populations:
        results.append(means := calibrate(population, design, samples))
        print_row(
            population.name,
            f"{population.rows:,}",
            "nested" if means["nested"] > 0.5 else "bbc",
            f"{100 * means['true']:.1f}",
            f"{100 * means['minimum_bias']:+.1f}",
            f"{100 * means['bias']:+.2f} ± {100 * means['bias_se']:.2f}",
            f"{means['covered']:.1%}",
            f"{means['width']:.2f}",
            *(f"{100 * means[name]:.2f}" for name in regrets),
        )
    mean = {name: np.mean([means[name] for means in results]) for name in results[0]}
    sums = [f"{100 * len(results) * mean[name]:.2f}" for name in regrets]
    print_row("Mean; sum of regrets", *[""] * 5, f"{mean['covered']:.1%}", f"{mean['width']:.2f}", *sums)
    print(
        f"\nRegret is {mean['regret'] / mean['regret_once']:.2f} times that of one 10-fold cross-validation, and "
        f"{mean['regret'] / mean['regret_one_se']:.2f} times that of the one-SE rule."
    )
    for population, means in zip(populations, results, strict=True):
        if population.name.startswith("pure noise"):
            print(f"Signal claimed on {population.name}, {population.rows} rows: {means['beats_baseline']:.1%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument("--only", choices=["tuning", "held_out"])
    parser.add_argument("--assessment", choices=ASSESSMENTS, default="auto")
    arguments = parser.parse_args()
    for name, populations in (("tuning", TUNING), ("held_out", HELD_OUT)):
        if arguments.only in (None, name):
            print(f"\n{name}: {arguments.samples} samples each\n")
            with threadpool_limits(1):
                report(
                    populations,
                    Design((Candidate(Tree()),), assessment=ASSESSMENTS[arguments.assessment]),
                    arguments.samples,
                )


if __name__ == "__main__":
    main()
