"""What was read, in a few lines."""

from runner.common.text import shorten
from runner.data.fields import DataSummary
from runner.report.wording import NAME_WIDTH, count_of, list_some


def describe_table(summary: DataSummary) -> str:
    columns = count_of(len(summary["numeric"]) + len(summary["nominal"]) + len(summary["text"]), "column")
    missing = f", {count_of(summary['missing_cells'], 'missing cell')}" if summary["missing_cells"] else ""
    return f"{shorten(summary['name'], 60)}: {count_of(summary['rows'], 'row')}, {columns}{missing}"


def describe_reading(summary: DataSummary, width: int) -> list[tuple[str, str]]:
    """Headings and their text. `width` bounds each list of names; what was left out gets four times the room."""
    lines = [("Target", _target(summary, width))]
    for heading, names in (("Numeric", summary["numeric"]), ("Nominal", summary["nominal"]), ("Text", summary["text"])):
        if names:
            lines.append((heading, list_some(names, width)))
    by_reason: dict[str, list[str]] = {}
    for name, reason in summary["ignored"].items():
        if name != summary["weight"]:
            by_reason.setdefault(reason, []).append(name)
    left_out = [f"{list_some(names, 4 * width)} ({reason})" for reason, names in by_reason.items()]
    if summary["unlabelled_rows"]:
        left_out.append(f"{count_of(summary['unlabelled_rows'], 'row')} with no label")
    if left_out:
        lines.append(("Left out", "; ".join(left_out)))
    if summary["weight"]:
        lines.append(("Weights", f"{summary['weight']}: each row counts that much, in fitting and in every score"))
    if summary["group"]:
        lines.append(("Groups", f"{summary['group']}: each stays on one side of every split"))
    if summary["time"]:
        lines.append(("Time", f"{summary['time']}: no split trains on the future"))
    return lines + [("Note", note) for note in summary["notes"]]


def _target(summary: DataSummary, width: int) -> str:
    target = f"{shorten(summary['target'], 2 * NAME_WIDTH)} ({summary['task']})"
    classes = summary["classes"]
    if classes is None:
        return target
    by_size = sorted(classes, key=lambda label: -classes[label])
    sizes = list_some([f"{shorten(label, NAME_WIDTH - 13)} ({classes[label]:,})" for label in by_size], width)
    if summary["labels"]:
        return f"{len(classes):,} labels, of which a row may have any: {sizes}"
    return f"{target}, {len(classes):,} classes: {sizes}"
