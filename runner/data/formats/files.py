"""Any file, by what it holds rather than by its name."""

import contextlib
import difflib
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from learners.core.errors import BestkError
from runner.data.cells import Cells
from runner.data.formats.arff import is_arff, read_arff
from runner.data.formats.text import TextFile, read_text
from runner.data.formats.typed import read_parquet
from runner.data.options import Saving

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET = b"PAR1"


def read_file(path: Path, saving: Saving, expected: Sequence[str], whole: bool) -> Iterator[Cells]:
    """One `Cells` if `whole`, else one for each chunk. The `expected` names help to find the sheet and the header."""
    _check_exists(path)
    with _explained(path):
        with path.open("rb") as stream:
            magic = stream.read(4)
        if magic in WORKBOOKS:
            from runner.data.formats.excel import read_excel

            yield from read_excel(path, saving, expected, whole)
        elif saving.sheet is not None:
            raise BestkError("It is not a workbook, so it has no sheet to choose.")
        elif magic == PARQUET:
            yield from read_parquet(path, whole)
        else:
            file = TextFile.scan(path, saving.encoding, whole)
            yield from read_arff(file, whole) if is_arff(file) else read_text(file, saving, expected, whole)


def _check_exists(path: Path) -> None:
    if path.is_dir():
        raise BestkError(f"{path} is a folder. Name one of the files in it.")
    if path.exists() and not path.is_file():
        raise BestkError(f"{path} is a pipe or a device, which cannot be read twice. Save the table to a file.")
    if not path.exists():
        nearest = difflib.get_close_matches(path.name, [other.name for other in path.parent.glob("*")], n=1)
        hint = f"Did you mean '{nearest[0]}'?" if nearest else "Check the name and the working folder."
        raise BestkError(f"No such file: {path}. {hint}")


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BestkError as error:
        raise BestkError(f"{path.name}: {error}") from None
    except UnicodeError as error:
        raise BestkError(f"{path.name} mixes encodings or has another ({error}). Save it as UTF-8.") from None
    except MemoryError:
        raise
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException) as error:
        raise BestkError(f"{path.name} cannot be read: {error}. Check that it is whole and readable.") from None
