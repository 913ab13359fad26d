"""The `data` options that read a table: a file, a DataFrame, or one that is built in.

The reader is imported only to load, so that checking a config stays quick.
"""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from learners.core.errors import BestkError
from runner.common.secrets import redact
from runner.data import limits
from runner.data.dataset import Dataset, DataSource
from runner.data.options import Options

if TYPE_CHECKING:
    from runner.data.raw_table import RawTable


@dataclass(frozen=True, kw_only=True)
class TableSource(Options, DataSource):
    @abstractmethod
    def _read(self) -> tuple["RawTable", str, str | None]:
        """The table, its name, and its file if it has one."""

    @property
    def depends_on_seed(self) -> bool:
        return self.rows is not None

    @property
    def whole(self) -> "TableSource":
        return self if self.rows is None else replace(self, rows=None)

    def load(self, seed: int) -> Dataset:
        return self.part_of(self._load_whole(), seed)

    def part_of(self, whole: Dataset, seed: int) -> Dataset:
        from runner.data.subset import subset

        return whole if self.rows is None else subset(whole, self.rows, seed)

    def _load_whole(self) -> Dataset:
        import pyarrow

        from runner.data.assemble import assemble
        from runner.data.reading import read_columns

        try:
            raw, name, source = self._read()
            if not raw.n_rows:
                raise BestkError(f"{name} has no rows of data.")
            limits.check_shape(raw.n_rows, len(raw.columns))
            reading = read_columns(raw, self)
            del raw  # the text of a large file takes more memory than its matrix
            pyarrow.default_memory_pool().release_unused()
            return assemble(reading, self, name, source)
        except MemoryError:
            raise BestkError("The table does not fit in memory. Take a sample of the rows, or fewer columns.") from None
        finally:
            pyarrow.default_memory_pool().release_unused()


@dataclass(frozen=True, kw_only=True)
class File(TableSource):
    path: str

    def _read(self) -> tuple["RawTable", str, str | None]:
        from runner.data.formats.files import read_file

        (raw,) = read_file(self.path, self, self.named_columns, whole=True)
        path = Path(self.path).expanduser().absolute()
        return raw, redact(path.name), redact(str(path))


@dataclass(frozen=True, eq=False)
class Frame(TableSource):
    frame: Any = field(repr=False)

    # The options alone do not tell one frame from another.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def _read(self) -> tuple["RawTable", str, str | None]:
        from runner.data.formats.frame import read_frame

        return read_frame(self.frame, self.named_columns), "DataFrame", None


@dataclass(frozen=True, kw_only=True)
class BuiltIn(TableSource):
    name: Literal["iris", "wine", "breast_cancer", "digits", "diabetes"]

    def _read(self) -> tuple["RawTable", str, str | None]:
        from runner.data.formats.built_in import read_built_in

        return read_built_in(self.name), self.name, None
