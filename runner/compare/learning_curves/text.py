"""Learning curves in words."""

from dataclasses import replace
from itertools import compress

from runner.compare.learning_curves.curves import LearningCurve, LearningCurves
from runner.compare.learning_curves.outlook import WORTHWHILE, are_judged, error_of
from runner.compare.ranking.group import Group
from runner.compare.ranking.text import about_seeds, bounds, describe_model, entry_colours, error_columns, problem_title
from runner.compare.section import Cell, Column, Section
from runner.report.wording import baseline_name

OUTLOOKS = {
    "likely": "More rows are likely to help",
    "unlikely": "More rows are unlikely to help much",
    "unclear": "These runs cannot tell whether more rows would help",
}
MOST_SENTENCES = 8


def curves_section(found: LearningCurves) -> Section:
    curves, scale, colours = found.curves, found.largest.scale, curve_colours(found)
    points = [(curve, *point) for curve in curves for point in zip(curve.rows, curve.entries, strict=True)]
    entries = [entry for _, _, entry in points]
    columns = [
        Column("run", [Cell(curve.name, False, colours[curve.name], entry.runs[0]) for curve, _, entry in points]),
        Column.of("rows", [f"{rows:,}" for _, rows, _ in points]),
        Column.of("chosen k", list(map(describe_model, entries)), is_number=False),
        *error_columns(entries, scale),
    ]
    sentences = [_about_curve(curve, found.largest) for curve in curves[:MOST_SENTENCES]]
    explanation = (
        f"The {scale.name} is {scale.meaning}. More rows count as a help if twice as many would remove over "
        f"{WORTHWHILE:.0%} of the error that is left. That is judged from the slope at the end of the curve and the "
        "noise in it, and supposes that the new rows are like these."
    )
    sizes = [rows for _, rows, _ in points]
    title = problem_title(found.largest, f"{min(sizes):,} to {max(sizes):,}")
    sentences += [*about_seeds(curves[0].entries), bounds(found.largest)]
    return Section(f"Learning curve{'s' * (len(curves) > 1)} for {title}", columns, sentences, explanation)


def curve_colours(found: LearningCurves) -> dict[str, str]:
    return entry_colours([replace(curve.entries[-1], name=curve.name) for curve in found.curves])


def _about_curve(curve: LearningCurve, group: Group) -> str:
    """The figures are those that the outlook rests on: the true ones, where they are known."""
    last, scale = curve.entries[-1], group.scale
    if any(record["beats_baseline"] for record in last.records):
        points = compress(zip(curve.rows, curve.entries, strict=True), are_judged(curve.rows))
        figures = ", ".join(f"{scale.text(error_of(entry))} on {rows:,} rows" for rows, entry in points)
        bound = "" if group.bayes_error is None else f", where no model can beat {scale.text(group.bayes_error)}"
        reason = f"Its {'real' if last.true is None else 'true'} {scale.name} is {figures}{bound}."
    else:
        reason = f"On {curve.rows[-1]:,} rows it cannot be told from {baseline_name(last.record)}."
    cure = " Try more seeds, or sizes that lie further apart." if curve.outlook == "unclear" else ""
    return f"{curve.name}: {OUTLOOKS[curve.outlook].lower()}. {reason}{cure}"
