"""How often `bestk compare` calls equal learners different, and how often it finds a real difference.

    python benchmarks/false_alarms.py [--trials 200] [--jobs 2] [SCENARIO ...]

Each trial draws rows, runs every learner through the product's own study, and ranks the runs as the command does.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from learners.core.sample import Sample
from learners.core.table import Table
from learners.tree.learner import Tree
from runner.common.progress import Progress
from runner.compare.leaderboard import rank_runs
from runner.compare.runs.competitor import Competitor
from runner.compare.statistics import corrected_variance, t_test
from runner.config.call import plan_call
from runner.experiment import Experiment
from runner.populations.population import Population
from runner.study.search.candidates import Candidate

BLOCK = 3


@dataclass(frozen=True, kw_only=True)
class Blocks(Population):
    """Blocks of normal columns, each shifted by its strength times the target. Equal strengths are worth the same."""

    strengths: tuple[float, ...]
    regression: bool = False

    @property
    def classes(self):
        return None if self.regression else ("a", "b")

    def draw(self, n_rows, rng):
        y = rng.normal(size=n_rows) if self.regression else rng.integers(2, size=n_rows)
        return rng.normal(size=(n_rows, BLOCK * len(self.strengths))) + np.outer(y, np.repeat(self.strengths, BLOCK)), y


@dataclass(frozen=True, kw_only=True)
class BlockTree(Tree):
    """A tree that sees one block: to it, the other columns are constant."""

    block: int

    def fit(self, sample, loss, grid, rng):
        return super().fit(Sample(sample.table.shared(_each_block)[self.block], sample.counts), loss, grid, rng)


def _each_block(table):
    block_of = np.arange(table.x.shape[1]) // BLOCK
    return [Table(table.schema, table.x * (block_of == block), table.y) for block in range(block_of[-1] + 1)]


@dataclass(frozen=True)
class Scenario:
    description: str
    population: Blocks
    overrides: tuple[str, ...] = ()
    learners: tuple[str, ...] = ()  # by default, a tree for each block
    seeds: int = 1
    new_rows: bool = False


TWO, FOUR = Blocks(strengths=(1, 1)), Blocks(strengths=(1, 1, 1, 1))
NOISE = Blocks(strengths=(0, 0), rows=100)
UNEQUAL = Blocks(strengths=(1.6, 0.8))
# Bias correction is quicker than the nesting that tables this small get by default, and leaves more optimism behind.
BBC = ("assessment=bbc",)
HOLDOUT, BOOTSTRAP = (*BBC, "estimator=holdout"), (*BBC, "estimator=bootstrap", "estimator.resamples=30")
ONE_REPEAT = (*BBC, "estimator.repeats=1")
TREE_AND_MAJORITY = ("tree", "majority")
SCENARIOS = {
    "two": Scenario("2 equal trees, default settings", TWO),
    "four": Scenario("4 equal trees, one 10-fold", FOUR, ONE_REPEAT),
    "holdout": Scenario("2 equal trees, one holdout", TWO, HOLDOUT),
    "holdouts": Scenario("2 equal trees, 2 holdouts of the same rows", TWO, HOLDOUT, seeds=2),
    "regression": Scenario("2 equal regression trees, one holdout", replace(TWO, regression=True), HOLDOUT),
    "bootstrap": Scenario("2 equal trees, 30 bootstraps", TWO, BOOTSTRAP),
    "seeds": Scenario("2 equal trees, 3 seeds of 10-fold on the same rows", TWO, ONE_REPEAT, seeds=3),
    "samples": Scenario("2 equal trees, 10-fold on each of 3 samples", TWO, ONE_REPEAT, seeds=3, new_rows=True),
    "noise": Scenario("Tree and majority rule on noise, default settings", NOISE, (), TREE_AND_MAJORITY),
    "noise_bbc": Scenario("Tree and majority rule on noise, repeated 10-fold", NOISE, BBC, TREE_AND_MAJORITY),
    "noise_holdout": Scenario("Tree and majority rule on noise, one holdout", NOISE, HOLDOUT, TREE_AND_MAJORITY),
    "unequal": Scenario("2 unequal trees, repeated 10-fold", UNEQUAL, BBC),
}


def runs_of(scenario, trial):
    for seed in range(trial * scenario.seeds, (trial + 1) * scenario.seeds):
        dataset = scenario.population.load(seed if scenario.new_rows else trial)
        if not scenario.new_rows:
            dataset = replace(dataset, truth=None)  # as a file would be
        for name, job in _jobs(scenario).items():
            seeded = replace(job, design=replace(job.design, seed=seed), options=job.options | {"learner": name})
            record = Experiment.prepare(seeded, dataset).conduct(Progress()).record
            yield Competitor(Path(f"{name}-{seed}"), record, job.config)


@cache
def _jobs(scenario):
    def plan(*overrides):
        return plan_call(("n_jobs=1", "tracking=none", *scenario.overrides, *overrides), None, None, None)

    if scenario.learners:
        return {name: plan(f"learner={name}") for name in scenario.learners}
    job, blocks = plan(), range(len(scenario.population.strengths))
    return {
        f"tree{block}": replace(job, design=replace(job.design, candidates=(Candidate(BlockTree(block=block)),)))
        for block in blocks
    }


def alarms(scenario, trial):
    """Whether the leaderboard calls any run worse; and whether a plain paired t test against the best would."""
    (group,) = rank_runs(runs_of(scenario, trial)).groups
    assert all(entry.paired for entry in group.entries[1:]), "a run that is not tested cannot raise an alarm"
    errors = [np.concatenate([run["pairing"]["errors"] for run in entry.records]) for entry in group.entries]
    differences = [other - errors[0] for other in errors[1:] if len(other) > 1]
    plain = [t_test(each.mean(), corrected_variance(each, 0)) < 0.05 for each in differences]
    return any(entry.standing == "worse" for entry in group.entries), any(plain) if plain else math.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    print("| Scenario | Rows | Called different | Standard error | By a plain paired t |\n|---|---|---|---|---|")
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for scenario in map(SCENARIOS.__getitem__, arguments.scenarios or SCENARIOS):
            rate, plain = np.mean(
                list(pool.map(partial(alarms, scenario), range(arguments.trials), chunksize=10)), axis=0
            )
            error = math.sqrt(rate * (1 - rate) / arguments.trials)
            by_plain = "-" if math.isnan(plain) else f"{plain:.1%}"
            print(
                f"| {scenario.description} | {scenario.population.rows} | {rate:.1%} | {error:.1%} | {by_plain} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
