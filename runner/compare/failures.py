"""The jobs of a sweep that failed. They leave no run, so the sweep's folder keeps them for later comparisons."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from runner.common.atomic import write_file

FAILURES_FILE = ".failures.json"
LISTED_FAILURES = 10


@dataclass(frozen=True)
class FailedJob:
    label: str
    reason: str

    def __str__(self) -> str:
        return f"{self.label}: {self.reason}"


def save_failures(failures: Sequence[FailedJob], sweep_folder: Path) -> None:
    """In place of the earlier ones, which a resumed sweep has tried again."""
    with contextlib.suppress(OSError):  # the terminal has named them
        write_file(sweep_folder / FAILURES_FILE, json.dumps(list(map(asdict, failures))).encode())


def stored_failures(sweep_folder: Path) -> list[FailedJob]:
    with contextlib.suppress(OSError, ValueError, TypeError):  # the runs can be compared without them
        return [FailedJob(**job) for job in json.loads((sweep_folder / FAILURES_FILE).read_bytes())]
    return []


def failure_summary(failures: Sequence[FailedJob], n_finished: int) -> str:
    lines = [f"{len(failures)} of {len(failures) + n_finished} jobs failed.", *map(str, failures[:LISTED_FAILURES])]
    if len(failures) > LISTED_FAILURES:
        lines.append(f"And {len(failures) - LISTED_FAILURES} more.")
    return "\n  ".join(lines)
