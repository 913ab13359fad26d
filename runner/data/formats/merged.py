"""A sheet's merged cells, whose value is stored in their top left corner alone."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from runner.data.formats.layout import Layout, Row

Merge = tuple[range, range]  # its rows and its columns


def with_one_header_row(top: list[Row], merges: list[Merge]) -> list[Row]:
    """Under a heading that spans several columns, the lower row has the names: those beside it move down to it."""
    moved = [list(row) for row in top]
    merges = [(rows, places) for rows, places in merges if rows.start + 1 < len(top) and _starts_in(top[0], places)]
    spanned = {rows.start for rows, places in merges if len(places) > 1}
    for rows, places in merges:
        heading, below = top[rows.start][places.start], top[rows.start + 1]
        if len(rows) > 1 and rows.start in spanned and rows[-1] < len(top):
            moved[rows.start][places.start], moved[rows[-1]][places.start] = "", heading
        elif len(rows) == 1:
            elsewhere = {*below[: places.start], *below[places.stop :]} - {""}
            for place in places[: len(below) - places.start]:
                if below[place] in elsewhere:  # min and max under both 2023 and 2024
                    moved[rows.start + 1][place] = f"{heading} {below[place]}"
    return moved


def filled_rows(sheet: Iterator[Row], merges: list[Merge], layout: Layout) -> Iterator[tuple[int, Row]]:
    """The rows below the header with their line numbers, and with each merged cell's value in all of its cells."""
    header, starting = layout.header, defaultdict(list)
    for rows, places in merges:
        starting[rows.start].append((rows, places))
    is_named = [header.is_absent or name not in header.unnamed for name in header.names]
    fills: dict[int, tuple[int, str]] = {}  # for each column, the last row to fill and the value
    for index, row in itertools.islice(enumerate(sheet), layout.first_row, None):
        for rows, places in starting.get(index, ()):
            is_remark = len(rows) == 1 and row.count("") >= len(row) - 1
            if _starts_in(row, places) and not is_remark:
                covered = (place for place in places if place == places.start or any(is_named[place : place + 1]))
                fills |= dict.fromkeys(covered, (rows[-1], row[places.start]))
        for place, (last, value) in fills.items():
            if index <= last:
                row[place] = value
        yield index + 1, row


def _starts_in(row: Row, places: range) -> bool:
    return 0 <= places.start < len(row)
