"""`bestk compare`: rank runs by their real error, with paired tests."""

import argparse
import sys
from pathlib import Path

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.common.atomic import write_file
from runner.compare.failures import failure_summary
from runner.compare.leaderboard import Leaderboard, leaderboard
from runner.compare.output.export import as_csv, as_json
from runner.compare.output.files import comparison_files, write_files
from runner.compare.output.latex import as_latex
from runner.compare.output.terminal import show_leaderboard
from runner.compare.runs.index import RunIndex, Runs
from runner.report.console import say, say_wrapped
from runner.report.terminal import show_warning
from runner.report.wording import count_of
from runner.results.layout import RECORD_FILE
from runner.results.record import Record

FORMATS = {"csv": as_csv, "json": as_json, "tex": as_latex}


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    index = RunIndex(Path(OUTPUTS).absolute())
    names = [*arguments.runs, *(f"experiment={name}" for name in arguments.experiment)]
    for error in index.unreadable.values():
        show_warning(f"Left out: {error}")
    if arguments.all:
        runs = {folder.resolve(): record for folder, record in index.everything().items()} | index.named(names)
    else:
        runs = index.named(names) if names else index.last_sweep()
    if arguments.output:
        _refuse_to_replace_data(arguments.output, [*index.runs.values(), *runs.values()])
    board = leaderboard(runs, index.failures(runs))
    if arguments.format:
        sys.stdout.write(FORMATS[arguments.format](board))
    else:
        say_wrapped(_introduction(index, runs, is_default=not names))
        if board.failures:
            say(*failure_summary(board.failures, len(runs)).splitlines())
        show_leaderboard(board)
    if arguments.output or not arguments.format:
        _save(board, arguments.output or index.folder_for(runs).relative_to(index.outputs.parent), arguments.format)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bestk compare",
        description="Rank runs by their real error, test the differences, and recommend one. Seeds are pooled.",
    )
    parser.add_argument(
        "runs",
        nargs="*",
        metavar="RUN",
        help="a run folder, an MLflow run id or its prefix, 'latest', a sweep, an experiment, or a folder of runs "
        "(default: the last sweep, or every run if there was none)",
    )
    parser.add_argument("--all", action="store_true", help="every run under outputs/")
    parser.add_argument("--experiment", action="append", default=[], metavar="NAME", help="the runs of an experiment")
    formats = parser.add_mutually_exclusive_group()
    for name in FORMATS:
        formats.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=f"print {name.upper()} instead"
        )
    parser.add_argument(
        "-o", "--output", type=Path, help="a .csv, .json or .tex file, or a folder for report.html and the rest"
    )
    return parser


def _introduction(index: RunIndex, runs: Runs, is_default: bool) -> str:
    sweep, others = index.sweep_of(runs), len(index.runs) - len(runs)
    text = f"Comparing {count_of(len(runs), 'run')}{f' of the sweep {sweep}' if sweep else ''}."
    return f"{text} For the {count_of(others, 'other')} too: bestk compare --all" if is_default and others else text


def _refuse_to_replace_data(path: Path, records: list[Record]) -> None:
    tables = {Path(source) for record in records if (source := record["data"]["source"])}
    if path.is_file() and any(table.is_file() and table.samefile(path) for table in tables):
        raise BestkError(f"{path} is the table that a run was made from. Give -o another name.")


def _save(board: Leaderboard, path: Path, printed: str | None) -> None:
    as_text = FORMATS.get(path.suffix.lower().removeprefix("."))
    if path.name == RECORD_FILE or (path / RECORD_FILE).exists():
        raise BestkError(f"Writing to {path} would replace a run's own files. Give -o another name.")
    if not (as_text or path.is_dir()) and path.suffix[1:].isalpha():
        raise BestkError(f"compare writes no {path.suffix} file. Give -o a .csv, .json or .tex file, or no ending.")
    try:
        if as_text:
            write_file(path, as_text(board).encode(errors="backslashreplace"))
        else:
            write_files(comparison_files(board, path), path)
    except OSError as error:
        raise BestkError(f"Cannot write {path}: {error.strerror}. Name another place with -o.") from None
    say(f"Saved in {path}", style="bold", stderr=bool(printed))
    if not as_text:
        say("  report.html, curves.png, leaderboard.csv, leaderboard.json", stderr=bool(printed))
