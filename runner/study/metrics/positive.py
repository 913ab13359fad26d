"""Which classes a score is about."""

from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Classes
from learners.fitting.targets import class_counts


def positive_class(table: Table) -> int | None:
    """The user's, or else the rarer of two; of two equal ones, the later in the order of their labels."""
    target = table.schema.target
    if not isinstance(target, Classes):
        return None
    if target.positive is not None:
        return target.labels.index(target.positive)
    if target.n_outputs != 2:
        return None
    sizes = class_counts(Sample.whole(table))
    return max(range(2), key=lambda code: (-sizes[code], target.labels[code]))


def sought_classes(table: Table) -> tuple[int, ...]:
    positive = positive_class(table)
    return tuple(range(table.schema.n_outputs)) if positive is None else (positive,)
