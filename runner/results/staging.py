"""A run is written under a hidden name and renamed when it is whole."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from runner.results.files import files_under, flush_to_disk

PREFIX = ".partial-"


@contextlib.contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty draft, which becomes `folder` if the block ends well."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned_drafts(folder.parent)
    draft = folder.with_name(PREFIX + folder.name)
    with _owning(draft, timeout=-1):
        draft.mkdir()
        yield draft
        for path in files_under(draft):
            flush_to_disk(path)
        draft.rename(folder)


def clear_abandoned_drafts(outputs: Path) -> None:
    """A writer holds its draft's lock for as long as it lives, so a lock that is free marks a killed writer."""
    for draft in outputs.glob(f"{PREFIX}*"):
        if draft.is_dir():
            with contextlib.suppress(OSError), _owning(draft, timeout=0):
                pass


@contextlib.contextmanager
def _owning(draft: Path, timeout: float) -> Iterator[None]:
    """Hold the draft's lock, and leave nothing of either behind."""
    lock_file = draft.with_name(f"{draft.name}.lock")
    with FileLock(lock_file, timeout=timeout) as lock:
        try:
            yield
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            lock.release()
            lock_file.unlink(missing_ok=True)
