"""A part of a comparison in words, alike in the terminal, on the page and in LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass

from runner.compare.runs.competitor import Competitor


@dataclass(frozen=True)
class Cell:
    """Only the text is needed. The rest is shown where there is a way to."""

    text: str
    is_best: bool = False
    colour: str | None = None
    run: Competitor | None = None  # whose report it links to
    bar: tuple[float, float, float] | None = None  # an interval to draw: its low end, its estimate, its high end
    note: str = ""


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[Cell]
    is_number: bool = False
    is_spare: bool = False  # dropped where there is no room

    @classmethod
    def of(cls, heading: str, texts: Sequence[str], is_number: bool = True, is_spare: bool = False) -> "Column":
        return cls(heading, [Cell(text) for text in texts], is_number, is_spare)


@dataclass(frozen=True)
class Section:
    title: str
    all_columns: Sequence[Column]
    sentences: Sequence[str] = ()
    explanation: str = ""  # of its terms, for the page

    @property
    def columns(self) -> list[Column]:
        """Those that hold something."""
        return [column for column in self.all_columns if any(cell.text not in ("", "-") for cell in column.cells)]

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def format_p(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
