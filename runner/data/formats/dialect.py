"""How delimited text separates and quotes its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from runner.data.formats.text import SEPARATORS
from runner.data.options import SEPARATOR_NAMES, FileOptions
from runner.data.raw_table import fold
from runner.data.types.missing import is_missing

SNIFFED_LINES = 50
SNIFFED_CHARACTERS = 2000  # of each line
SURVEYED_CHARACTERS = 2**17
OWN_SEPARATOR = "\x1f"  # no text holds it: it stands in for the gaps of aligned text, and for no separator at all

_GAP = re.compile(r"[ \t]+")
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
_ALIGNED_NUMBERS = re.compile(r"[^\t]*\d\.?  +[-+.]?\d")


@dataclass(frozen=True)
class Dialect:
    separator: str
    gap: re.Pattern[str] | None = None  # what separates the cells of aligned text
    is_padded: bool = False  # spaces stand between the separator and a quote
    has_quotes: bool = True  # or else a quote is a character like any other

    @classmethod
    def of(cls, lines: list[str], more: str, options: FileOptions, expected: Sequence[str]) -> "Dialect":
        """From the first `lines` of a file, and `more` of its text."""
        separator = SEPARATOR_NAMES.get(options.separator, options.separator)
        separator = _separator_of(lines, expected) if separator == "auto" else separator
        if separator == " ":
            dialect = cls(OWN_SEPARATOR, _gap_of(lines))
        else:
            dialect = cls(separator, is_padded=any(f'{separator} "' in line for line in lines))
        if options.quotes != "auto":
            return replace(dialect, has_quotes=options.quotes)
        # CSV is defined with quotes. Other text may have none.
        return replace(dialect, has_quotes=separator in ",;" or dialect._quotes_enclose("".join(lines) + more))

    def strict(self, text: str) -> str:
        """With one character between two cells and none before a quote, as the parser expects."""
        if self.gap is None:
            return self._quoted_cell.sub(r"\1", text) if self.is_padded else text
        parts = self._quoted_cell.split(re.sub(r"(?<![^\r\n])[ \t]+|(?<![ \t])[ \t]+(?![^\r\n])", "", text))
        parts[::2] = [self.gap.sub(OWN_SEPARATOR, part) for part in parts[::2]]
        return "".join(parts)

    def ends_in_quotes(self, text: str) -> bool:
        is_odd = '"' in text and np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord('"')) % 2 == 1
        return is_odd and any(cell[1].count('"') % 2 for cell in self._quoted_cell.finditer(text))  # 5" opens none

    def bare_gaps(self, body: str) -> list[str]:
        """R and databases quote all text, and leave their word for missing bare: "NA" is a country, and NA is not."""
        parts = self._quoted_cell.split("".join(body[: SURVEYED_CHARACTERS // 8].splitlines(keepends=True)[:-1]))
        is_needless = re.compile(r'"[^\W\d][\w .-]*"').fullmatch
        bare = re.split(rf"[\r\n{re.escape(self.separator)}]", "".join(parts[::2]))
        words = {cell for cell in bare if re.match(r"[^\W\d]|\\", cell)} - {"TRUE", "FALSE", "Inf"}
        return sorted({"NA", *words}) if any(map(is_needless, parts[1::2])) and all(map(is_missing, words)) else []

    def _quotes_enclose(self, text: str) -> bool:
        """Whether most quotes that begin a cell are closed where it ends. The end of the text may cut one short."""
        cells = [cell for cell in self._quoted_cell.finditer(text) if cell.start() < SURVEYED_CHARACTERS // 2]
        ending = re.compile(rf" *(?:[{self._borders}]|\Z)")
        closed = [cell for cell in cells if cell[1].count('"') % 2 == 0 and ending.match(text, cell.end())]
        return 2 * len(closed) >= len(cells)

    @property
    def _borders(self) -> str:
        return r"\r\n" + re.escape(self.separator) + (r" \t" if self.gap else "")

    @cached_property
    def _quoted_cell(self) -> re.Pattern[str]:
        if not self.has_quotes:
            return re.compile("((?!))")  # which never matches
        return re.compile(rf'(?<![^{self._borders}]){" *" if self.is_padded else ""}("(?:[^"]+|"")*+(?:"|\Z))')


def _separator_of(lines: list[str], expected: Sequence[str]) -> str:
    # The detector is slow on long cells, and refuses a NUL.
    short = (re.sub(r'("[^"]{0,99}+)[^"]*+"', r'\1"', line)[:SNIFFED_CHARACTERS] for line in lines[:SNIFFED_LINES])
    filled = [line.replace("\0", "").strip(" \r\n") for line in short if line.strip()]
    if filled and (declared := re.fullmatch(r'(?i)"?sep=(.)"?[,;]*', filled[0])):
        return declared[1]
    candidates = _possible_separators(filled, expected)
    if len(candidates) < 2:
        return (candidates or [OWN_SEPARATOR])[0]
    import clevercsv  # only where there is a choice: its import takes a tenth of a second

    # It takes every space for a separator, so it is shown one for each gap.
    gaps = [_GAP.pattern if " " in candidates and _ALIGNED_NUMBERS.match(line) else " +" for line in filled]
    sample = "".join(re.sub(gap, " ", line) + "\n" for gap, line in zip(gaps, filled, strict=True))
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return (dialect and dialect.delimiter) or OWN_SEPARATOR


def _possible_separators(lines: list[str], expected: Sequence[str]) -> list[str]:
    """Those that set a known name apart in some line, as the file's separator does in the header; or else any."""
    names = list(map(fold, expected))
    if lines and [fold(lines[0].strip('"'))] == names:
        return []

    def sets_apart(separator: str) -> bool:
        cells = (cell for line in lines if separator in line for cell in line.split(separator))
        return any(fold(cell.strip(' "')) in names[:1] for cell in cells)

    return list(filter(sets_apart, SEPARATORS)) or [*SEPARATORS, " "]


def _gap_of(lines: list[str]) -> re.Pattern[str]:
    """Cells may hold single spaces, where wide gaps alone give every line the same number of cells."""
    body = [line.strip() for line in lines[len(lines) // 3 :] if line.strip()]
    by_wide_gaps = {len(_WIDE_GAP.split(line)) for line in body}
    has_wide_gaps = len(by_wide_gaps) == 1 and by_wide_gaps != {1} and not any('"' in line for line in body)
    is_uneven = len({len(line.split()) for line in [*body, *lines[:1]]}) > 1
    return _WIDE_GAP if has_wide_gaps and is_uneven else _GAP
