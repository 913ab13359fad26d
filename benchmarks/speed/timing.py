"""Clocks, and the rows of the results table."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

THREADS = 2
SECONDS_PER_MEASUREMENT = 3
MOST_REPEATS = 5
BESTK = str(Path(sys.executable).with_name("bestk"))
# Both sides keep their bytecode, as they do for a user.
ENVIRONMENT = {**os.environ, "MLFLOW_DISABLE_TELEMETRY": "true", "PYTHONDONTWRITEBYTECODE": ""}


@dataclass(frozen=True)
class Row:
    """The target is either a least speed-up over the peer, or a greatest multiple of the peer's figure."""

    work: str
    peer: str
    ours: float
    theirs: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        if self.at_most is None and self.unit == "s":
            ratio = self.theirs / self.ours
            measured = f"{ratio:.2f}x faster" if ratio < 10 else f"{ratio:.0f}x faster"
            measured = measured if ratio >= 1 else f"{1 / ratio:.2f}x slower"
            target = f"{self.at_least:g}x" if self.at_least else ""
            met = ratio >= (self.at_least or 0)
        else:
            ratio = self.ours / self.theirs
            measured, target = f"{ratio:.2f}x as much", f"at most {self.at_most:g}x" if self.at_most else ""
            met = ratio <= (self.at_most or ratio)
        figures = f"{self.ours:.3g} {self.unit} | {self.peer} | {self.theirs:.3g} {self.unit}"
        return f"| {self.work} | {figures} | {measured} | {target}{'' if met else ', **missed**'} |"


HEADER = "| Work | bestk | Beside | Its figure | Ratio | Target |\n|---|---|---|---|---|---|"


def median_of(measure: Callable[[], float]) -> float:
    """The median of up to five measurements; fewer when each is slow."""
    figures, started = [measure()], time.perf_counter()
    while len(figures) < MOST_REPEATS and time.perf_counter() - started + figures[-1] < SECONDS_PER_MEASUREMENT:
        figures.append(measure())
    return statistics.median(figures)


def once(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def seconds(work: Callable[[], object]) -> float:
    return median_of(lambda: once(work))


def command(arguments: Sequence[str], folder: Path, status_ok: bool = True, **environment: str) -> str:
    done = subprocess.run(arguments, cwd=folder, env=ENVIRONMENT | environment, capture_output=True, text=True)
    if (done.returncode == 0) != status_ok:
        raise RuntimeError(f"{arguments} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout
