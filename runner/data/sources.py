"""The `data` options that read a table: a file, a DataFrame, or one that is built in.

The reader is imported only to load, so that checking a config stays quick.
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.dataset import Dataset, DataSource
from runner.data.options import Options

if TYPE_CHECKING:
    from runner.data.cells import Cells


@dataclass(frozen=True, kw_only=True)
class TableSource(Options, DataSource):
    @abstractmethod
    def _read(self) -> tuple["Cells", str, str | None]:
        """The cells, the table's name, and its file if it has one."""

    def load(self, seed: int) -> Dataset:
        import pyarrow

        from runner.data.assemble import assemble

        try:
            cells, name, source = self._read()
            limits.check_shape(cells.n_rows, len(cells.columns))
            return assemble(cells, self, name, source)
        except MemoryError:
            raise BestkError("The table does not fit in memory. Take a sample of the rows, or fewer columns.") from None
        finally:
            pyarrow.default_memory_pool().release_unused()


@dataclass(frozen=True, kw_only=True)
class File(TableSource):
    path: str

    def _read(self) -> tuple["Cells", str, str | None]:
        from runner.data.formats.files import read_file

        path = Path(self.path).expanduser()
        (cells,) = read_file(path, self, self.named_columns, whole=True)
        return cells, path.name, str(path.absolute())


@dataclass(frozen=True, eq=False)
class Frame(TableSource):
    frame: Any = field(repr=False)

    # The options alone do not tell one frame from another.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def _read(self) -> tuple["Cells", str, str | None]:
        from runner.data.formats.typed import frame_cells

        return frame_cells(self.frame, self.named_columns), "DataFrame", None


@dataclass(frozen=True, kw_only=True)
class BuiltIn(TableSource):
    name: Literal["iris", "wine", "breast_cancer", "digits", "diabetes"]

    def _read(self) -> tuple["Cells", str, str | None]:
        from runner.data.built_in import built_in_cells

        return built_in_cells(self.name), self.name, None
