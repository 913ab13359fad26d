from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.predictor import OutlineNode
from learners.core.schema import Column
from runner.report.colours import GREY
from runner.report.drawing import DRAWING_WIDTH, ROW, TreeView
from runner.report.page import report_page
from runner.report.rules import rules_text
from tests.runner.report.records import record_of, schema_of, stump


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
    branches = TreeView(outline, schema_of()).drawing().branches
    assert len(branches) == len(outline)
    assert not any(branch.hidden for branch in branches)


@pytest.mark.parametrize("grow", [bushy, chain, fan])
def test_a_huge_tree_stays_legible_and_accounts_for_every_leaf(grow):
    outline = grow()
    view, n_leaves = TreeView(outline, schema_of()), sum(node.is_leaf for node in outline)
    drawing = view.drawing()
    assert drawing.width <= 1.1 * DRAWING_WIDTH
    assert drawing.height <= 2000
    tips = sorted(branch.y for branch in drawing.branches if not branch.children)
    assert len(tips) >= 8
    assert np.diff(tips).min() >= ROW - 1e-9
    for shown in (drawing.branches, view.listing()):
        assert sum(branch.hidden + branch.node.is_leaf for branch in shown) == n_leaves
    assert len(report_page(record_of(), [view])) < 400_000
    rules = rules_text(record_of(), {None: outline})
    assert rules.count(" -> ") == n_leaves + 1
    assert len(rules) < 200 * len(outline)


def test_the_branches_shown_are_those_with_the_most_rows():
    root = TreeView(fan(100), schema_of()).drawing().branches[0]
    assert [child.node.rows for child in root.children] == list(range(89, 101))


def labels_of(outline, *columns):
    return [branch.label for branch in TreeView(outline, schema_of(*columns)).drawing().branches[1:]]


@given(st.lists(st.sampled_from(["how", "x" * 70, "<=", "in {a}", "*", "年齢"]), min_size=1, max_size=90).map(" ".join))
def test_a_branch_keeps_its_test_whatever_the_name(name):
    left, right = labels_of(stump(f"{name} <= 40.25 *", f"{name} > 40.25"), Column(name), Column("how <="))
    assert (left[-1][-10:], right[-1][-7:]) == ("<= 40.25 *", "> 40.25")
    assert left[0].startswith(name[:3].strip())
    assert len(left) < 25


def test_a_long_list_of_levels_keeps_its_column_its_sense_and_its_count():
    column = Column("home town", tuple(f"Town {index}, county {index}" for index in range(500)))
    listed = ", ".join(column.levels[:300])
    left, right = labels_of(stump(f"home town in {{{listed}}}", f"home town not in {{{listed}}} *"), column)
    assert " ".join(left) == "home town in {Town 0, county 0, Town 1, county 1, Town 2, county 2 and 297 more}"
    assert " ".join(right).startswith("home town not in {Town 0")
    assert right[-1].endswith("more} *")


def test_a_fork_shows_no_class_and_no_colour_that_its_leaves_lack():
    outline = [node if node.is_leaf else replace(node, prediction="never given") for node in chain(60)]
    view = TreeView(outline, schema_of())
    assert any(branch.hidden for branch in view.drawing().branches)
    assert "never given" not in report_page(record_of(), [view])
    assert {branch.colour for branch in view.listing() if not branch.node.is_leaf} == {GREY}


def test_a_leaf_gives_a_price_in_full():
    outline = [replace(node, prediction=1234567.89, purity=None) for node in stump()]
    assert "-> 1234570 (" in rules_text(record_of(), {None: outline})
    assert TreeView(outline, schema_of()).listing()[1].prediction == "1,234,568"
