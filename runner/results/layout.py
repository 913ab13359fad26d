"""The names in outputs/ and in a run folder. People keep files of their own there too, such as predictions."""

import re
import secrets
from datetime import datetime
from pathlib import Path

from runner.results.record import Record

RECORD_FILE = "result.json"
CONFIG_FILE = "config.yaml"
MODEL_FOLDER = "model"
ROW_OUTPUTS_FILE = "out_of_sample.npz"
TRAINING_HASHES_FILE = "row_hashes.npz"
REPORT_FILES = ("curve.csv", "curve.png", "rules.txt", "tree.sql", "report.html")
# The record comes last: a folder counts as a run once it has one.
RUN_FILES = (CONFIG_FILE, MODEL_FOLDER, ROW_OUTPUTS_FILE, TRAINING_HASHES_FILE, *REPORT_FILES, RECORD_FILE)

SWEEPS_FOLDER = "sweeps"
LAST_SWEEP_FILE = ".last"  # in SWEEPS_FOLDER: the name of the sweep that was begun last
LEADERBOARD_FILE = "leaderboard.json"

NAME_PART_LENGTH = 24


def new_folder_name(record: Record, time: datetime) -> str:
    """Such as 2027-01-02_103015_wine_tree_3fa9c1. The random end keeps apart runs of the same second."""
    parts = [Path(record["data"]["name"]).stem, record["run"]["options"]["learner"]]
    words = [re.sub(r"[\W_]+", "-", part)[:NAME_PART_LENGTH].strip("-") for part in parts]
    return "_".join([time_in_names(time), *filter(None, words), secrets.token_hex(3)])


def short_name(folder: Path, outputs: Path) -> str:
    """A name that `find_run` takes. That of a named folder, such as 0, would not say which is meant."""
    if folder.parent == outputs:
        return folder.name
    return str(folder.relative_to(outputs.parent) if folder.is_relative_to(outputs.parent) else folder)


def time_in_names(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d_%H%M%S}"
