"""The files of a run folder that are meant for people."""

import contextlib
import csv
from pathlib import Path
from typing import TYPE_CHECKING

from learners.core.errors import BestkError
from runner.report.curve import curve_columns
from runner.report.drawing import tree_views
from runner.report.page import report_page
from runner.report.plot import plot_curve
from runner.report.rules import rules_text
from runner.report.trees import outlines_of
from runner.results.record import Record

if TYPE_CHECKING:
    from runner.results.model import Model


def write_reports(folder: Path, record: Record, model: "Model", to_outputs: str = "..") -> None:
    """curve.csv, curve.png, report.html and, where the model is a tree, rules.txt and tree.sql.

    `to_outputs` is the path to outputs/ from where the folder will finally be.
    """
    with (folder / "curve.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, curve_columns(record), extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(record["curve"])
    (folder / "curve.png").write_bytes(plot_curve(record))
    if outlines := outlines_of(model):
        (folder / "rules.txt").write_text(rules_text(record, outlines), encoding="utf-8")
        _write_sql(folder, model)
    page = report_page(record, tree_views(outlines, model.schema), to_outputs)
    (folder / "report.html").write_text(page, encoding="utf-8")


def _write_sql(folder: Path, model: "Model") -> None:
    """Nothing where SQL cannot say the model. `Model.to_sql` tells why."""
    from runner.results.tree_rules.sql import query  # brings Numba, which other models may do without

    with contextlib.suppress(BestkError, UnicodeEncodeError):
        (folder / "tree.sql").write_bytes(query(model.predictor, model.schema, model.loss, model.spelling).encode())
