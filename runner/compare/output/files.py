"""The files of a comparison."""

from collections.abc import Mapping
from pathlib import Path

from runner.common.atomic import write_file
from runner.compare.leaderboard import Leaderboard
from runner.compare.output.export import as_csv, as_json
from runner.compare.output.page import PAGE_FILE, as_page
from runner.compare.output.picture import curves_png
from runner.results.layout import LEADERBOARD_FILE


def comparison_files(board: Leaderboard, folder: Path) -> dict[str, bytes]:
    """By name. The page's links hold only in `folder`."""
    return {
        PAGE_FILE: as_page(board, folder).encode(),
        "curves.png": curves_png(board),
        "leaderboard.csv": as_csv(board).encode(errors="backslashreplace"),
        LEADERBOARD_FILE: as_json(board).encode(),
    }


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        write_file(folder / name, content)
