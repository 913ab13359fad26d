"""Workbooks: xlsx, xls, xlsb and ods."""

import datetime
import itertools
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from learners.core.errors import BestkError, suggest
from runner.data import limits
from runner.data.formats.layout import SURVEYED_ROWS, Row, find_layout
from runner.data.formats.merged import filled_rows, with_one_header_row
from runner.data.formats.rows import chunks_of, tables_of
from runner.data.options import FileOptions
from runner.data.phrases import listing
from runner.data.raw_table import RawTable, fold
from runner.data.types.stored import cell_text

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read(path: Path, options: FileOptions, expected: Sequence[str], whole: bool) -> Iterator[RawTable]:
    try:
        sizes, is_ods = _survey_archive(path) if zipfile.is_zipfile(path) else ({}, False)
        # Given a path, calamine would go by the extension.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            listed = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
            names = visible if options.sheet is None else [_named(options.sheet, [sheet.name for sheet in listed])]
            sheet = _best((_load(workbook, name, sizes.get(name, 0), not is_ods) for name in names), expected)
    except (CalamineError, ElementTree.ParseError) as error:
        raise BestkError(f"It cannot be read as a workbook ({error}). If it is an archive, unpack it.") from None
    merges = [] if is_ods else sheet.merged_cell_ranges or []
    left = sheet.start[1] if sheet.start else 0  # the rows lack the empty columns before the first cell
    merges = [(range(top, bottom + 1), range(first - left, last + 1 - left)) for (top, first), (bottom, last) in merges]
    top = with_one_header_row(list(itertools.islice(_rows(sheet), SURVEYED_ROWS)), merges)
    layout = find_layout(top, expected, options.header)
    rows = filled_rows(_rows(sheet), merges, layout)
    others = [repr(other.name) for other in listed if other.name != sheet.name and options.sheet is None]
    for number, raw in enumerate(tables_of(chunks_of(rows, len(layout.header.names)), layout.header, whole)):
        if others and number == 0:
            raw.notes.insert(0, f"Read sheet '{sheet.name}' (data.sheet), not {listing(others)}.")
        yield raw


def _named(given: str | int, names: list[str]) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)} | {fold(name): name for name in names}
    if (name := choices.get(fold(str(given)))) is None:
        raise BestkError(f"There is no sheet '{given}'. {suggest(str(given), names)}")
    return name


def _load(workbook: Any, name: str, n_cells: int, with_merges: bool) -> Any:
    """calamine allots every cell of the rectangle that a sheet spans, so the size that it declares is checked first."""
    cure = "Delete the stray cells far from the table, choose another with data.sheet, or save it as CSV."
    limits.check_limit(f"cells in sheet '{name}'", n_cells, limits.MAX_SHEET_CELLS, cure)
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=with_merges)
    limits.check_limit(f"cells in sheet '{name}'", sheet.height * sheet.width, limits.MAX_SHEET_CELLS, cure)
    return sheet


def _best(sheets: Iterator[Any], expected: Sequence[str]) -> Any:
    """The first that has the columns looked for."""
    wanted, best, best_score = set(map(fold, expected)), None, (-2, False)
    for sheet in sheets:
        top = itertools.islice(_rows(sheet), SURVEYED_ROWS)
        hits = max((len(wanted.intersection(map(fold, row))) for row in top), default=-1)
        if (score := (hits, sheet.width > 1 and sheet.height > 1)) > best_score:
            best, best_score = sheet, score
        if score == (len(wanted), True):
            break
    if best is None:
        raise BestkError("The workbook has no visible sheet.")
    return best


def _rows(sheet: Any) -> Iterator[Row]:
    """As text, like any other file's, since one column may mix numbers, dates and words."""
    for row in sheet.iter_rows() if sheet.height else ():
        yield [cell_text(cell.total_seconds() if isinstance(cell, datetime.timedelta) else cell) for cell in row]


def _survey_archive(path: Path) -> tuple[dict[str, int], bool]:
    """The number of cells that each sheet of an xlsx file says it spans, and whether the file is ods."""
    with zipfile.ZipFile(path) as archive:
        size, members = sum(member.file_size for member in archive.infolist()), set(archive.namelist())
        limits.check_limit("bytes when unpacked", size, limits.MAX_WORKBOOK_BYTES, "Save the sheet as CSV.")
        if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= members:
            return {}, "content.xml" in members
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        files = {link.get("Id"): "xl/" + re.sub("^/?xl/", "", link.get("Target", "")) for link in links}
        sizes = {}
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            file = next((files.get(link) for key, link in sheet.items() if key.endswith("}id")), None)
            if file in members:
                with archive.open(file) as member:
                    corner = _DIMENSION.search(member.read(4096))
                if corner:
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                    sizes[sheet.get("name", "")] = width * int(corner[2])
        return sizes, False
