"""A sweep's own files. They always go in outputs/sweeps/NAME, where `best` looks, and are copied to a named folder."""

import filecmp
import os
from collections.abc import Callable
from pathlib import Path

from learners.core.errors import BestkError
from runner.common.atomic import write_file
from runner.compare.board import Leaderboard
from runner.compare.page import write_comparison


def write_report(board: Leaderboard, folder: Path, named: Path | None, tell: Callable[[str], None]) -> Path:
    """Returns the folder to send the user to."""
    try:
        replaceable = _copies_in(named, folder.parent) if named else set()
        write_comparison(board, folder)
        if named is None:
            return folder
        files = [path for path in folder.glob("[!.]*") if path.is_file()]
        in_the_way = sorted({path.name for path in files if os.path.lexists(named / path.name)} - replaceable)
        if in_the_way:
            tell(f"The sweep's report was not copied to {named}, where it would replace {', '.join(in_the_way)}.")
            return folder
        for path in files:
            write_file(named / path.name, path.read_bytes())
    except OSError as error:
        raise BestkError(f"The runs are saved, but the sweep's report is not: {error.strerror}.") from None
    return named


def _copies_in(named: Path, sweeps: Path) -> set[str]:
    """The files that an earlier sweep has copied there and nobody has changed, so that replacing them loses nothing."""
    originals = (path for path in sweeps.glob("*/*") if path.is_file() and (named / path.name).is_file())
    return {path.name for path in originals if filecmp.cmp(path, named / path.name, shallow=False)}
