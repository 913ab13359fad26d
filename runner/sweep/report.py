"""A sweep's own files. They always go in outputs/sweeps/NAME, where `best` looks, and also in a named folder."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from learners.core.errors import BestkError
from runner.common.atomic import write_file
from runner.compare.leaderboard import Leaderboard
from runner.compare.output.files import comparison_files, write_files
from runner.compare.output.page import PAGE_FILE, as_page

COPIES_FILE = ".copies"  # in a sweep's folder: a digest of each file that it put in a named one


def write_report(board: Leaderboard, folder: Path, named: Path | None, tell: Callable[[str], None]) -> Path:
    """Returns the folder to send the user to."""
    files = comparison_files(board, folder)
    try:
        write_files(files, folder)
        if named is None:
            return folder
        if in_the_way := [name for name in sorted(files) if not _is_free(named / name, folder.parent)]:
            tell(f"The sweep's report was not copied to {named}, where it would replace {', '.join(in_the_way)}.")
            return folder
        copies = files | {PAGE_FILE: as_page(board, named).encode()}
        write_files(copies, named)
        write_file(folder / COPIES_FILE, b"\n".join(map(_digest, copies.values())))
    except OSError as error:
        raise BestkError(f"The runs are saved, but the sweep's report is not: {error.strerror}.") from None
    return named


def _is_free(path: Path, sweeps: Path) -> bool:
    """Replacing a copy that a sweep has put there, and that nobody has changed, loses nothing."""
    if not path.is_file():
        return not os.path.lexists(path)
    digest = _digest(path.read_bytes())
    return any(digest in copies.read_bytes() for copies in sweeps.glob(f"*/{COPIES_FILE}"))


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
