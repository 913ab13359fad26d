"""The rows at the foot of a table that speak of it: totals, averages and remarks."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from learners.core.arrays import Floats
from runner.data.arrow import Array, flags, text_array
from runner.data.phrases import quote
from runner.data.raw_table import SPACES, RawTable
from runner.data.types.levels import Levels
from runner.data.types.numerals import Numerals

FOOTER_ROWS = 5
FEWEST_SUMMED_ROWS = 8  # with fewer, a row may be the sum of the others by chance
NEAREST_ROWS = 100  # enough to clear a row of being a sum without a look at the rest
COMPARED_COLUMNS = 20
SUM_MARGIN = 2.2  # in a series that doubles, every row is about the sum of those above it

_TOTAL = re.compile(r"(?i)(?:grand |sub)?(?:totals?|totale|totaal|sum|summe|gesamt)(?: général| ?\(.*\))?:?")
_AVERAGE = re.compile(r"(?i)(?:average|avg\.?|mean|mittelwert|durchschnitt|moyenne|promedio):?")


@np.errstate(over="ignore")
def footer_of(raw: RawTable, with_remarks: bool) -> tuple[list[int], list[str]]:
    """Their positions, and notes for the user. In new rows, a lone cell may be a row's name and no remark."""
    columns = list(raw.columns.values())
    last = range(max(1, raw.n_rows - FOOTER_ROWS), raw.n_rows)
    rows = {position: [(column[position].as_py() or "").strip(SPACES) for column in columns] for position in last}
    firsts = {position: next(filter(None, row)) for position, row in rows.items()}
    titled = [position for position, first in firsts.items() if _TOTAL.fullmatch(first) or _AVERAGE.fullmatch(first)]
    footer, notes = [], []
    for position in reversed(last):
        row, first = rows[position], firsts[position]
        place, n_above = row.index(first), min([position, *titled])
        if position in titled:
            is_footer = _is_summary(columns[place + 1 :], row[place + 1 :], position, n_above, first)
        else:
            is_footer = with_remarks and len(row) > 2 and not any(row[1:]) and " " in first
        if (is_footer or position in titled) and flags(pc.is_in(columns[place], text_array([first]))).sum() > 1:
            break  # a category
        if is_footer or _adds_up(columns, position, n_above):
            footer.append(position)
            notes.append(f"Skipped line {raw.rows[position]}, below the table: {quote(first)}.")
        elif position in titled:
            notes.append(f"Line {raw.rows[position]}, {quote(first)}, is read as data: it sums up no rows above it.")
        else:
            break
    return footer, notes


def _is_summary(columns: list[Array], row: list[str], position: int, n_above: int, title: str) -> bool:
    """Total is a brand and Average a grade too, so a complete row must have the figures to match its title."""
    if not all(cell == title or re.search(r"\d|^\W*$", cell) for cell in row):  # a title may span merged cells
        return False
    figures = list(_figures(columns, position, 0, n_above))
    if _AVERAGE.fullmatch(title):
        return bool(figures) and all(_is_mean(own, above) for own, above in figures)
    is_ordinary = all(
        above.min() - np.ptp(above) / 2 <= own <= above.max() + np.ptp(above) / 2 for own, above in figures
    )
    is_computed = all(_is_sum(own, above) or _is_mean(own, above) for own, above in figures)
    return not all(row) or is_computed or not is_ordinary


def _adds_up(columns: list[Array], position: int, n_above: int) -> bool:
    """Whatever it is called: two numbers or more, each far beyond those above it and equal to their sum."""
    nearest = _figures(columns, position, max(0, n_above - NEAREST_ROWS), n_above)
    if n_above < FEWEST_SUMMED_ROWS or not all(abs(own) > SUM_MARGIN * np.abs(above).max() for own, above in nearest):
        return False
    figures = list(_figures(columns, position, 0, n_above))
    return len(figures) > 1 and all(_is_sum(own, above) for own, above in figures)


def _figures(columns: list[Array], position: int, start: int, stop: int) -> Iterator[tuple[float, Floats]]:
    """Each number in a row, with the numbers of its column between two rows."""
    for column in columns[:COMPARED_COLUMNS]:
        own = (column[position].as_py() or "").strip(SPACES)
        if any(map(str.isdigit, own)) and Numerals.of(text_array([own])).is_number[0]:
            levels = Levels.of(column[start : position + 1])
            numerals = Numerals.of(levels.texts)
            values = levels.spread(numerals.values(numerals.shown_mark or "point"), np.nan)
            above = values[: stop - start]
            if len(above := above[np.isfinite(above)]):
                yield values[-1], above


def _is_sum(own: float, above: Floats) -> bool:
    return bool(abs(own - above.sum()) <= 0.005 * np.abs(above).sum())  # the cells may have been rounded


def _is_mean(own: float, above: Floats) -> bool:
    return bool(abs(own - above.mean()) <= 0.02 * np.ptp(above) + 1e-9 * abs(own))
