"""The files of a run folder that are meant for people."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING

from runner.report.curve import curve_columns
from runner.report.page import report_page
from runner.report.plot import plot_curve
from runner.report.rules import rules_text
from runner.results.record import Record

if TYPE_CHECKING:
    from runner.results.model import Model


def write_reports(folder: Path, record: Record, model: "Model") -> None:
    """curve.csv, curve.png, report.html and, where the model is a tree, rules.txt."""
    with (folder / "curve.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, curve_columns(record), extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(record["curve"])
    plot = plot_curve(record)
    (folder / "curve.png").write_bytes(plot)
    outline = model.predictor.outline(model.schema, model.loss)
    if outline:
        (folder / "rules.txt").write_text(rules_text(record, outline), encoding="utf-8")
    (folder / "report.html").write_text(report_page(record, outline, plot), encoding="utf-8")
