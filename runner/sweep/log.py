"""What a sweep says while it runs: a line for each job as it ends, under one bar for them all."""

from runner.common.progress import Progress
from runner.compare.failures import FailedJob
from runner.experiment import score
from runner.report.error_scale import ErrorScale
from runner.report.wording import describe_k
from runner.sweep.jobs import FinishedJob


class SweepLog(Progress):
    """Also the Progress of each job, of which it passes on the notes, each once."""

    def __init__(self, screen: Progress, total: int | None) -> None:
        self.finished: list[FinishedJob] = []
        self.failed: list[FailedJob] = []
        self._screen, self._total = screen, total
        self._said: set[str] = set()
        if total:
            screen.start("Jobs", total)

    def note(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._screen.note(text)

    def add(self, job: FinishedJob | FailedJob, earlier: bool = False) -> None:
        if isinstance(job, FailedJob):
            self.failed.append(job)
            self._announce(job.label, f"FAILED. {job.reason}")
            return
        self.finished.append(job)
        record = job.run.record
        kind = "real" if record["real_error"] else "estimated"
        chosen = describe_k(record["chosen"]["k"], record["measure"])
        scale = ErrorScale.of(record)
        outcome = f"{chosen}, {kind} {scale.name} {scale.text(score(record))}"
        self._announce(job.label, f"skipped, finished earlier ({outcome})" if earlier else outcome)
        for warning in record["warnings"]:
            self.note(f"  Warning: {warning}")

    def _announce(self, label: str, outcome: str) -> None:
        count = len(self.finished) + len(self.failed)
        self._screen.note(f"[{count}{f'/{self._total}' if self._total else ''}] {label}: {outcome}")
        if self._total:
            self._screen.advance()
