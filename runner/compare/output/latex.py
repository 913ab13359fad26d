"""A comparison as LaTeX tables, which need no package."""

import re

from runner.common.text import printable
from runner.compare.across_tables.text import errors_section
from runner.compare.leaderboard import Leaderboard
from runner.compare.output.parts import main_parts
from runner.compare.section import Cell, Section

# Each character that TeX would obey, print as another, or join to its neighbour.
ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",  # after the end of a row, this and the star would be read as its options
    "*": "{*}",
}
JOINED = re.compile(r"([-,'])(?=\1)")


def as_latex(board: Leaderboard) -> str:
    """The table across tables, where there is one. Otherwise those that the terminal shows."""
    if board.across_tables:
        return "\n".join(_table(errors_section(found), len(found.tables)) for found in board.across_tables)
    return "\n".join(_table(part.section) for part in main_parts(board))


def escaped(text: str) -> str:
    return JOINED.sub(r"\1\\/", printable(text).translate(str.maketrans(ESCAPES)))


def _table(section: Section, rule_after: int | None = None) -> str:
    """`rule_after` rows comes a rule, which sets the summary apart."""
    rows = [" & ".join(map(_cell, row)) + r" \\" for row in section.rows]
    if rule_after:
        rows.insert(rule_after, r"\hline")
    caption = " ".join([f"{section.title}.", *section.sentences[:1]])
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escaped(caption)}}}",
        rf"\begin{{tabular}}{{{''.join('r' if column.is_number else 'l' for column in section.columns)}}}",
        r"\hline",
        " & ".join(escaped(column.heading) for column in section.columns) + r" \\",
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    return rf"\textbf{{{escaped(cell.text)}}}" if cell.is_best else escaped(cell.text)
