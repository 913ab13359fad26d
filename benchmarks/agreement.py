"""How often `evaluate` raises a false alarm, and how often it finds a real shift.

    python -m benchmarks.agreement [--runs 100]

Each run trains a tree on 400 rows of a known population, with the default assessment. It is tested on fresh rows of
the same population, where any alarm is false, and on 1,000 rows in which one column is recorded a standard deviation
too high.
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd

import bestk

TRAINING_ROWS, TEST_ROWS, SHIFTED_ROWS = 400, (50, 400, 5000), 1000
COLUMNS = ["a", "b", "c", "d", "e", "town"]
# The target, the words of the run, and any other column that they name.
CELLS = {
    "zero_one": ("common", [], []),
    "balanced, rare class": ("rare", ["loss=balanced"], []),
    "auc": ("common", ["loss=auc"], []),
    "f1, rare class": ("rare", ["loss=f1"], []),
    "log": ("common", ["loss=log"], []),
    "squared": ("amount", [], []),
    "squared, heavy tail": ("skewed", [], []),
    "quantile": ("amount", ["loss=quantile", "loss.level=0.9"], []),
    "weights": ("common", ["data.weight=weight"], ["weight"]),
    "groups": ("common", ["data.group=subject"], ["subject"]),
    "several labels": (["common", "other"], [], []),
}


def draw(n_rows: int, rng: np.random.Generator, rows_per_subject: int) -> pd.DataFrame:
    subject = np.arange(n_rows) // rows_per_subject
    values = (rng.normal(size=(n_rows, 6)) + rng.normal(size=(n_rows, 6))[subject]) / np.sqrt(2)
    frame = pd.DataFrame(values[:, :5], columns=COLUMNS[:5]).assign(town=rng.choice(list("nesw"), n_rows))
    amount = 1.5 * frame["a"] + frame["b"] + (frame["town"] == "n") + values[:, 5]
    return frame.assign(
        amount=amount,
        skewed=np.exp(amount / 2),
        common=amount > 0.5,
        rare=amount > 3,
        other=frame["a"] - frame["c"] + rng.normal(size=n_rows) > 0,
        weight=rng.lognormal(size=n_rows),
        subject=subject,
    )


def rates(cell: str, n_runs: int) -> dict[str, float]:
    (target, words, others), counts = CELLS[cell], Counter[str]()
    used, size = [*COLUMNS, *np.ravel(target), *others], 5 if cell == "groups" else 1
    for seed in range(n_runs):
        rng = np.random.default_rng([seed, list(CELLS).index(cell)])
        training = draw(TRAINING_ROWS, rng, size)[used]
        model = bestk.run("n_jobs=1", *words, data=training, target=target, record=False).model
        for n_rows in TEST_ROWS:
            while not (fresh := draw(n_rows, rng, size))["rare"].any():
                pass  # F1 cannot be measured without one
            tested = model.evaluate(fresh)
            counts[f"alarm, {n_rows} rows"] += not tested["agrees"]
            counts["column named"] += bool(tested["shifted"]) / len(TEST_ROWS)
        moved = draw(SHIFTED_ROWS, rng, size)
        tested = model.evaluate(moved.assign(a=moved["a"] + 1))
        counts["shift: worse"] += tested["comparison"] == "worse"
        counts["shift: named first"] += [shift["column"] for shift in tested["shifted"][:1]] == ["a"]
    return {name: count / n_runs for name, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    n_runs = parser.parse_args().runs
    table = pd.DataFrame({cell: rates(cell, n_runs) for cell in CELLS}).T
    table.loc["mean"] = table.mean()
    print(table.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
