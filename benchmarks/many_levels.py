"""What a nominal column of noise costs a learner, and how much of its worth a column that matters keeps.

    python -m benchmarks.many_levels [--rows 80 500] [--levels 12 300] [--seeds 5] [overrides]

For example, `learner=forest learner.members=50`. Each model is scored on fresh rows of its population. Differences are
in points of error for classes and in percent of squared error for amounts, with their standard error over the seeds.
"""

import argparse
import itertools
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

import bestk

FRESH_ROWS = 4000
TARGETS = {"2 classes": 2, "6 classes": 6, "amount": None}
SIGNALS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sum": lambda x: 1.5 * x[0] + x[1] + 0.5 * x[2],
    "steps": lambda x: 2.5 * np.sign(x[0]) * (x[1] > -0.5) + np.abs(x[2]),
}
# How a level's effect, a standard normal number, enters the target.
EFFECTS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "shift": lambda effect, x: 1.5 * effect,
    "slope": lambda effect, x: 1.5 * effect * x[0],
}


@dataclass(frozen=True)
class Population:
    signal: str
    classes: int | None
    levels: int
    zipf: bool = False
    nominal_columns: int = 1
    effect: str | None = None  # of the first nominal column; None makes it noise, as the others always are

    def draw(self, rows: int, seed: int) -> pd.DataFrame:
        """`rows` to train on and then the fresh rows. The numbers and the noise in the target depend on `seed` only."""
        rng, n = np.random.default_rng(seed), rows + FRESH_ROWS
        x, noise = rng.normal(size=(4, n)), rng.normal(size=n)
        sizes = 1 / np.arange(1, self.levels + 1) if self.zipf else np.ones(self.levels)
        codes = rng.choice(self.levels, (self.nominal_columns, n), p=sizes / sizes.sum())
        y = SIGNALS[self.signal](x) + noise
        if self.effect:
            y += EFFECTS[self.effect](rng.normal(size=self.levels)[codes[0]], x)
        if self.classes:
            y = np.char.add("c", np.digitize(y, np.quantile(y, np.arange(1, self.classes) / self.classes)).astype(str))
        numbers = {f"x{index}": values for index, values in enumerate(x)}
        names = {f"name{index}": np.char.add("v", values.astype(str)) for index, values in enumerate(codes)}
        return pd.DataFrame(numbers | names | {"y": y})


def fresh_error(frame: pd.DataFrame, overrides: list[str]) -> float:
    train, fresh = frame[:-FRESH_ROWS], frame[-FRESH_ROWS:]
    # The assessment changes no model, so it is left out.
    model = bestk.run("assessment=none", *overrides, data=train, target="y", record=False).model
    predicted, truth = np.asarray(model.predict(fresh)), fresh["y"].to_numpy()
    return float(np.mean((predicted - truth) ** 2 if truth.dtype.kind == "f" else predicted != truth))


def change_in_error(population: Population, rows: int, seeds: range, overrides: list[str]) -> str:
    """From the table without its nominal columns to the table with them."""
    frames = [population.draw(rows, seed) for seed in seeds]
    with_them = np.array([fresh_error(frame, overrides) for frame in frames])
    without = np.array([fresh_error(frame.filter(regex="^[xy]"), overrides) for frame in frames])
    changes = 100 * (with_them - without) / (1 if population.classes else without.mean())
    return f"{changes.mean():+.1f} ± {changes.std(ddof=1) / np.sqrt(len(seeds)):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[80, 1000])
    parser.add_argument("--levels", type=int, nargs="+", default=[5, 12, 30, 300])
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--signal", choices=SIGNALS, default="sum")
    parser.add_argument("--seeds", type=int, default=5)
    overrides = [word for word in sys.argv[1:] if "=" in word and not word.startswith("-")]
    arguments = parser.parse_args([word for word in sys.argv[1:] if word not in overrides])
    kinds = {
        "Noise": {},
        "Noise, Zipf": {"zipf": True},
        "3 of noise": {"nominal_columns": 3},
        "A shift": {"effect": "shift"},
        "A slope": {"effect": "slope"},
    }
    print(f"| Target | Rows | Levels | {' | '.join(kinds)} |\n|{'---|' * (3 + len(kinds))}")
    for target, rows, levels in itertools.product(arguments.targets, arguments.rows, arguments.levels):
        populations = (Population(arguments.signal, TARGETS[target], levels, **kind) for kind in kinds.values())
        changes = (change_in_error(population, rows, range(arguments.seeds), overrides) for population in populations)
        print(f"| {target} | {rows} | {levels} | {' | '.join(changes)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # fresh rows often hold new levels
    main()
