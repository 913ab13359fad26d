"""A tree laid out for the page. However large it is, what shows is the part that most rows reach."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rich.cells import cell_len

from learners.core.predictor import OutlineNode
from learners.core.schema import Schema
from learners.core.target import Label
from runner.common.text import shorten
from runner.report.colours import BLUE, GREY, ORANGE, distinct_colours
from runner.report.conditions import Condition, read_conditions
from runner.report.rules import is_amount, prediction_text, support_text
from runner.report.trees import Outlines
from runner.report.wording import count_of, format_number

# In pixels. LETTER is the advance of the drawing's fixed-width font.
LETTER, LINE, ROW, BEND, GAP, MARGIN = 6.7, 12, 32, 20, 11, 8
DRAWING_WIDTH, SCROLLING_WIDTH, THICKEST = 1140, 1800, 9
LINE_LETTERS, COLUMN_LETTERS, TEST_LETTERS, PREDICTION_LETTERS = 24, 200, 56, 24
TIP_WIDTH = 200
DRAWN_NODES, DRAWN_BRANCHES = 63, 12
LISTED_NODES, LISTED_BRANCHES, LISTED_DEPTH = 1200, 100, 32


@dataclass(eq=False)
class Branch:
    """A node as shown. `hidden` counts the leaves below it that none of its `children` leads to."""

    node: OutlineNode
    condition: Condition
    leaves: int
    colour: str
    start: float = 0  # where its line leaves the parent
    x: float = 0
    y: float = 0
    bottom: float = 0  # where the rows below it end
    children: list["Branch"] = field(default_factory=list)

    @property
    def hidden(self) -> int:
        return 0 if self.node.is_leaf else self.leaves - sum(child.leaves for child in self.children)

    @cached_property
    def label(self) -> list[str]:
        return self.condition.lines(LINE_LETTERS, COLUMN_LETTERS, TEST_LETTERS) if self.node.depth else []

    @property
    def prediction(self) -> str:
        """A fork has none: what it would say as a leaf may be an answer that the model never gives."""
        if not self.node.is_leaf:
            return ""
        return format_number(float(self.node.prediction)) if is_amount(self.node) else prediction_text(self.node)

    @property
    def short_prediction(self) -> str:
        return shorten(self.prediction, PREDICTION_LETTERS)

    @property
    def support(self) -> str:
        if self.node.is_leaf:
            return support_text(self.node)
        return f"{count_of(self.leaves, 'leaf', 'leaves')}, {count_of(self.node.rows, 'row')}"

    @property
    def remainder(self) -> str:
        return f"+ {count_of(self.hidden, 'leaf', 'leaves')}"


@dataclass(frozen=True)
class Drawing:
    """Left to right, so that conditions read along their lines. `branches` starts with the root."""

    branches: list[Branch]
    width: float
    height: float

    def line(self, parent: Branch, child: Branch) -> str:
        middle = parent.x + BEND / 2
        bend = f"C{middle:.0f} {parent.y:.0f} {middle:.0f} {child.y:.0f} {parent.x + BEND:.0f} {child.y:.0f}"
        return f"M{parent.x:.0f} {parent.y:.0f}{bend}H{child.x:.0f}"

    def label_lines(self, branch: Branch) -> list[tuple[str, int]]:
        """Each with its baseline, stacked above the branch's line."""
        lowest = branch.y - 4 - self.thickness(branch) / 2
        return [(line, round(lowest - LINE * rise)) for rise, line in enumerate(reversed(branch.label))]

    def thickness(self, branch: Branch) -> float:
        return round(1 + (THICKEST - 1) * branch.node.rows / (self.branches[0].node.rows or 1), 1)


