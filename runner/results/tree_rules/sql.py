"""A tree as one CASE expression.

A split's fallback branch comes last and has no test, so it takes every row that the others did not: NULL, for which no
test is true, and any level that training never saw. Any other branch is a CASE of its own, so that a test is written
once. Where no more can be nested, tests are joined by AND.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from learners.core.arrays import Flags
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.schema import Column, Schema
from learners.core.target import Label
from runner.results.tree_rules.plain_tree import PlainTree, Split, plain_trees

TABLE = "new_rows"
MOST_NESTED = 10  # as SQL Server allows; SQLite 3.40 fails at 14
NEVER = "1 = 0"
DATE_PARTS = {"weekday": "%w", "month": "%m", "hour": "%H"}
TRUTH_AS_DIGIT = {"True": "1", "False": "0"}  # as SQLite stores them


def expressions(
    model: Predictor, schema: Schema, loss: Loss, spelling: dict[str, Any] | None, table: str | None
) -> dict[str | None, str]:
    """By label, or under None where the target is one column."""
    writer = _Tests(table, ignores_case=(spelling or {}).get("case") == "merge")
    return {label: _case(tree, writer) for label, tree in plain_trees(model, schema, loss, "a form in SQL").items()}


def _case(tree: PlainTree, writer: "_Tests") -> str:
    splits, answers = tree.splits(), tree.answers()
    columns = tree.schema.columns
    for split in splits.values():
        if split.column >= len(columns):
            raise BestkError(
                f"This tree tests whether {tree.widened.columns[split.column].name}, and SQL cannot find the words "
                "of free text as bestk does. Use bestk predict, or leave that column out with data.ignore."
            )
    if not splits:
        return literal(answers[0])
    lines = ["CASE"]
    pending: list[_Branch | str] = ["END", _Branch(0, 1, (), {})]
    while pending:
        if isinstance(branch := pending.pop(), str):
            lines.append(branch)
            continue
        indent, start = "  " * branch.depth, f"WHEN {' AND '.join(branch.tests)} THEN" if branch.tests else "ELSE"
        if branch.node not in splits:
            lines.append(f"{indent}{start} {literal(answers[branch.node])}")
        elif branch.tests and branch.depth < MOST_NESTED:
            lines.append(f"{indent}{start} CASE")
            pending += [f"{indent}END", branch._replace(depth=branch.depth + 1, tests=())]
        else:
            pending += reversed(list(_branches(tree, splits[branch.node], branch, writer)))
    return "\n".join(lines)


class _Branch(NamedTuple):
    node: int
    depth: int  # of the CASE that it is written in
    tests: tuple[str, ...]  # since that CASE began
    levels: dict[int, Flags]  # by column: those that can arrive. A list names no others


def _branches(tree: PlainTree, split: Split, parent: _Branch, writer: "_Tests") -> Iterator[_Branch]:
    """The fallback last."""
    column = tree.schema.columns[split.column]
    child_by_level = tree.child_by_level(parent.node) if column.is_nominal else None
    for child in sorted(split.children, key=lambda child: child == split.fallback):
        levels, tests = parent.levels, parent.tests
        if child_by_level is not None:
            levels = levels | {split.column: (child_by_level == child) & levels.get(split.column, True)}
        if child != split.fallback and column.is_nominal:
            tests += (writer.membership(column, np.flatnonzero(levels[split.column]).tolist()),)
        elif child != split.fallback:
            tests += (writer.comparison(column, split.threshold, is_below=child == split.children[0]),)
        yield _Branch(child, parent.depth, tests, levels)


def query(model: Predictor, schema: Schema, loss: Loss, spelling: dict[str, Any] | None) -> str:
    """The text of tree.sql. Columns carry the table's name, or SQLite would take one that is absent for a string."""
    cases = expressions(model, schema, loss, spelling, TABLE)
    names = (identifier("prediction" if label is None else f"prediction_{label}") for label in cases)
    columns = ",\n".join(f"{text} AS {name}" for text, name in zip(cases.values(), names, strict=True))
    return f"-- Put your table's name after FROM.\nSELECT *,\n{columns}\nFROM {TABLE} AS {identifier(TABLE)};\n"


def identifier(name: str) -> str:
    return _quoted(name, '"')


def literal(value: Label) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    return str(value).upper() if isinstance(value, bool) else repr(value)


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise BestkError(f"{text!r} holds a NUL character, which SQL cannot quote. Take it out of the table.")
    return mark + text.replace(mark, 2 * mark) + mark


@dataclass(frozen=True)
class _Tests:
    table: str | None
    ignores_case: bool

    def comparison(self, column: Column, threshold: float, is_below: bool) -> str:
        cell = self._cell(column)
        if threshold == math.inf:
            return f"{cell} IS NOT NULL" if is_below else NEVER
        return f"{cell} {'<=' if is_below else '>'} {literal(_moment(threshold) if column.is_date else threshold)}"

    def membership(self, column: Column, codes: list[int]) -> str:
        cell = self._cell(column)
        if column.date_part:  # SQLite counts months from 1, and weekdays from Sunday
            listed = [str((code + 1) % 7 if column.date_part == "weekday" else code + 1) for code in codes]
        else:
            all_levels = column.levels or ()
            levels = [all_levels[code] for code in codes]
            if len(all_levels) <= 2 and set(all_levels) <= TRUTH_AS_DIGIT.keys():
                levels += [TRUTH_AS_DIGIT[level] for level in levels]
            listed = list(map(literal, levels))
            if self.ignores_case:
                cell, listed = f"lower({cell})", [f"lower({level})" for level in listed]
        if len(listed) == 1:
            return f"{cell} = {listed[0]}"
        return f"{cell} IN ({', '.join(listed)})" if listed else NEVER

    def _cell(self, column: Column) -> str:
        name = identifier(column.date_column or column.name)
        name = name if self.table is None else f"{identifier(self.table)}.{name}"
        if column.date_part:  # by the clock as it is written, so without the zone
            clock = f"substr({name}, 1, 16)"
            return f"CAST(strftime('{DATE_PARTS[column.date_part]}', {clock}) AS INTEGER)"
        return f"strftime('%Y-%m-%dT%H:%M:%f', {name})" if column.is_date else name


def _moment(seconds: float) -> str:
    """Rounded down to the millisecond, which is as finely as SQLite tells dates apart."""
    return str(np.datetime64(math.floor(round(seconds * 1000, 3)), "ms"))
