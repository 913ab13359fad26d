"""Any file, by what it holds rather than by its name."""

import contextlib
import difflib
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from learners.core.errors import BestkError
from runner.common.secrets import redact
from runner.data.formats import arff, delimited, excel, parquet, statistical
from runner.data.formats.text import TextFile
from runner.data.options import FileOptions
from runner.data.raw_table import RawTable

SIGNATURE_BYTES = 64


def read_file(
    place: str | os.PathLike[str], options: FileOptions, expected: Sequence[str], whole: bool
) -> Iterator[RawTable]:
    """One table if `whole`, else one for each chunk. The `expected` names help to find the sheet and the header."""
    path = _existing(os.fspath(place))
    with _explained(redact(path.name)):
        if path.is_dir():
            yield from parquet.read_folder(path, whole)
            return
        with path.open("rb") as stream:
            start = stream.read(SIGNATURE_BYTES)
        if start.startswith(excel.SIGNATURES):
            yield from excel.read(path, options, expected, whole)
        elif options.sheet is not None:
            raise BestkError("It is not a workbook, so it has no sheet to choose.")
        elif start.startswith(parquet.SIGNATURE):
            yield from parquet.read(path, whole)
        elif reader := statistical.reader_for(start):
            yield statistical.read(path, reader, options)
        elif arff.is_arff(file := TextFile.scan(path, options.encoding, whole)):
            yield from arff.read(file, whole)
        else:
            yield from delimited.read(file, options, expected, whole)


def _existing(text: str) -> Path:
    path = Path(text).expanduser()
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long, as a URL may be
        if not (path.is_file() or path.is_dir()):
            raise BestkError(f"{path} is a pipe or a device, which cannot be read twice. Save the table to a file.")
        return path
    url, is_url = re.subn(r"^([A-Za-z][\w+:]+?):/+", r"\1://", text)  # a Path has made one slash of the two
    if is_url:
        raise BestkError(f"No such file: {redact(url)}. bestk reads no URLs: download the table first.")
    nearest = difflib.get_close_matches(path.name, [other.name for other in path.parent.glob("*")], n=1)
    hint = f"Did you mean '{redact(nearest[0])}'?" if nearest else "Check the name and the working folder."
    raise BestkError(f"No such file: {redact(text)}. {hint}")


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except BestkError as error:
        raise BestkError(f"{name}: {error}") from None
    except UnicodeError as error:
        cure = "Name it with data.encoding, or save the file as UTF-8."
        raise BestkError(f"{name} mixes encodings or has another ({error}). {cure}") from None
    except MemoryError:
        raise
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException) as error:
        raise BestkError(f"{name} cannot be read: {redact(str(error))}. Check that it is whole and readable.") from None
