"""What `predict` and `evaluate` share: a run, and a file of new rows."""

import argparse
import re
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from runner.api import OUTPUTS
from runner.common.text import printable
from runner.data.options import FileOptions
from runner.results.lookup import find_run

FLAG = "--{} "  # how an option of the reader is written here


def parser_with_run_and_file(command: str, description: str, file_help: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"bestk {command}", description=description)
    parser.add_argument(
        "run", metavar="RUN", help='a run folder, an MLflow run id or its prefix, "latest", or a sweep\'s "best"'
    )
    parser.add_argument("file", metavar="FILE", help=file_help)
    saved = parser.add_argument_group("how the file was saved, where it does not tell")
    saved.add_argument("--sheet", help="a name, or a number from 1")
    saved.add_argument("--header", action=argparse.BooleanOptionalAction)
    saved.add_argument("--separator", help="comma, semicolon, tab, pipe, space or one character")
    saved.add_argument("--quotes", action=argparse.BooleanOptionalAction, help="whether quotes enclose cells")
    saved.add_argument("--encoding", help="such as cp1251")
    saved.add_argument("--decimal", choices=["point", "comma"])
    saved.add_argument("--dates", choices=["day_first", "month_first"])
    return parser


def file_options(arguments: argparse.Namespace) -> dict[str, Any]:
    keys = {field.name: getattr(arguments, field.name) for field in fields(FileOptions)}
    return {key: value for key, value in keys.items() if value is not None}


def named_run(arguments: argparse.Namespace) -> Path:
    run = find_run(arguments.run, Path(OUTPUTS))
    if arguments.run in ("latest", "best"):
        print(printable(f"Using the model of {run}."), file=sys.stderr)
    return run


def with_flags(message: str) -> str:
    """The reader names its options as a run takes them."""
    return re.sub(r"(?<=[ (])data\.(encoding|sheet)\b", r"--\1", message.replace("data.quotes=false", "--no-quotes"))
