"""`bestk predict RUN FILE`: apply a run's model to new rows."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.data.options import Saving
from runner.report.text import printable
from runner.results.folder import MODEL_FOLDER
from runner.results.lookup import find_run

if TYPE_CHECKING:
    from runner.data.cells import Cells
    from runner.results.model import Model


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    keys = {field.name: getattr(arguments, field.name) for field in fields(Saving)}
    saving = Saving(**{key: value for key, value in keys.items() if value is not None})
    source, output = arguments.file.expanduser(), arguments.output and arguments.output.expanduser()
    if output and output.exists() and source.exists() and output.samefile(source):
        raise BestkError(f"{output} is the file being read. Give -o another name.")
    run = find_run(arguments.run, Path(OUTPUTS))

    from runner.data.cells import counted
    from runner.data.writing import write_table
    from runner.results.model import Model

    job = _Job(Model.load(run / MODEL_FOLDER), arguments.rank, arguments.proba)
    try:
        write_table(job.chunks(source, saving), None if output == Path("-") else output)
    except BestkError as error:
        raise BestkError(str(error).replace(" data.encoding", " --encoding")) from None
    for remark in job.remarks:
        print(printable(remark), file=sys.stderr)
    if output not in (None, Path("-")):
        print(printable(f"Wrote {counted(job.n_rows, 'prediction')} of '{job.model.schema.target.name}' to {output}."))
    return 0


@dataclass
class _Job:
    model: "Model"
    with_ranking: bool
    with_probabilities: bool
    n_rows: int = 0
    remarks: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.with_ranking or self.with_probabilities:
            self.model.require_classes("ranking" if self.with_ranking else "probabilities")

    def chunks(self, source: Path, saving: Saving) -> Iterator[dict[str, Any]]:
        """The file's own columns, then the model's."""
        from runner.data.formats.files import read_file

        encoder = self.model.encoder(saving, "--{} ")
        for cells in read_file(source, saving, self.model.column_names, whole=False):
            outputs = self.model.answer(encoder.encode(cells), lambda outputs: outputs)
            yield _beside(cells, self._answers(outputs))
            self.n_rows += cells.n_rows
            self.remarks = (*cells.header.notes, *cells.notes, *(f"Warning: {text}" for text in encoder.warnings))

    def _answers(self, outputs: Any) -> dict[str, Any]:
        from runner.data.arrow import from_numpy

        model = self.model
        answers = {"prediction": model.labels_of(model.loss.decide(outputs))}
        if self.with_ranking:
            answers |= zip(model.rank_names, model.labels_of(model.ranking(outputs)).T, strict=True)
        if self.with_probabilities:
            names = [f"probability_{label}" for label in model.classes]
            answers |= zip(names, model.probabilities(outputs).T, strict=True)
        return {name: from_numpy(values) for name, values in answers.items()}


def _beside(cells: "Cells", answers: dict[str, Any]) -> dict[str, Any]:
    """A column of the file that is named like an answer gives way, so that `prediction` always means the same."""
    columns = {}
    for name, column in cells.columns.items():
        renamed = name
        while renamed in answers or (renamed != name and renamed in cells.columns):
            renamed = f"input_{renamed}"
        columns[renamed] = column
    return columns | answers


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bestk predict",
        description="Apply a run's model to new rows. The output has the file's columns, then the predictions.",
    )
    parser.add_argument("run", metavar="RUN", help='a run folder, an MLflow run id or its prefix, or "latest"')
    parser.add_argument("file", metavar="FILE", type=Path, help="a table with the columns that the model uses")
    parser.add_argument(
        "-o", "--output", type=Path, help=".csv, .tsv, .csv.gz, .xlsx or .parquet (default: the screen)"
    )
    parser.add_argument("--proba", "--probabilities", action="store_true", help="add each class's probability")
    parser.add_argument("--rank", "--ranking", action="store_true", help="add the classes from best to worst")
    saved = parser.add_argument_group("how the file was saved, where it does not tell")
    saved.add_argument("--sheet", help="a name, or a number from 1")
    saved.add_argument("--header", action=argparse.BooleanOptionalAction)
    saved.add_argument("--separator", help="comma, semicolon, tab, pipe, space or one character")
    saved.add_argument("--encoding", help="such as cp1251")
    saved.add_argument("--decimal", choices=["point", "comma"])
    saved.add_argument("--dates", choices=["day_first", "month_first"])
    return parser
