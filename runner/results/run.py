"""A finished run, before it is written or shown."""

from dataclasses import dataclass

from runner.results.model import Model
from runner.results.record import Record
from runner.results.row_outputs import RowOutputs


@dataclass(frozen=True, eq=False)
class Run:
    record: Record
    model: Model
    row_outputs: RowOutputs
