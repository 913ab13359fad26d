"""`bestk predict RUN FILE`: apply a run's model to new rows."""

import argparse
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.core.errors import BestkError
from runner.cli.new_rows import FLAG, file_options, named_run, parser_with_run_and_file, with_flags
from runner.common.text import printable
from runner.data.phrases import counted
from runner.results.layout import MODEL_FOLDER

if TYPE_CHECKING:
    from runner.data.raw_table import RawTable


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # as in a file that is named, whatever the system's code page
        sys.stdout.reconfigure(encoding="utf-8")
    source, output = Path(arguments.file).expanduser(), arguments.output and arguments.output.expanduser()
    if output and output.exists() and source.exists() and output.samefile(source):
        raise BestkError(f"{output} is the file being read. Give -o another name.")
    run = named_run(arguments)

    from runner.data.arrow import from_numpy
    from runner.data.new_rows import NewRows
    from runner.data.write import write_table
    from runner.results.model import Model

    model = Model.load(run / MODEL_FOLDER)
    columns_of = model.answer_columns(arguments.proba, arguments.rank, arguments.interval, arguments.explain)
    reader = NewRows(model.schema, model.spelling, file_options(arguments), FLAG)

    def chunks() -> Iterator[dict[str, Any]]:
        for raw, rows in reader.chunks(arguments.file):
            yield _beside(raw, {name: from_numpy(values) for name, values in columns_of(rows).items()})

    try:
        write_table(chunks(), None if output == Path("-") else output)
    except BestkError as error:
        raise BestkError(with_flags(str(error))) from None
    for remark in [*reader.header_notes, *reader.notes, *(f"Warning: {text}" for text in reader.column_warnings)]:
        print(printable(with_flags(remark)), file=sys.stderr)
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


def _parser() -> argparse.ArgumentParser:
    parser = parser_with_run_and_file(
        "predict",
        "Apply a run's model to new rows. The output has the file's columns, then the predictions.",
        "a table with the columns that the model uses",
    )
    parser.add_argument(
        "-o", "--output", type=Path, help=".csv, .tsv, .csv.gz, .xlsx or .parquet (default: the screen)"
    )
    parser.add_argument("--proba", "--probabilities", action="store_true", help="add each class's probability")
    parser.add_argument("--explain", action="store_true", help="for a tree, add the rule that answers each row")
    parser.add_argument("--rank", "--ranking", action="store_true", help="add the classes from best to worst")
    parser.add_argument(
        "--interval",
        nargs="?",
        type=float,
        const=0.9,
        metavar="LEVEL",
        help="for an amount, add the range in which it lies in this share of rows (default: 0.9)",
    )
    return parser
