"""A run as one self-contained page, and as a notebook's output."""

from collections.abc import Callable, Sequence
from typing import Any

from learners.core.predictor import OutlineNode
from runner.report.candidates import candidates_table
from runner.report.chart import PALETTE
from runner.report.curve import curve_table
from runner.report.drawing import TreeView
from runner.report.html import render
from runner.report.reading import describe_reading, describe_table
from runner.report.rules import STAR_LEGEND
from runner.report.scores import Confusion, decisions_table, summary_scores
from runner.report.verdict import verdict
from runner.report.wording import (
    baseline_name,
    count_of,
    describe_k,
    describe_resampling,
    error_format,
    error_name,
    run_title,
)
from runner.results.record import Record

CURVE_ROWS = 40
IMPORTANCES_SHOWN = 20


def report_page(record: Record, outline: Sequence[OutlineNode] | None, plot: bytes) -> str:
    return render("report/templates/run_page.html.jinja", **_context(record, outline, plot), folded=False)


def notebook_html(record: Record, outline: Sequence[OutlineNode] | None, plot: bytes) -> str:
    """The same content, with all but the verdict and the curve folded. Its styles touch nothing around it."""
    return render("report/templates/notebook.html.jinja", **_context(record, outline, plot), folded=True)


def _context(record: Record, outline: Sequence[OutlineNode] | None, plot: bytes) -> dict[str, Any]:
    importances = sorted((record["importances"] or {}).items(), key=lambda item: -item[1])
    used = [(name, share) for name, share in importances if share > 0]
    return {
        "record": record,
        "title": run_title(record),
        "table_summary": describe_table(record["data"]),
        "resampling": describe_resampling(record),
        "tiles": _tiles(record),
        "verdict": verdict(record),
        "candidates": candidates_table(record),
        "plot": plot,
        "curve": curve_table(record, CURVE_ROWS),
        "tree": TreeView(outline) if outline else None,
        "colour_of": _colouring(outline) if outline else None,
        "star_legend": STAR_LEGEND,
        "importances": used[:IMPORTANCES_SHOWN],
        "minor_columns": len(used[IMPORTANCES_SHOWN:]),
        "unused_columns": len(importances) - len(used),
        "confusion": Confusion.of(record),
        "scores": summary_scores(record),
        "decisions": decisions_table(record),
        "reading": describe_reading(record["data"], width=1500),
    }


def _tiles(record: Record) -> list[tuple[str, str, str]]:
    """The headline figures: a name, a value and a remark."""
    show, chosen, real, name = error_format(record), record["chosen"], record["real_error"], error_name(record["loss"])
    tiles = [
        ("Chosen k", describe_k(chosen["k"], record["measure"]), f"{count_of(len(record['curve']), 'value')} tried")
    ]
    if real:
        tiles.append((f"Real {name}", show(real["estimate"]), f"95%: {show(real['low'])} to {show(real['high'])}"))
    if unseen := record["unseen_subjects"]:
        error = unseen["real_error"]
        tiles.append(
            ("On unseen subjects", show(error["estimate"]), f"95%: {show(error['low'])} to {show(error['high'])}")
        )
    estimated = "Estimated (optimistic)" if record["resampling"]["optimistic"] else "Estimated"
    tiles.append((estimated, show(chosen["estimated"]), f"apparent {show(chosen['apparent'])}"))
    if record["population"] and chosen["true"] is not None:
        bayes = record["population"]["bayes_error"]
        tiles.append(("True", show(chosen["true"]), "" if bayes is None else f"Bayes floor {show(bayes)}"))
    return [*tiles, ("Baseline", show(record["baseline"]), baseline_name(record))]


def _colouring(outline: Sequence[OutlineNode]) -> Callable[[OutlineNode], str]:
    """A hue for each class; for values, a shade from the least prediction to the greatest."""
    if outline[0].purity is not None:
        labels = sorted({str(node.prediction) for node in outline})
        spread = [f"hsl({(215 + 137.5 * index) % 360:.0f} 62% 55%)" for index in range(len(labels))]
        colours = dict(zip(labels, PALETTE if len(labels) <= len(PALETTE) else spread, strict=False))
        return lambda node: colours[str(node.prediction)]
    values = [float(node.prediction) for node in outline]
    least, span = min(values), max(values) - min(values) or 1
    low, high = PALETTE[:2]
    return lambda node: f"color-mix(in oklab, {high} {(float(node.prediction) - least) / span:.0%}, {low})"
