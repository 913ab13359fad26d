"""Runs with chosen errors, for tests of ranking."""

import base64
from pathlib import Path

import numpy as np
import yaml

from runner.compare.leaderboard import rank_runs
from runner.compare.ranking.text import ranking_section
from runner.compare.runs.competitor import Competitor
from runner.results.record_file import write_record
from tests.runner.report.records import known_population, record_of

# Of mean 0.02. At a ratio of 1/9 the corrected t is 3.7697, and p is 0.00442.
DIFFERENCES = np.array([0.02, 0.01, 0.03, 0, 0.04, 0.02, 0.01, 0.03, 0.02, 0.02])
FLAT = np.full(10, 0.2)


def run_of(learner, errors=FLAT, real="the mean", *, seed=0, splits="folds", rows="same", wrong=None, **changes):
    """`rows="drawn"` is a population. `config`, `options` and `pairing` are merged in; the rest replaces."""
    if wrong is not None:
        errors, wrong = [np.mean(wrong)], base64.b64encode(np.packbits(wrong)).decode()
    real = float(np.mean(errors)) if real == "the mean" else real
    config, options, pairing = (changes.pop(name, {}) for name in ("config", "options", "pairing"))
    record = record_of(**changes)
    if rows == "drawn":
        record, rows = known_population(record), f"drawn with {seed}"
    record["data"] |= {"digest": rows, "whole_digest": rows, "whole_rows": record["data"]["rows"]}
    record["chosen"]["learner"] = learner
    record["real_error"] = real and {"estimate": real, "low": real - 0.04, "high": real + 0.08, "method": "bbc"}
    record["pairing"] = {
        "splits_digest": f"{splits} {seed}",
        "errors": [float(error) for error in errors],
        "test_to_train": 1 / 9,
        "wrong_rows": wrong,
        "block_errors": None,
    } | pairing
    record["run"] |= {"seed": seed, "options": {"learner": learner, "estimator": splits, "tracking": "none"} | options}
    return Competitor(Path(f"{learner}-{splits}-{seed}"), record, {"seed": seed} | config)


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
