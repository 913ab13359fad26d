"""What a model keeps of its run, in order to be tested on other rows."""

from typing import NamedTuple

from learners.core.table import Table
from runner.results.record import Record
from runner.study.metrics.positive import positive_class
from runner.testing.fields import Histogram, Reference
from runner.testing.hashes import TrainingHashes
from runner.testing.histograms import counted_rows, histograms_of, rows_per_unit


class TrainingRows(NamedTuple):
    """What a test needs to know of them. It owes nothing to the study."""

    hashes: TrainingHashes
    histograms: list[Histogram]
    rows_per_unit: float

    @classmethod
    def of(cls, table: Table) -> "TrainingRows":
        rows = counted_rows(table)
        histograms = histograms_of(table.schema, table.inputs(rows), table.y[rows])
        return cls(
            TrainingHashes.of(table), histograms, 1.0 if table.groups is None else rows_per_unit(table.groups[rows])
        )


def reference_of(record: Record, table: Table, training: TrainingRows) -> Reference:
    positive, copies_are_grouped = positive_class(table), table.groups is not None and record["data"]["group"] is None
    return from_record(record) | {
        "positive": None if positive is None else str(table.schema.target.labels[positive]),
        "histograms": training.histograms,
        "rows_per_unit": training.rows_per_unit,
        "repeated_share": 0.0 if copies_are_grouped else training.hashes.repeated_share,
        "copies_are_grouped": copies_are_grouped,
    }


def from_record(record: Record) -> Reference:
    """All there is to know of a run of format 1."""
    data = record["data"]
    classes = data["classes"] or {}
    return without_run(record["loss"]) | {
        "promised": record["real_error"],
        "positive": min(reversed(classes), key=classes.__getitem__) if len(classes) == 2 else None,
        "group": data["group"],
        "time": data["time"],
        "weight": data["weight"],
        "digest": data["digest"],
    }


def without_run(loss: str) -> Reference:
    """For a model of format 1 that is away from its run's folder."""
    return {
        "loss": loss,
        "promised": None,
        "positive": None,
        "group": None,
        "time": None,
        "weight": None,
        "digest": "",
        "histograms": None,
        "rows_per_unit": 1.0,
        "repeated_share": 0.0,
        "copies_are_grouped": False,
    }
