"""A progress bar that shows only on long work and leaves nothing behind."""

import math
import sys
import threading
import time
from typing import Self

from learners.core.compiling import watchers
from runner.common.progress import Progress
from runner.common.text import shorten
from runner.report.console import say_wrapped, screen_width, set_status
from runner.report.error_scale import ErrorScale

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.2
BAR_WIDTH = 20
COMPILING = "Compiling kernels for this machine. Later runs reuse them."
COMPILING_EVERY_TIME = (
    "Compiling kernels for this machine, as every run will: no folder for keeping them can be written. "
    "Set NUMBA_CACHE_DIR to a folder that can."
)


class TerminalProgress(Progress):
    """Writes to stderr. The bar is drawn within `with`, and only where someone can watch it."""

    def __init__(self) -> None:
        self._label, self._total, self._done = "", 0, 0
        self._stage_started = time.monotonic()
        self._least, self._best = math.inf, ""
        self._finished = threading.Event()
        self._said_compiling = False
        self._painter: threading.Thread | None = None

    def __enter__(self) -> Self:
        watchers.append(self._on_compiling)
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            self._finished.clear()
            self._painter = threading.Thread(target=self._paint, name="bestk-progress", daemon=True)
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        watchers.remove(self._on_compiling)
        self._finished.set()
        if self._painter:
            self._painter.join()
            set_status("")

    def note(self, text: str) -> None:
        say_wrapped(text, style="dim", stderr=True)

    def start(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        self._stage_started = time.monotonic()

    def result(self, learner: str, loss: str, error: float) -> None:
        if error < self._least:
            self._least, self._best = error, f"Best so far: {learner}, {ErrorScale.for_loss(loss).text(error)}. "

    def advance(self, steps: int = 1) -> None:
        self._done += steps

    def _on_compiling(self, is_kept: bool) -> None:
        if not self._said_compiling:
            self._said_compiling = True
            self.note(COMPILING if is_kept else COMPILING_EVERY_TIME)

    def _paint(self) -> None:
        pause = QUIET_SECONDS
        while not self._finished.wait(pause):
            set_status(self._bar(self._done, self._total))
            pause = REDRAW_SECONDS

    def _bar(self, done: int, total: int) -> str:
        if done >= total:
            return ""
        elapsed = time.monotonic() - self._stage_started
        clock = f"{_clock(elapsed * (total - done) / done)} left" if done else _clock(elapsed)
        bar = f" [{'#' * (BAR_WIDTH * done // total):-<{BAR_WIDTH}}] {done:,}/{total:,}  {clock}"
        # A line that wrapped could not be erased.
        room = screen_width(stderr=True) - 1
        return (shorten(self._best + self._label, max(room - len(bar), 12)) + bar)[:room]


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
