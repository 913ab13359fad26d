"""The Markdown at the top of a run's page. It has no picture, which MLflow would not scale to the window."""

import re

from runner.report.candidates import candidates_table
from runner.report.verdict import verdict
from runner.results.record import Record
from runner.tracking.content import TAG_LENGTH, storable
from runner.tracking.view import run_page, view_page

LISTED_CANDIDATES = 20
PART_LENGTH = 2300  # two of them and the links fit in a tag


def description(record: Record, experiment_id: str, run_id: str) -> str:
    """The links come first, since MLflow folds away all but a few lines."""
    curves, report = view_page(experiment_id), run_page(experiment_id, run_id, "report.html")
    links = f"[Back to the curves of all runs]({curves}) · [This run's report]({report})"
    warnings = [f"Warning: {text}" for text in record["warnings"]]
    candidates = _as_list(_candidates(record))[:PART_LENGTH]
    findings = _as_list([*verdict(record), *warnings])[: 2 * PART_LENGTH - len(candidates)]
    return "\n\n".join([links, findings, *(["Candidates:", candidates] if candidates else [])])


def _candidates(record: Record) -> list[str]:
    """A line for each candidate of a search, the least error first. MLflow shows a list well, but not a table."""
    lines = []
    for name, k, error, remark in candidates_table(record)[1:]:
        result = "" if k == "-" else f"{error} at {k}"
        lines.append(f"{name}: {', '.join(filter(None, [result, remark.removeprefix('<- ')]))}")
    if (more := len(lines) - LISTED_CANDIDATES) > 0:
        return [*lines[:LISTED_CANDIDATES], f"and {more} more, which report.html lists"]
    return lines


def _as_list(lines: list[str]) -> str:
    return "\n".join(f"- {_as_plain_markdown(line)}" for line in lines)


def _as_plain_markdown(text: str) -> str:
    """A label must not become a link, an image or markup."""
    words = " ".join(storable(text, TAG_LENGTH).split())
    return re.sub(r"[\\`*_\[\]<>&#|~@]|:(?=//)|(?<=www)\.", lambda mark: f"&#{ord(mark[0])};", words)
