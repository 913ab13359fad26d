"""What the user should know about a curve before trusting it."""

from collections.abc import Iterator

import numpy as np

from learners.adapters.fit import goes_beyond
from learners.core.sample import Sample
from runner.study.search.curve import end_of_least
from runner.study.search.trial import Trial
from runner.study.search.tuner import Tuned

FEW_GROUPS = 10
LISTED = 5


def cautions(tuned: Tuned, judges: Sample) -> Iterator[str]:
    splits, curve = tuned.splits, tuned.winner.curve
    if splits.estimator.is_optimistic:
        yield (
            "The whole-sample bootstrap is optimistic: it scores each model on rows that it was trained on, so its "
            "curve is too low and favours complex models. It plays no part in the real error."
        )
    if len(unfitted := curve.k[~curve.fitted]):
        listed = ", ".join(f"{k:g}" for k in np.sort(unfitted)[:LISTED])
        more = f" and {len(unfitted) - LISTED} more" if len(unfitted) > LISTED else ""
        noun = tuned.winner.candidate.learner.measure.noun
        yield f"k = {listed}{more} ({noun}) could not be fitted in every split, and so could not be chosen."
    searched = tuned.winner.entrant.evaluation.searched
    yield from (
        f"{each.candidate.name} sat out. {each.refusal}"
        for each in (searched.tried if searched else ())
        if each.refusal
    )
    yield from _range_too_narrow(tuned.winner, splits.sample)
    if splits.sample.table.groups is not None and splits.sample.n_units < FEW_GROUPS:
        yield (
            f"There are only {splits.sample.n_units} groups, so the standard errors and the interval are themselves "
            "rough."
        )
    if splits.metric.name == "balanced":
        yield from _unjudged_classes(judges)


def _unjudged_classes(judges: Sample) -> Iterator[str]:
    table = judges.table
    if missing := sorted(str(table.schema.target.answer(code)) for code in np.setdiff1d(table.y, table.y[judges.rows])):
        yield (
            f"No row of class {', '.join(missing)} is among those that judged the model, so the balanced error "
            "averages over the other classes only."
        )


def _range_too_narrow(trial: Trial, sample: Sample) -> Iterator[str]:
    end, learner = end_of_least(trial.curve.estimated, trial.curve.scale), trial.candidate.learner
    if end is None:
        return
    k = trial.curve.k[0 if end == "simplest" else -1]
    if trial.entrant.wider_grid(end) or (
        learner.range_key and goes_beyond(learner, k, end, sample, trial.entrant.fitted.loss)
    ):
        yield (
            f"The least error lies at the {end.replace('_', ' ')} end of the range, k = {k:g} "
            f"({learner.measure.noun}), so a better k may lie beyond it. "
            f"Widen the range with {learner.range_key or 'family.values'}."
        )
