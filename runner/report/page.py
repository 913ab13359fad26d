"""A run as one self-contained page, and as a notebook's output."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from runner.report.candidates import candidates_table
from runner.report.charts.svg import chart_svg
from runner.report.choice import describe_learner, describe_population, explain_choice, explain_k
from runner.report.columns import (
    coefficients_table,
    columns_that_matter,
    explain_coefficients,
    leading_columns,
)
from runner.report.curve import curve_table
from runner.report.drawing import TreeView
from runner.report.ensemble import describe_ensemble, mention_auto
from runner.report.error_scale import ErrorScale
from runner.report.expectation import headline, what_to_expect
from runner.report.explanation import effect_plots, importance_bars, root_table
from runner.report.goal import describe_goal
from runner.report.html import render
from runner.report.misses import advice_on_rare_classes, what_it_misses
from runner.report.plot import curve_chart
from runner.report.reading import describe_reading, describe_table
from runner.report.rules import STAR_LEGEND, purity_legend
from runner.report.score_charts import score_charts
from runner.report.scores import Confusion, decisions_table, labels_table, summary_scores
from runner.report.wording import describe_k, run_title
from runner.results.layout import SWEEPS_FOLDER
from runner.results.record import Record

CURVE_ROWS = 40


def report_page(record: Record, trees: Sequence[TreeView], to_outputs: str = "..") -> str:
    """`to_outputs` is the path from the page's folder to outputs/, where its sweep's comparison is."""
    sweep = record["run"]["sweep"]
    comparison = sweep and quote(bytes(Path(to_outputs, SWEEPS_FOLDER, sweep, "report.html")))
    context = _context(record, trees)
    return render("report/templates/run_page.html.jinja", **context, comparison=comparison, folded=False)


def notebook_html(record: Record, trees: Sequence[TreeView]) -> str:
    """The same content, with all but the verdict and the curve folded. Its styles touch nothing around it."""
    return render("report/templates/notebook.html.jinja", **_context(record, trees), comparison=None, folded=True)


def _context(record: Record, trees: Sequence[TreeView]) -> dict[str, Any]:
    return {
        "record": record,
        "scale": ErrorScale.of(record),
        "title": run_title(record),
        "chosen_k": describe_k(record["chosen"]["k"], record["measure"]),
        "headline": headline(record),
        "expectation": what_to_expect(record),
        "missed": what_it_misses(record),
        "columns_that_matter": columns_that_matter(record),
        "leading_columns": leading_columns(record),
        "importance_bars": importance_bars(record),
        "effect_plots": effect_plots(record),
        "root_table": root_table(record),
        "advice": advice_on_rare_classes(record),
        "goal": list(describe_goal(record)),
        "k_explained": explain_k(record["measure"]),
        "made_of": [*describe_learner(record), *describe_ensemble(record), *describe_population(record)],
        "choice": explain_choice(record),
        "next_step": mention_auto(record),
        "candidates": candidates_table(record),
        "draw": chart_svg,
        "curve_chart": curve_chart(record),
        "curve": curve_table(record, CURVE_ROWS),
        "trees": trees,
        "star_legend": STAR_LEGEND,
        "purity_legend": purity_legend(record),
        "coefficients": coefficients_table(record),
        "coefficients_explained": explain_coefficients(record),
        "scores": summary_scores(record),
        "confusion": Confusion.of(record),
        "labels": labels_table(record),
        "score_charts": score_charts(record),
        "decisions": decisions_table(record),
        "table_summary": describe_table(record["data"]),
        "reading": describe_reading(record["data"], width=1500),
    }
