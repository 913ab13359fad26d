"""Why a run of the first release, which wrote format 1, may come out otherwise today."""

import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path

from learners.levels.columns import TRUSTED_LEVELS
from runner.data.fields import DataSummary
from runner.experiment import Experiment
from runner.results.record import Record
from runner.study.design.assessments import AutomaticAssessment, Nested

FIRST_RELEASE = "bestk 0.1.0"
LISTED_COLUMNS = 5
MANY_CLASSES = 50
# The keys of the errors themselves, as against their standard errors and intervals.
ERRORS = re.compile(r"curve|(curve|chosen).*\.(k|apparent|estimated)")
CHANGED_LEARNERS = {
    "adaboost": "AdaBoost's row weights are no longer rounded.",
    "committee": "A committee now tunes its members as a run tunes its learner.",
    "gradient_boosting": "Boosting now comes from LightGBM.",
    "polynomial": "A polynomial is now bounded outside the range of its training rows.",
}


def changes_in_numbers(differing: Collection[str], stored: Record, experiment: Experiment) -> tuple[list[str], bool]:
    """The changes that are behind the numbers with these keys, and whether they account for them all."""
    changes, left = [], set(differing)
    if any(map(ERRORS.fullmatch, differing)) and (of_models := list(_changes_in_models(stored, experiment))):
        changes, left = of_models, left & {"baseline"}  # other fits may move every other number
    for change, pattern in _changes_in_errors(differing, stored, experiment):
        if moved := {key for key in left if re.fullmatch(pattern, key)}:
            changes.append(change)
            left -= moved
    return changes, not left


def changes_in_reading(stored: Record, now: DataSummary) -> str | None:
    """Why the table has another hash, unless all that is known says that the data itself has changed."""
    then = stored["data"]
    was, are = _roles(then), _roles(now)
    changes = [f"'{name}' was {was[name]} and is {are[name]}" for name in was if are.get(name, was[name]) != was[name]]
    is_untouched = not now["source"] or _modified(now["source"]) < datetime.fromisoformat(stored["run"]["started"])
    is_same_shape = was.keys() == are.keys() and _all_rows(then) == _all_rows(now)
    if not (is_untouched or is_same_shape):
        return None
    for key, noun in (("rows", "rows were used"), ("missing_cells", "cells were missing")):
        if not changes and dict(then)[key] != dict(now)[key]:
            changes.append(f"{dict(then)[key]} {noun}, and now {dict(now)[key]}")
    details = f": {'; '.join(changes[:LISTED_COLUMNS])}" if changes else ""
    cause = f"some columns are read and screened otherwise than by {FIRST_RELEASE}, which made the run{details}"
    if is_untouched or was != are:
        return f"The table comes out with another hash, because {cause}."
    return f"The table comes out with another hash. Either cells of the file have been edited, or {cause}."


def _changes_in_models(stored: Record, experiment: Experiment) -> Iterator[str]:
    columns = experiment.dataset.table.schema.columns
    many = {column.name: count for column in columns if (count := len(column.levels or ())) > TRUSTED_LEVELS}
    learners = re.findall(r"'_option_': '(\w+)'", repr(experiment.job.config["learner"]))
    if many and learners != ["majority"]:
        listed = ", ".join(f"'{name}' has {count}" for name, count in list(many.items())[:LISTED_COLUMNS])
        yield f"A nominal column of many levels is now believed only as far as its rows support it ({listed})."
    yield from (change for learner, change in CHANGED_LEARNERS.items() if learner in learners)
    is_weighted_twice = "'balanced" in repr(experiment.job.config["learner"]) and stored["loss"] == "balanced"
    if is_weighted_twice:
        yield "Under loss=balanced, an estimator that balances its own classes is no longer corrected twice."
    if "svm" in learners and len(stored["data"]["classes"] or ()) > MANY_CLASSES:
        yield f"Above {MANY_CLASSES} classes, svm finds its probabilities another way."


def _changes_in_errors(differing: Collection[str], stored: Record, experiment: Experiment) -> Iterator[tuple[str, str]]:
    """Each with a pattern of the keys that it moves."""
    if stored["data"]["time"]:
        yield "With data.time, the baseline is now learnt from earlier rows alone, as the model is.", "baseline"
        yield "With data.time, the real error is now a forecast for the next window.", r"real_error\..*"
    is_automatic = isinstance(experiment.job.design.assessment, AutomaticAssessment)
    if is_automatic and {"real_error.estimate", "real_error.method"} & set(differing):
        used = experiment.plan.assessment
        pick = f"nested on {used.folds} folds" if isinstance(used, Nested) else used.option
        yield (
            "assessment=auto goes by the number of fits, no longer by their guessed time, which changes what it picks "
            f"for slow learners. Here it now picks {pick}.",
            r"real_error\..*",
        )
    if stored["loss"] == "balanced":
        yield (
            "Under loss=balanced, standard errors and intervals are now those of a weighted mean.",
            r"curve\[\d+\]\.se|real_error\.(low|high)",
        )
    yield (
        "Intervals are now narrower after repeated cross-validation, and allow for skewed losses and overfitting.",
        r"real_error\.(low|high)",
    )


def _roles(summary: DataSummary) -> dict[str, str]:
    roles = {"numeric": summary["numeric"], "nominal": summary["nominal"], "left out": list(summary["ignored"])}
    roles["free text"] = summary["text"]
    return {name: role for role, names in roles.items() for name in names}


def _all_rows(summary: DataSummary) -> int:
    return summary["rows"] + summary["unlabelled_rows"]


def _modified(path: str) -> datetime:
    return datetime.fromtimestamp(Path(path).stat().st_mtime, UTC)