class TreeView:
    def __init__(self, outline: Sequence[OutlineNode], schema: Schema, label: str | None = None) -> None:
        self._outline, self.label = outline, label
        self._levels = dict.fromkeys(schema.names, frozenset[str]())
        self._levels |= {column.name: frozenset(column.levels) for column in schema.columns if column.levels}
        self._children: list[list[int]] = [[] for _ in outline]
        ancestors: list[int] = []
        for index, node in enumerate(outline):
            ancestors[node.depth :] = [index]
            if node.depth:
                self._children[ancestors[-2]].append(index)
        self._leaves = [1] * len(outline)
        for index in reversed(range(len(outline))):
            self._leaves[index] = sum(self._leaves[child] for child in self._children[index]) or 1
        self._colours = _shades(outline) if is_amount(outline[0]) else _hues(outline, self._children)
        self.leaves = self._leaves[0]
        self.depth = max(node.depth for node in outline)

    def listing(self) -> list[Branch]:
        """For the list that folds; the root first."""
        return self._reveal(LISTED_NODES, LISTED_BRANCHES, float("inf"))

    def drawing(self) -> Drawing:
        """Wider than the page only where that shows the whole tree."""
        branches = self._reveal(DRAWN_NODES, DRAWN_NODES, SCROLLING_WIDTH - TIP_WIDTH)
        if len(branches) < len(self._outline):
            branches = self._reveal(DRAWN_NODES, DRAWN_BRANCHES, DRAWING_WIDTH - TIP_WIDTH)
        height = _place(branches[0], MARGIN) + MARGIN
        tips = (branch for branch in branches if not branch.children)
        width = max(tip.x + LETTER * cell_len(f"{tip.short_prediction} ({tip.support})") for tip in tips) + 2 * MARGIN
        return Drawing(branches, width, height)

    def _reveal(self, most_nodes: int, most_branches: int, widest: float) -> list[Branch]:
        """Open the node with the most rows, again and again, while its children fit."""
        shown = [Branch(self._outline[0], Condition("", "all rows"), self.leaves, self._colours[0], x=MARGIN)]
        closed = [(0.0, 0, shown[0])]
        while closed:
            _, index, parent = heapq.heappop(closed)
            largest = sorted(heapq.nlargest(most_branches, self._children[index], lambda at: self._outline[at].rows))
            children = self._branches(largest) if largest else []
            letters = max((cell_len(line) for child in children for line in child.label), default=0)
            x = parent.x + BEND + GAP + LETTER * letters
            if x > widest or len(shown) + len(children) > most_nodes or parent.node.depth >= LISTED_DEPTH:
                continue
            parent.children = children
            shown += children
            for at, child in zip(largest, children, strict=True):
                child.start, child.x = parent.x + BEND, x
                if not child.node.is_leaf:
                    heapq.heappush(closed, (-child.node.rows, at, child))
        return shown

    def _branches(self, siblings: list[int]) -> list[Branch]:
        conditions = read_conditions([self._outline[at].condition for at in siblings], self._levels)
        return [
            Branch(self._outline[at], condition, self._leaves[at], self._colours[at])
            for at, condition in zip(siblings, conditions, strict=True)
        ]


def tree_views(outlines: Outlines, schema: Schema) -> list[TreeView]:
    return [TreeView(outline, schema, label) for label, outline in outlines.items()]


def _hues(outline: Sequence[OutlineNode], children: list[list[int]]) -> list[str]:
    """A colour for each class. A fork has it only if all its leaves do."""
    answers: list[Label] = sorted({node.prediction for node in outline if node.is_leaf}, key=str)
    hues = (colour for colour in distinct_colours(len(answers) + 1) if colour != GREY)
    hue_of = dict(zip(answers, hues, strict=False))
    colours = [GREY] * len(outline)
    for index in reversed(range(len(outline))):
        below = {colours[child] for child in children[index]} or {hue_of[outline[index].prediction]}
        colours[index] = below.pop() if len(below) == 1 else GREY
    return colours


def _shades(outline: Sequence[OutlineNode]) -> list[str]:
    """From the least prediction to the greatest."""
    values = [float(node.prediction) for node in outline]
    least, span = min(values), max(values) - min(values) or 1
    return [f"color-mix(in oklab, {ORANGE} {(value - least) / span:.0%}, {BLUE})" for value in values]


def _place(branch: Branch, top: float) -> float:
    """Give each tip a row from `top` down and centre each parent; return where the next row starts."""
    if not branch.children:
        top += LINE * (len(branch.label) - 1)
        branch.y = top + ROW * 0.6
        return top + ROW
    # A fork lies at least half a row lower than a tip would, and its label needs the same room above.
    top += max(LINE * (len(branch.label) - 1) - ROW / 2, 0)
    for child in branch.children:
        top = _place(child, top)
    branch.y = (branch.children[0].y + branch.children[-1].y) / 2
    branch.bottom = top + (ROW if branch.hidden else 0)
    return branch.bottom
