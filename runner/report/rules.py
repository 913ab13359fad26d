"""The chosen tree as text."""

from collections.abc import Iterator, Sequence

import numpy as np

from learners.core.predictor import OutlineNode
from runner.common.text import printable
from runner.report.trees import Outlines
from runner.report.wording import count_of, describe_k, format_share, run_title
from runner.results.record import Record

STAR = " *"
STAR_LEGEND = "* marks the branch taken by a missing cell, or by a level not seen there in training."
# Deeper lines state their depth instead, so that the file grows with the nodes and not with their square.
DEEPEST_INDENT = 30


def rules_text(record: Record, outlines: Outlines) -> str:
    trees = (_lines(record, label or record["data"]["target"], outline) for label, outline in outlines.items())
    return "\n".join("".join(f"{printable(line)}\n" for line in lines) for lines in trees)


def is_amount(node: OutlineNode) -> bool:
    return node.purity is None and not isinstance(node.prediction, str)


def prediction_text(node: OutlineNode) -> str:
    if is_amount(node):
        return np.format_float_positional(float(node.prediction), precision=6, fractional=False, trim="-")
    return str(node.prediction) or "(no label)"


def support_text(node: OutlineNode) -> str:
    rows = count_of(node.rows, "row")
    return rows if node.purity is None else f"{rows}, {format_share(node.purity, 0)}"


def purity_legend(record: Record) -> str:
    return "the probability of that class" + " before calibration" * record["goal"]["calibrated"]


def _lines(record: Record, target: str, outline: Sequence[OutlineNode]) -> Iterator[str]:
    chosen = describe_k(record["chosen"]["k"], record["measure"])
    yield f"Rules for {target}: {run_title(record)}, {chosen}"
    share = "" if outline[0].purity is None else f", and {purity_legend(record)}"
    yield f"After -> come a leaf's prediction and its training rows{share}."
    if len(outline) > 1:
        yield STAR_LEGEND
    yield ""
    for node in outline[1:] or outline:
        indent = "|   " * min(node.depth - 1, DEEPEST_INDENT)
        depth = f"[depth {node.depth}] " if node.depth > DEEPEST_INDENT else ""
        outcome = f" -> {prediction_text(node)} ({support_text(node)})" if node.is_leaf else ""
        yield f"{indent}{depth}{node.condition or 'always'}{outcome}"
