"""Rows drawn with replacement, and the ways to score such a fit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from learners.core.arrays import Floats
from learners.core.sample import Sample
from runner.study.resampling.estimator import Count, Estimator, Split, by_group

# `auto` resamples until about this many rows have been drawn.
RESAMPLED_ROWS, FEWEST_RESAMPLES, MOST_RESAMPLES = 50_000, 20, 100


@dataclass(frozen=True, kw_only=True)
class Bootstrap(Estimator):
    option: ClassVar[str] = "bootstrap"

    resamples: Count = "auto"
    variant: Literal["out_of_bag", "point632", "point632plus", "whole_sample"] = "out_of_bag"

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        for _ in range(self.n_splits(sample)):
            drawn = sample.bootstrap(rng).counts
            # A tiny sample can be drawn whole, which leaves nothing to score.
            while np.count_nonzero(drawn) == len(sample.rows):
                drawn = sample.bootstrap(rng).counts
            yield Split(drawn, sample.counts if self.variant == "whole_sample" else sample.counts * (drawn == 0))

    def n_splits(self, sample: Sample) -> int:
        if self.resamples != "auto":
            return self.resamples
        return min(max(RESAMPLED_ROWS // sample.size, FEWEST_RESAMPLES), MOST_RESAMPLES)

    def identity(self, sample: Sample, seed: int) -> object:
        return "bootstrap", seed  # the variants share their draws

    def describe(self, sample: Sample) -> str:
        scoring = {
            "out_of_bag": "out of bag",
            "point632": ".632",
            "point632plus": ".632+",
            "whole_sample": "scored on the whole sample (optimistic)",
        }
        return f"{self.n_splits(sample)} bootstrap resamples{by_group(sample)}, {scoring[self.variant]}"

    def within(self, part: Sample, inner_folds: int) -> Self:
        return replace(self, resamples=FEWEST_RESAMPLES) if self.resamples == "auto" else self

    def combine(self, apparent: Floats, scored: Floats, no_information: Floats | None) -> Floats:
        if no_information is not None:
            return point632plus(apparent, scored, no_information)
        return point632(apparent, scored) if self.variant == "point632" else scored

    @property
    def needs_no_information(self) -> bool:
        return self.variant == "point632plus"

    @property
    def is_optimistic(self) -> bool:
        return self.variant == "whole_sample"


def point632(apparent: Floats, out_of_bag: Floats) -> Floats:
    return 0.368 * apparent + 0.632 * out_of_bag


def point632plus(apparent: Floats, out_of_bag: Floats, no_information: Floats) -> Floats:
    """Efron and Tibshirani (1997): the more a model overfits, the less its apparent error counts."""
    excess, room = np.minimum(out_of_bag, no_information) - apparent, no_information - apparent
    overfitting = np.divide(excess, room, out=np.zeros_like(excess), where=excess > 0)
    estimate: Floats = point632(apparent, out_of_bag) + excess * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return estimate
