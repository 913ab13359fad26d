"""The CPU time of `bestk compare --all` in a folder of many runs, for each way in which they may differ.

    python benchmarks/compare_all.py [--runs 1000] [SHAPE ...]

The runs are copies of two real ones, with other names, seeds and errors.
"""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
import yaml

import bestk

# Whether the rows come from a population, and the table, setting, estimator and seed of the nth run.
SHAPES = {
    "grid": (False, lambda n: (n // 100, n // 10 % 10, 0, n % 10)),
    "settings": (False, lambda n: (0, n, 0, 0)),
    "tables": (False, lambda n: (n // 4, n % 4, 0, 0)),
    "settings_on_3_tables": (False, lambda n: (n % 3, n // 3, 0, 0)),
    "estimators": (False, lambda n: (0, n // 2, n % 2, 0)),
    "samples": (True, lambda n: (0, n % 4, 0, n // 4)),
}


def write_copy(original, folder, table, setting, estimator, seed, rng):
    record = json.loads((original / "result.json").read_text())
    config = yaml.load((original / "config.yaml").read_text(), yaml.CSafeLoader)
    sample = seed if record["population"] else table
    record["data"] |= {key: f"{sample:064}" for key in record["data"] if key.endswith("digest")}
    record["data"]["name"] = config["data"]["name"] = f"table{table}"
    record["run"]["seed"] = config["seed"] = seed
    config["learner"]["min_leaf"], config["estimator"]["folds"] = setting + 1, estimator + 10
    shift, pairing = rng.uniform(0, 0.02), record["pairing"]
    record["real_error"] |= {key: record["real_error"][key] + shift for key in ("estimate", "low", "high")}
    pairing["errors"] = (rng.permutation(pairing["errors"]) + shift).tolist()
    pairing["splits_digest"] = f"{sample} {estimator} {seed}"
    folder.mkdir(parents=True)
    (folder / "result.json").write_text(json.dumps(record, indent=2))
    (folder / "config.yaml").write_text(yaml.dump(config, Dumper=yaml.CSafeDumper, sort_keys=False))
    shutil.copy(original / "out_of_sample.npz", folder)


def cpu_seconds_of_compare(project):
    before = psutil.Process().cpu_times()
    subprocess.run(
        [sys.executable, "-m", "runner.cli", "compare", "--all"], cwd=project, check=True, stdout=subprocess.DEVNULL
    )
    after = psutil.Process().cpu_times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        originals = [bestk.run(f"data={name}", "tracking=none").folder for name in ("wine", "led")]
        for shape in arguments.shapes or SHAPES:
            (is_population, place_of), rng = SHAPES[shape], np.random.default_rng(0)
            for n in range(arguments.runs):
                write_copy(originals[is_population], Path(shape, "outputs", str(n)), *place_of(n), rng)
            seconds = cpu_seconds_of_compare(shape)
            (page,) = Path(shape).glob("outputs/comparisons/*/report.html")
            print(f"{shape:22}{seconds:6.1f} s of CPU, and a page of {page.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
