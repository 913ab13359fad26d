"""A run in the terminal: what was read, the curve, the verdict, and where the files are."""

from pathlib import Path

from runner.common.text import shorten
from runner.data.fields import DataSummary
from runner.report.candidates import candidates_table
from runner.report.columns import coefficients_table, explain_coefficients
from runner.report.console import say, say_wrapped, screen_width, text_table
from runner.report.curve import curve_table
from runner.report.error_scale import ErrorScale
from runner.report.progress import TerminalProgress
from runner.report.reading import describe_reading, describe_table
from runner.report.scores import Confusion, decisions_table, labels_table, summary_scores
from runner.report.verdict import verdict
from runner.report.wording import NAME_WIDTH, describe_resampling
from runner.results.layout import RUN_FILES
from runner.results.record import Record

__all__ = ["TerminalProgress", "show_data", "show_error", "show_files", "show_findings", "show_warning"]

CURVE_ROWS = 16
LISTED_ROWS = 10
MATRIX_CLASSES = 4


def show_data(summary: DataSummary) -> None:
    say(f"Read {describe_table(summary)}", style="bold")
    for heading, text in describe_reading(summary, width=56):
        say_wrapped(text, lead=f"  {heading:<10}")


def show_findings(record: Record) -> None:
    _show_candidates(record)
    _show_curve(record)
    show_scores(record, "The chosen k out of sample")
    _show_coefficients(record)
    _show_decisions(record)
    say("", "Verdict", style="bold")
    for sentence in verdict(record):
        say_wrapped(sentence, lead="  - ")
    for warning in record["warnings"]:
        say_wrapped(warning, lead="  Warning: ", style="yellow")


def show_files(folder: Path, mlflow_run_id: str | None) -> None:
    here = Path.cwd()
    say("", f"Saved in {folder.relative_to(here) if folder.is_relative_to(here) else folder}", style="bold")
    names = sorted(path.name + "/" * path.is_dir() for path in map(folder.joinpath, RUN_FILES) if path.exists())
    say_wrapped(", ".join(sorted(names, key=lambda name: name != "report.html")), lead="  ")
    if mlflow_run_id:
        say(f"  MLflow run {mlflow_run_id}; open the dashboard with: bestk ui")


def show_warning(text: str) -> None:
    say(*f"Warning: {text}".split("\n"), style="yellow", stderr=True)


def show_error(text: str) -> None:
    first, *rest = text.split("\n")
    say(f"Error: {first}", style="bold red", stderr=True)
    if rest:
        say(*rest, stderr=True)


def _show_candidates(record: Record) -> None:
    if rows := candidates_table(record):
        say("", "Candidates, on the same splits", style="bold")
        _show_table(rows, "<<><")


def _show_curve(record: Record) -> None:
    table = curve_table(record, CURVE_ROWS)
    say()
    of = f" of {record['chosen']['learner']}" if len(record["search"]) > 1 else ""
    say_wrapped(f"{ErrorScale.of(record).title}{of} against k, by {describe_resampling(record)}", style="bold")
    header = [shorten(table.header[0], 16), *table.header[1:]]
    lines = text_table([header, *table.rows], ">" * (len(header) - 1) + "<")
    for index, line in enumerate(lines, -1):
        say(f"  {line}", style={-1: "dim", table.chosen: "bold green"}.get(index, ""))
    if table.caption:
        say(f"  {table.caption}", style="dim")


def show_scores(record: Record, heading: str, whole_in: str = "report.html") -> None:
    scores = ", ".join(f"{score.name} {score.text}" for score in summary_scores(record))
    confusion, labels = Confusion.of(record), labels_table(record)
    if not (scores or confusion or labels):
        return
    say("", heading, style="bold")
    say_wrapped(scores, lead="  ")
    if labels:
        _show_table(labels, "<>>>>>>", cell_width=20, most_rows=LISTED_ROWS, whole_in=whole_in)
    if confusion is None:
        return
    lines = _matrix_lines(confusion) if len(confusion.labels) <= MATRIX_CLASSES else []
    if lines and max(map(len, lines)) <= screen_width():
        say(lines[0], style="dim")
        say(*lines[1:])
    else:
        say(f"  {whole_in} has the confusion matrix and each class's precision and recall", style="dim")


def _show_coefficients(record: Record) -> None:
    if rows := coefficients_table(record):
        say("", "Coefficients, in the columns' own units", style="bold")
        _show_table(rows, "".join("<" if name in ("term", "for") else ">" for name in rows[0]), most_rows=LISTED_ROWS)
        say_wrapped(explain_coefficients(record), lead="  ", style="dim")


def _show_decisions(record: Record) -> None:
    if rows := decisions_table(record):
        say("", "What the population's own rules decide", style="bold")
        _show_table(rows, "<" * len(rows[0]), cell_width=48)


def _show_table(
    rows: list[list[str]], align: str, cell_width: int = 40, most_rows: int | None = None, whole_in: str = "report.html"
) -> None:
    """The first row is the header."""
    shown = [rows[0], *rows[1:][:most_rows]]
    header, *lines = text_table([[shorten(cell, cell_width) for cell in row] for row in shown], align)
    say(f"  {header}", style="dim")
    say(*(f"  {line}" for line in lines))
    if len(shown) < len(rows):
        say(f"  {whole_in} has {len(rows) - len(shown):,} more", style="dim")


def _matrix_lines(confusion: Confusion) -> list[str]:
    labels = [shorten(label, min(NAME_WIDTH, 34 // len(confusion.labels))) for label in confusion.labels]
    rows = [
        [label, *map(confusion.count_text, counts), precision, recall]
        for label, counts, precision, recall in zip(
            labels, confusion.counts, confusion.precision, confusion.recall, strict=True
        )
    ]
    header = ["true \\ predicted", *labels, "precision", "recall"]
    return [f"  {line}" for line in text_table([header, *rows], "<" + ">" * (len(labels) + 2))]
