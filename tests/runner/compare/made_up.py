"""Runs with chosen errors, for tests of ranking."""

import base64
import json
from pathlib import Path

import numpy as np
import yaml

from runner.compare.leaderboard import rank_runs
from runner.compare.output.export import as_json
from runner.compare.output.terminal import plain_lines
from runner.compare.ranking.text import ranking_section
from runner.compare.runs.competitor import Competitor
from runner.populations.led import Led
from runner.results.record_file import write_record
from tests.runner.report.records import known_population, record_of

# Of mean 0.02. At a ratio of 1/9 the corrected t is 3.7697, and p is 0.00442.
DIFFERENCES = np.array([0.02, 0.01, 0.03, 0, 0.04, 0.02, 0.01, 0.03, 0.02, 0.02])
FLAT = np.full(10, 0.2)
SUMMARY = Led(rows=200).load(0).summary  # a real one has every field


def run_of(learner, errors=FLAT, real="the mean", *, seed=0, splits="folds", rows="same", wrong=None, **changes):
    """`rows="drawn"` is a population. `config`, `options` and `pairing` are merged in; the rest replaces."""
    if wrong is not None:
        errors, wrong = [np.mean(wrong)], base64.b64encode(np.packbits(wrong)).decode()
    real = float(np.mean(errors)) if real == "the mean" else real
    config, options, pairing = (changes.pop(name, {}) for name in ("config", "options", "pairing"))
    record = record_of(**changes)
    if rows == "drawn":
        record, rows = known_population(record), f"drawn with {seed}"
    digests = {"digest": rows, "whole_digest": rows}
    record["data"] = SUMMARY | record["data"] | digests | (changes.get("data") or {})
    record["chosen"]["learner"] = learner
    interval = None if real is None else {"estimate": real, "low": real - 0.04, "high": real + 0.08, "method": "bbc"}
    record["real_error"] = interval
    record["pairing"] = {
        "splits_digest": f"{splits} {seed}",
        "errors": [float(error) for error in errors],
        "test_to_train": 1 / 9,
        "wrong_rows": wrong,
        "block_errors": None,
    } | pairing
    record["run"] |= {"seed": seed, "options": {"learner": learner, "estimator": splits, "tracking": "none"} | options}
    return Competitor(Path(f"{learner}-{splits}-{seed}"), record, {"seed": seed} | config)


def on_tables(errors, **changes):
    """From each learner's error on each table. None is a job that failed."""
    return [
        run_of(learner, FLAT - 0.2 + error, rows=f"t{table}", data={"name": f"t{table}.csv"}, **changes)
        for learner, by_table in errors.items()
        for table, error in enumerate(by_table)
        if error is not None
    ]


def on_rows(errors, learner="tree", seed=0, whole=10_000, half_width=None, **changes):
    """From the error on each number of rows of one table, with intervals as wide as those of an error rate."""
    runs = []
    for size, error in errors.items():
        data = {"rows": size, "whole_rows": whole, "digest": f"{size} {seed}" if size < whole else "same"}
        config = {"data": {"rows": size}}
        run = run_of(learner, FLAT - 0.2 + error, seed=seed, data=data, config=config, **changes)
        half = half_width or 2.6 * (error * (1 - error) / size) ** 0.5
        run.record["real_error"] |= {"low": max(error - half, 0), "high": error + half}
        runs.append(run)
    return runs


def by_estimator(estimator, estimated, true=None, seed=0, learner="tree", **changes):
    """A run with this curve, and on a known population with this true one."""
    rows = "drawn" if true else "same"
    run = run_of(learner, splits=estimator, seed=seed, rows=rows, k=(1, 2, 4), estimated=estimated, **changes)
    for point in (*run.record["curve"], run.record["chosen"]) if true else ():
        point["true"] = true[(1, 2, 4).index(point["k"])]
    return run


def json_of(*runs):
    return json.loads(as_json(rank_runs(runs)))


def said_of(*runs):
    return " ".join(" ".join(plain_lines(rank_runs(runs))).split())


def entries_of(*runs):
    (group,) = rank_runs(runs).groups
    return {entry.name: entry for entry in group.entries}


def verdict_of(*runs):
    (group,) = rank_runs(runs).groups
    return ranking_section(group).sentences


def standings(*runs):
    return {name: entry.standing for name, entry in entries_of(*runs).items()}


def save(run, outputs, name=None, **provenance):
    folder = outputs / (name or run.folder.name)
    folder.mkdir(parents=True)
    run.record["run"] |= provenance
    write_record(folder, run.record)
    (folder / "config.yaml").write_text(yaml.safe_dump(run.config))
    return folder
