"""The runner's way to a learner: the job is brought to a form that the learner knows, and its answers back."""

import numpy as np

from learners.adapters.amounts import fit_and_shift, fit_to_logs, in_logs
from learners.adapters.each_label import by_label, fit_each_label
from learners.core.arrays import Floats
from learners.core.contract import End, Grid, Learner, ModelPath
from learners.core.loss import DistanceLoss, LabelsLoss, Loss
from learners.core.sample import Sample
from learners.core.wrapped import WrappedPath
from learners.text.as_columns import PathOnWordColumns, WordColumns, with_room_for_words


def fit_adapted(learner: Learner, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    def fit(sample: Sample, loss: Loss, grid: Grid | None) -> ModelPath:
        return fit_adapted(learner, sample, loss, grid, rng)

    if isinstance(loss, LabelsLoss):
        return fit_each_label(fit, sample, loss, grid, learner.measure)
    if loss.name == "squared_log":
        return fit_to_logs(fit, sample, grid)
    if isinstance(loss, DistanceLoss) and loss.name == "quantile" and not learner.fits_quantiles:
        return fit_and_shift(fit, sample, loss.level, grid, rng)
    if _needs_word_columns(learner, sample):
        columns = WordColumns.of(sample)
        path = learner.fit(columns.sample(sample), loss, grid, rng)
        return PathOnWordColumns(path.grid, columns, path)
    return learner.fit(sample, loss, grid, rng)


def is_adapted(learner: Learner, sample: Sample, loss: Loss) -> bool:
    """If so, the learner's own shortcuts do not apply."""
    needs_shift = loss.name == "quantile" and not learner.fits_quantiles
    needs_words = _needs_word_columns(learner, sample)
    return isinstance(loss, LabelsLoss) or loss.name == "squared_log" or needs_shift or needs_words


def capacity(learner: Learner, path: ModelPath, sample: Sample) -> Floats | None:
    """Of several labels, the mean, since the error is one too."""
    if not isinstance(path, WrappedPath):
        return learner.capacity(path, sample)
    found = [capacity(learner, *inner) for inner in path.unwrapped(sample)]
    known = [each for each in found if each is not None]
    return np.mean(known, axis=0) if len(known) == len(found) else None


def goes_beyond(learner: Learner, k: float, end: End, sample: Sample, loss: Loss) -> bool:
    if isinstance(loss, LabelsLoss):
        return any(goes_beyond(learner, k, end, own, loss.each) for own in by_label(sample))
    if loss.name == "squared_log":
        return goes_beyond(learner, k, end, in_logs(sample), DistanceLoss("squared"))
    if _needs_word_columns(learner, sample):
        sample = WordColumns.of(sample).sample(sample)
    return learner.goes_beyond(k, end, sample, loss)


def wider(learner: Learner, path: ModelPath, end: End, sample: Sample) -> Grid | None:
    """`Learner.wider`, for the columns that the learner was given. Of several labels, those of the first."""
    inner = path
    while isinstance(inner, WrappedPath):
        inner, sample = inner.unwrapped(sample)[0]
    return learner.wider(path.grid, end, sample)


def seconds(learner: Learner, sample: Sample) -> float:
    """`Learner.seconds`, with the most words that the learner may be given as columns."""
    return learner.seconds(with_room_for_words(sample) if _needs_word_columns(learner, sample) else sample)


def _needs_word_columns(learner: Learner, sample: Sample) -> bool:
    return sample.table.words is not None and not learner.reads_words
