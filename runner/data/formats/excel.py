"""Workbooks: xlsx, xls, xlsb and ods."""

import datetime
import itertools
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from learners.core.errors import BestkError, suggest
from runner.data import limits
from runner.data.cells import Cells, fold, listing
from runner.data.formats.layout import SURVEYED_ROWS, Row, find_layout
from runner.data.formats.rows import Body
from runner.data.levels import number_text
from runner.data.options import Saving

_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_excel(path: Path, saving: Saving, expected: Sequence[str], whole: bool) -> Iterator[Cells]:
    _check_size(path)
    try:
        # Given a path, calamine would go by the extension.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            name, sheet = _choose(workbook, names, saving.sheet, expected)
    except CalamineError as error:
        raise BestkError(f"It cannot be read as a workbook ({error}). If it is an archive, unpack it.") from None
    limits.check_limit("cells in a sheet", sheet.height * sheet.width, limits.MAX_SHEET_CELLS, "Save it as CSV.")
    layout = find_layout(list(itertools.islice(_rows(sheet), SURVEYED_ROWS)), expected, saving.header)
    body = Body(layout)
    if len(names) > 1 and saving.sheet is None:
        body.notes.append(f"Read sheet '{name}' (data.sheet), not {listing(f'{n!r}' for n in names if n != name)}.")
    rows = itertools.islice(enumerate(_rows(sheet), 1), layout.first_row, None)
    return body.cells(body.chunks_of(rows), whole)


def _choose(workbook: Any, names: list[str], given: str | int | None, expected: Sequence[str]) -> tuple[str, Any]:
    """The sheet named or numbered; or else the first that has the columns looked for."""
    if given is not None:
        choices = {**{str(number): name for number, name in enumerate(names, 1)}, **{fold(n): n for n in names}}
        if (name := choices.get(fold(str(given)))) is None:
            raise BestkError(f"There is no sheet '{given}'. {suggest(str(given), names)}")
        return name, workbook.get_sheet_by_name(name, load_merged_cells=False)
    wanted = set(map(fold, expected))
    best: tuple[tuple[int, bool], str, Any] | None = None
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        top = itertools.islice(_rows(sheet), SURVEYED_ROWS)
        hits = max((len(wanted.intersection(map(fold, row))) for row in top), default=-1)
        score = hits, sheet.width > 1 and sheet.height > 1
        if best is None or score > best[0]:
            best = score, name, sheet
        if score == (len(wanted), True):
            break
    if best is None:
        raise BestkError("The workbook has no sheets.")
    return best[1:]


def _rows(sheet: Any) -> Iterator[Row]:
    """As text, like any other file's, since one column may mix numbers, dates and words."""
    return ([_text(cell) for cell in row] for row in (sheet.iter_rows() if sheet.height else ()))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, datetime.timedelta):
        return number_text(cell.total_seconds())
    return str(cell)


def _check_size(path: Path) -> None:
    """calamine unpacks a sheet whole, and allots every cell of the rectangle that it spans."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_limit("bytes when unpacked", size, limits.MAX_WORKBOOK_BYTES, "Save the sheet as CSV.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as member:
                    corner = _DIMENSION.search(member.read(4096))
                if corner:
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                    cure = "Delete the stray cells far from the table, or save the sheet as CSV."
                    limits.check_limit("cells in a sheet", width * int(corner[2]), limits.MAX_SHEET_CELLS, cure)
