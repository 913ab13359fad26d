"""A file of text, packed or not."""

import bz2
import gzip
import io
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.formats.layout import SURVEYED_ROWS

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
SEPARATORS = ",;\t|"
OPENERS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open}
SCANNED_BYTES = 2**20


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    n_lines: int

    @classmethod
    def scan(cls, path: Path, encoding: str, whole: bool) -> "TextFile":
        """One quick pass in little memory, which meets a limit before the table is built."""
        n_bytes = n_lines = line_bytes = 0
        separator_share = 0.0
        sample = b""  # the first block that is not ASCII, and the next for a character that lies across both
        with _unpacked(path) as stream:
            while block := stream.read(SCANNED_BYTES):
                ends = [end for end in (block.find(b"\n"), block.find(b"\r")) if end >= 0]
                line_bytes += min(ends) + 1 if ends else len(block)
                limits.check_limit("bytes in a line", line_bytes, limits.MAX_LINE_BYTES, "Is it a table?")
                if ends:
                    line_bytes = len(block) - 1 - max(block.rfind(b"\n"), block.rfind(b"\r"))
                if not n_bytes:
                    separator_share = max(map(block.count, SEPARATORS.encode())) / len(block)
                if len(sample) <= SCANNED_BYTES and (sample or not block.isascii()):
                    sample += block
                n_bytes += len(block)
                n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                if whole:
                    limits.check_limit("bytes when unpacked", n_bytes, limits.MAX_UNPACKED_BYTES)
                    limits.check_limit("rows", n_lines - SURVEYED_ROWS, limits.MAX_ROWS)
                    limits.check_limit("cells", int(separator_share * n_bytes), limits.MAX_CELLS)
        if encoding == "auto":
            encoding = _encoding_of(sample) if sample else "utf-8"
        return cls(path, encoding, n_lines)

    def open(self) -> IO[str]:
        stream = io.TextIOWrapper(_unpacked(self.path), self.encoding, newline="")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream


def _unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        opened: IO[bytes] = OPENERS.get(stream.read(3), open)(path, "rb")
    return opened


def _encoding_of(sample: bytes) -> str:
    import chardet

    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise BestkError("The file is not UTF-8, UTF-16 or cp1252 text. If it is text, set data.encoding.")
    return found["encoding"]
