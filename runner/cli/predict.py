"""`bestk predict RUN FILE`: apply a run's model to new rows."""

import argparse
import io
import re
import sys
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.common.text import printable
from runner.data.options import FileOptions
from runner.data.phrases import counted
from runner.results.layout import MODEL_FOLDER
from runner.results.lookup import find_run

if TYPE_CHECKING:
    from runner.data.raw_table import RawTable


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # as in a file that is named, whatever the system's code page
        sys.stdout.reconfigure(encoding="utf-8")
    keys = {field.name: getattr(arguments, field.name) for field in fields(FileOptions)}
    options = {key: value for key, value in keys.items() if value is not None}
    source, output = Path(arguments.file).expanduser(), arguments.output and arguments.output.expanduser()
    if output and output.exists() and source.exists() and output.samefile(source):
        raise BestkError(f"{output} is the file being read. Give -o another name.")
    run = find_run(arguments.run, Path(OUTPUTS))
    if arguments.run in ("latest", "best"):
        print(printable(f"Using the model of {run}."), file=sys.stderr)

    from runner.data.arrow import from_numpy
    from runner.data.new_rows import NewRows
    from runner.data.write import write_table
    from runner.results.model import Model

    model = Model.load(run / MODEL_FOLDER)
    columns_of = model.answer_columns(arguments.proba, arguments.rank, arguments.interval)
    reader = NewRows(model.schema, model.spelling, options, "--{} ")

    def chunks() -> Iterator[dict[str, Any]]:
        for raw, rows in reader.chunks(arguments.file):
            yield _beside(raw, {name: from_numpy(values) for name, values in columns_of(rows).items()})

    try:
        write_table(chunks(), None if output == Path("-") else output)
    except BestkError as error:
        raise BestkError(_with_flags(str(error))) from None
    for remark in [*reader.header_notes, *reader.notes, *(f"Warning: {text}" for text in reader.column_warnings)]:
        print(printable(_with_flags(remark)), file=sys.stderr)
    if output not in (None, Path("-")):
        print(printable(f"Wrote {counted(reader.n_rows, 'prediction')} of '{model.schema.target.name}' to {output}."))
    return 0


def _beside(raw: "RawTable", answers: dict[str, Any]) -> dict[str, Any]:
    """A column of the file that is named like an answer gives way, so that `prediction` always means the same."""
    columns = {}
    for name, column in raw.columns.items():
        # The row names of R and pandas have a blank heading.
        renamed = "" if raw.header.unnamed == {name} and not raw.header.is_absent else name
        while renamed in answers or (renamed != name and renamed in raw.columns):
            renamed = f"input_{renamed}"
        columns[renamed] = raw.decoded.get(name, column) if name in raw.nominal else column
    return columns | answers


def _with_flags(message: str) -> str:
    """The reader names its options as a run takes them."""
    return re.sub(r"(?<=[ (])data\.(encoding|sheet)\b", r"--\1", message.replace("data.quotes=false", "--no-quotes"))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bestk predict",
        description="Apply a run's model to new rows. The output has the file's columns, then the predictions.",
    )
    parser.add_argument(
        "run", metavar="RUN", help='a run folder, an MLflow run id or its prefix, "latest", or a sweep\'s "best"'
    )
    parser.add_argument("file", metavar="FILE", help="a table with the columns that the model uses")
    parser.add_argument(
        "-o", "--output", type=Path, help=".csv, .tsv, .csv.gz, .xlsx or .parquet (default: the screen)"
    )
    parser.add_argument("--proba", "--probabilities", action="store_true", help="add each class's probability")
    parser.add_argument("--rank", "--ranking", action="store_true", help="add the classes from best to worst")
    parser.add_argument(
        "--interval",
        nargs="?",
        type=float,
        const=0.9,
        metavar="LEVEL",
        help="for an amount, add the range in which it lies in this share of rows (default: 0.9)",
    )
    saved = parser.add_argument_group("how the file was saved, where it does not tell")
    saved.add_argument("--sheet", help="a name, or a number from 1")
    saved.add_argument("--header", action=argparse.BooleanOptionalAction)
    saved.add_argument("--separator", help="comma, semicolon, tab, pipe, space or one character")
    saved.add_argument("--quotes", action=argparse.BooleanOptionalAction, help="whether quotes enclose cells")
    saved.add_argument("--encoding", help="such as cp1251")
    saved.add_argument("--decimal", choices=["point", "comma"])
    saved.add_argument("--dates", choices=["day_first", "month_first"])
    return parser
