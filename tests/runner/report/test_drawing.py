import numpy as np
import pytest

from learners.core.predictor import OutlineNode
from runner.report.drawing import DRAWING_WIDTH, ROW, TreeView
from runner.report.page import report_page
from runner.report.rules import rules_text
from tests.runner.report.records import record_of


def bushy(depth=12, level=0):
    node = OutlineNode(level, f"x{level} <= 0.5" * bool(level), "ill", 2 ** (depth - level), 0.5, level == depth)
    return [node] if node.is_leaf else [node, *bushy(depth, level + 1) * 2]


def chain(depth=5000):
    nodes = [OutlineNode(0, "", "ill", depth + 1, 0.5, False)]
    for level in range(1, depth + 1):
        nodes.append(OutlineNode(level, f"x <= {level}", "well", 1, 1, True))
        nodes.append(OutlineNode(level, f"x > {level} *", "ill", depth + 1 - level, 0.5, level == depth))
    return nodes


def fan(branches=5000):
    leaves = [OutlineNode(1, f"town = {'long' * 20}{index}", index, index + 1, 1, True) for index in range(branches)]
    return [OutlineNode(0, "", 0, sum(leaf.rows for leaf in leaves), 0.1, False), *leaves]


def test_a_small_tree_is_drawn_whole():
    outline = bushy(3)
    branches = TreeView(outline).drawing().branches
    assert len(branches) == len(outline)
    assert not any(branch.hidden for branch in branches)


@pytest.mark.parametrize("grow", [bushy, chain, fan])
def test_a_huge_tree_stays_legible_and_accounts_for_every_leaf(grow):
    outline = grow()
    view, n_leaves = TreeView(outline), sum(node.is_leaf for node in outline)
    drawing = view.drawing()
    assert drawing.width <= 1.1 * DRAWING_WIDTH
    assert drawing.height <= 2000
    tips = sorted(branch.y for branch in drawing.branches if not branch.children)
    assert len(tips) >= 8
    assert np.diff(tips).min() >= ROW - 1e-9
    for shown in (drawing.branches, view.listing()):
        assert sum(branch.hidden + branch.node.is_leaf for branch in shown) == n_leaves
    assert len(report_page(record_of(), outline, b"")) < 400_000
    rules = rules_text(record_of(), outline)
    assert rules.count(" -> ") == n_leaves + 1
    assert len(rules) < 200 * len(outline)


def test_the_branches_shown_are_those_with_the_most_rows():
    root = TreeView(fan(100)).drawing().branches[0]
    assert [child.node.rows for child in root.children] == list(range(89, 101))
