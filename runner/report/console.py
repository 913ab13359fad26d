"""The one way out to the terminal: escaped, in the stream's encoding, and never over the progress bar."""

import os
import sys
import textwrap
import threading
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from runner.common.text import printable

WIDEST_PROSE = 100

_lock = threading.RLock()
_status = ""


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """`bestk | head` has seen enough, but the run must still be saved."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        self.quiet = True


def say(*lines: str, style: str = "", stderr: bool = False) -> None:
    """Each line as it is, unwrapped, so that paths and commands can be copied."""
    console = _console(stderr)
    text = "\n".join(map(printable, lines)).encode(console.encoding, "backslashreplace").decode(console.encoding)
    with _lock:
        set_status("")
        console.print(Text(text, style), soft_wrap=True)


def say_wrapped(text: str, lead: str = "", style: str = "", stderr: bool = False) -> None:
    """A paragraph that hangs from its lead."""
    lines = textwrap.wrap(
        printable(text),
        min(screen_width(stderr), WIDEST_PROSE),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
    say(*lines, style=style, stderr=stderr)


def set_status(text: str) -> None:
    """Rewrite the last line of stderr. A carriage return alone does it, which notebooks understand too."""
    global _status
    with _lock:
        if text != _status:  # in a notebook, each write is a message to the browser
            sys.stderr.write(f"\r{text}{' ' * (cell_len(_status) - cell_len(text))}\r")
            sys.stderr.flush()
            _status = text


def screen_width(stderr: bool = False) -> int:
    """A pipe gets 80 columns, whichever window it was started from."""
    console = _console(stderr)
    return max(console.width, 40) if console.is_terminal else 80


def text_table(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Aligned lines. `align` holds `<` or `>` for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return ["  ".join(map(padded, row, widths, align)).rstrip() for row in cells]


def _console(stderr: bool) -> Console:
    return _Console(stderr=stderr, force_jupyter=False)
