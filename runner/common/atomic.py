"""Writing a file or a folder so that a failure, a kill or a power cut leaves the old content or the new, never a part.

Each is written as a hidden draft beside its place, flushed to disk, and renamed.
"""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

DRAFT_PREFIX = ".partial-"


def write_file(path: Path, content: bytes) -> None:
    with writing_file(path) as draft:
        draft.write_bytes(content)


@contextlib.contextmanager
def writing_file(path: Path) -> Iterator[Path]:
    """Yield the path to write to, which takes the place of `path` if the block ends well."""
    if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
        yield path
        return
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _new_draft(path.parent)
    try:
        yield draft
        _flush(draft)
        if path.exists():
            shutil.copymode(path, draft)  # a private file stays private
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def writing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes the new `folder` if the block ends well."""
    with draft_folder(folder.parent) as draft:
        yield draft
        flush_folder(draft)
        draft.rename(folder)


@contextlib.contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty hidden folder. What the block leaves in it is removed, after a kill by the next writer."""
    parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned_drafts(parent)
    draft = _new_draft(parent)
    with _owning(draft, timeout=-1):
        draft.mkdir()
        yield draft


def clear_abandoned_drafts(parent: Path) -> None:
    """A writer holds its draft's lock for as long as it lives, so a lock that is free marks a killed writer."""
    for draft in parent.glob(f"{DRAFT_PREFIX}*"):
        if draft.is_dir() and _lock_file(draft).exists():  # without a lock it is not ours
            with contextlib.suppress(OSError), _owning(draft, timeout=0):
                pass


def flush_folder(folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file():
            _flush(path)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file)


def _new_draft(parent: Path) -> Path:
    return parent / f"{DRAFT_PREFIX}{secrets.token_hex(6)}"


def _lock_file(draft: Path) -> Path:
    return draft.with_name(f"{draft.name}.lock")


@contextlib.contextmanager
def _owning(draft: Path, timeout: float) -> Iterator[None]:
    """Hold the draft's lock, and leave nothing of either behind."""
    with FileLock(_lock_file(draft), timeout=timeout) as lock:
        try:
            yield
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            lock.release()
            _lock_file(draft).unlink(missing_ok=True)
