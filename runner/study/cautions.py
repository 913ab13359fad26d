"""What the user should know about a curve before trusting it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from learners.core.arrays import Flags
from learners.core.sample import Sample
from learners.core.table import Table
from learners.tree.learner import Tree
from runner.study.tuning import Tuned, Tuning

FEW_GROUPS = 10
LISTED = 5


def cautions(tuning: Tuning, tuned: Tuned, sample: Sample) -> Iterator[str]:
    curve, noun = tuned.curve, tuning.learner.measure.noun
    if tuning.estimator.is_optimistic:
        yield (
            "The whole-sample bootstrap is optimistic: it scores each model on rows that it was trained on, so its "
            "curve is too low and favours complex models. It plays no part in the real error."
        )
    if len(unfitted := curve.k[~curve.fitted]):
        listed = ", ".join(f"{k:g}" for k in np.sort(unfitted)[:LISTED])
        more = f" and {len(unfitted) - LISTED} more" if len(unfitted) > LISTED else ""
        yield f"k = {listed}{more} ({noun}) could not be fitted in every split, and so could not be chosen."
    yield from _range_too_narrow(tuning, tuned, sample)
    if sample.table.groups is not None and sample.n_units < FEW_GROUPS:
        yield f"There are only {sample.n_units} groups, so the standard errors and the interval are themselves rough."


def unjudged_classes(table: Table, judged: Flags) -> Iterator[str]:
    classes = table.schema.classes or ()
    if missing := sorted(str(classes[code]) for code in np.setdiff1d(table.y, table.y[judged])):
        yield (
            f"No row of class {', '.join(missing)} is among those that judged the model, so the balanced error "
            "averages over the other classes only."
        )


def _range_too_narrow(tuning: Tuning, tuned: Tuned, sample: Sample) -> Iterator[str]:
    end, learner, measure = tuned.end_of_least_error, tuning.learner, tuning.learner.measure
    if end is None:
        return
    k = tuned.curve.k[0 if end == "simplest" else -1]
    if learner.family.values is None:
        has_more = tuning.wider_grid(tuned, sample) is not None
    elif end == "most_complex" and isinstance(learner, Tree):
        # The rows limit a tree, and its own range runs to that limit.
        unbounded = replace(learner, family=replace(learner.family, values=None))
        grid = replace(tuning, learner=unbounded).fit(sample).grid
        goes_further = k < grid.k[-1] if measure.simpler == "lower" else grid.k[-1] < k
        has_more = goes_further or unbounded.wider(grid, end, sample) is not None
    else:
        has_more = measure.least < k if (end == "simplest") == (measure.simpler == "lower") else k < measure.most
    if has_more:
        yield (
            f"The least error lies at the {end.replace('_', ' ')} end of the range, k = {k:g} ({measure.noun}), so a "
            "better k may lie beyond it. Widen the range with family.values."
        )
