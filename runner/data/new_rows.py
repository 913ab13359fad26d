"""New rows, read with the types that training learnt. A stored model needs nothing else from the reader."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from learners.core.arrays import Floats
from learners.core.schema import Schema
from runner.data.cells import Cells
from runner.data.encode import Encoder
from runner.data.formats.files import read_file
from runner.data.formats.typed import frame_cells
from runner.data.options import Saving
from runner.data.spelling import Spelling


class NewRows:
    """Reads one table. `options` are keys under `data`, such as sheet; `option` is how the user writes one."""

    def __init__(
        self, schema: Schema, spelling: dict[str, Any] | None, options: dict[str, Any], option: str = "the argument {}="
    ) -> None:
        self._encoder = Encoder(schema, Spelling(Saving(**options), option, spelling or {}))
        self._notes: list[str] = []

    def columns(self, rows: Any) -> Iterator[list[Floats]]:
        """For each chunk of a file, or for a whole DataFrame, the values of each of the model's columns."""
        names = [column.name for column in self._encoder.schema.columns]
        chunks: Iterator[Cells]
        if isinstance(rows, str | os.PathLike):
            chunks = read_file(Path(rows).expanduser(), self._encoder.spelling.saving, names, whole=False)
        else:
            chunks = iter([frame_cells(rows, names)])
        for cells in chunks:
            self._notes = cells.notes
            yield self._encoder.encode(cells)

    @property
    def warnings(self) -> list[str]:
        """About all the rows read so far."""
        return [*self._notes, *self._encoder.warnings]
