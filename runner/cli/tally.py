"""What a sweep says while it runs: a line for each job as it ends, under one bar for them all."""

from pathlib import Path

from learners.core.errors import BestkError
from runner.cli.main import is_interrupt
from runner.experiment import score
from runner.progress import Progress
from runner.report.wording import describe_k, error_format
from runner.results.folder import read_record
from runner.results.record import Record
from runner.secrets import redact


class Tally(Progress):
    """Also the Progress of each job, of which it passes on the notes, each once."""

    def __init__(self, screen: Progress, total: int | None) -> None:
        self.runs: dict[Path, Record] = {}
        self.failures: list[str] = []
        self._screen, self._total = screen, total
        self._said: set[str] = set()
        if total:
            screen.start("Jobs", total)

    def note(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._screen.note(text)

    def finished(self, label: str, folder: Path, earlier: bool = False) -> None:
        record = self.runs[folder] = read_record(folder)
        kind = "real" if record["real_error"] else "estimated"
        chosen = describe_k(record["chosen"]["k"], record["measure"])
        outcome = f"{chosen}, {kind} error {error_format(record)(score(record))}"
        self._ended(label, f"skipped, finished earlier ({outcome})" if earlier else outcome)
        for warning in record["warnings"]:
            self.note(f"  Warning: {warning}")

    def failed(self, label: str, reason: str) -> None:
        self.failures.append(f"{label}: {reason}")
        self._ended(label, f"FAILED. {reason}")

    def _ended(self, label: str, outcome: str) -> None:
        count = len(self.runs) + len(self.failures)
        self._screen.note(f"[{count}{f'/{self._total}' if self._total else ''}] {label}: {outcome}")
        if self._total:
            self._screen.advance()


def reason_of(error: BaseException) -> str:
    """Why a job failed. Ctrl-C is no failure of one job, and ends the sweep."""
    if is_interrupt(error):
        raise KeyboardInterrupt
    return redact(str(error) if isinstance(error, BestkError) else f"{type(error).__name__}: {error}")
