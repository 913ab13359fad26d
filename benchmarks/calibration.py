"""How far bestk's default numbers can be trusted, on populations whose true errors are known.

    python -m benchmarks.calibration [--only tuning|held_out|auto] [--cells REGEX] [--samples N] [--report]

Every sample goes through the study that the command line runs. Each is stored as it ends, so a run may be stopped and
taken up again; empty the folder after changing the code. Prints a Markdown table.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.calibration_cells import CELLS, Cell
from benchmarks.calibration_samples import measure

HEADINGS = (
    "Kind",
    "Population",
    "Rows",
    "Settings",
    "Samples",
    "True error",
    "Bias of the minimum",
    "Bias",
    "Coverage",
)
# The cells take turns, so that a run that is stopped has sampled them all alike.
ROUNDS = 10


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def stored(cell: Cell, store: Path) -> list[dict]:
    path = _path(cell, store)
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def extend(cell: Cell, store: Path, samples: int) -> None:
    for seed in range(len(stored(cell, store)), samples):
        line = json.dumps(measure(cell, seed))
        with _path(cell, store).open("a") as file:
            print(line, file=file)


def summarise(samples: list[dict]) -> dict[str, float]:
    columns = {key: np.array([sample[key] for sample in samples]) for key in samples[0]}
    true = columns["true"]
    misses = columns["estimate"] - columns["luck"] - true
    return {
        "true": true.mean(),
        "bias": misses.mean(),
        "bias_se": misses.std() / np.sqrt(len(true)),
        "minimum_bias": np.mean(columns["least"] - columns["luck"] - true),
        "covered": np.mean((columns["low"] <= true) & (true <= columns["high"])),
        "found": columns["found"].mean(),
    }


def report(cells: list[Cell], store: Path) -> None:
    print_row(*HEADINGS)
    print_row(*["---"] * len(HEADINGS))
    results = {cell: (len(samples), summarise(samples)) for cell in cells if (samples := stored(cell, store))}
    for cell, (n, means) in results.items():
        # Errors of classes are in points, and the biases of others in percent of the error.
        is_share = cell.population.classes is not None and "loss=log" not in cell.words
        unit, sign = (100, "") if is_share else (100 / means["true"], "%")
        covered = means["covered"]
        print_row(
            cell.kind,
            cell.population.name,
            f"{cell.population.rows:,}",
            cell.words and f"`{cell.words}`",
            n,
            f"{100 * means['true']:.1f}" if is_share else f"{means['true']:.3g}",
            f"{unit * means['minimum_bias']:+.1f}{sign}",
            f"{unit * means['bias']:+.1f} ± {unit * means['bias_se']:.1f}{sign}",
            f"{100 * covered:.0f} ± {100 * np.sqrt(covered * (1 - covered) / n):.0f}%",
        )
    coverages = [means["covered"] for _, means in results.values()]
    print(f"\nCoverage is {np.mean(coverages):.1%} on average, and {min(coverages):.1%} at the least.")
    for cell, (_, means) in results.items():
        if "noise" in cell.population.name:
            print(f"Signal claimed on {cell.name}: {means['found']:.1%}.")


def _path(cell: Cell, store: Path) -> Path:
    return store / f"{re.sub(r'[^a-z0-9.]+', '_', cell.name.lower())}.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=CELLS, default="held_out")
    parser.add_argument("--cells", default="", help="a pattern for the cells' names, such as 'tails|loss=auc'")
    parser.add_argument("--samples", type=int, help="for every cell, in place of its own number")
    parser.add_argument("--store", type=Path, default=Path("build/calibration"))
    parser.add_argument("--report", action="store_true", help="draw nothing more")
    arguments = parser.parse_args()
    cells = [cell for cell in CELLS[arguments.only] if re.search(arguments.cells, cell.name)]
    if not cells:
        parser.error(f"no cell's name holds '{arguments.cells}'")
    arguments.store.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        for turn in range(0 if arguments.report else ROUNDS):
            for cell in cells:
                extend(cell, arguments.store, (arguments.samples or cell.samples) * (turn + 1) // ROUNDS)
    report(cells, arguments.store)


if __name__ == "__main__":
    main()
