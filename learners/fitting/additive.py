"""A quick additive model of the target, in which the effects of levels are told apart from the other columns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.cells import slices
from learners.levels.agreement import Agreement, ExampleLevels
from learners.levels.examples import Examples

# Effects are shrunk as far as they are doubtful, so a score that noise reaches once in 30 times will do.
LIKELY_SCORE = 1.8
ROUNDS = 3
MOST_FITTED_EXAMPLES = 5000
MOST_TERMS = 100
EXAMPLES_PER_TERM = 8  # more terms would take up the levels' effects by chance
FARTHEST_SCORE = 5  # so that an outlier does not rule the fit

Prepare = Callable[[Floats], Floats]


def terms_of(x: Floats, examples: Examples, others: Prepare, targets: Floats) -> Floats:
    """(examples, terms): a constant, and the powers of the other columns that go best with the target."""

    def powers(part: slice) -> Floats:
        values = np.clip(others(x[examples.rows[part]]), -FARTHEST_SCORE, FARTHEST_SCORE)
        curved = values[:, is_curved]
        return np.hstack([values, curved * curved, curved * curved * curved])

    head = slice(MOST_FITTED_EXAMPLES)
    first = others(x[examples.rows[head]])
    is_curved = ((first > first.min(axis=0)) & (first < first.max(axis=0))).any(axis=0)
    candidates = powers(head)
    candidates -= candidates.mean(axis=0)
    merits = np.square(candidates.T @ targets[head]).sum(axis=1) / (np.square(candidates).sum(axis=0) + 1e-9)
    best = np.argsort(-merits, kind="stable")[: min(MOST_TERMS, len(examples) // EXAMPLES_PER_TERM)]
    terms = np.ones((len(examples), 1 + len(best)))
    for part in slices(len(examples), candidates.shape[1] + x.shape[1]):
        terms[part, 1:] = powers(part)[:, best]
    return terms


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """The target as a least-squares fit of the terms, plus an effect for each column whose levels agree on the rest."""

    levels: dict[int, ExampleLevels]
    agreements: dict[int, Agreement]
    beyond_terms: Floats  # (examples, width): what the terms leave
    residuals: Floats  # the same, less the effects
    explained: float  # the variance of the fitted values

    @classmethod
    def of(cls, levels: dict[int, ExampleLevels], targets: Floats, terms: Floats) -> "AdditiveFit":
        """Each part is fitted in turn to what the others leave."""
        head = terms[:MOST_FITTED_EXAMPLES]
        inverse = np.linalg.inv(head.T @ head + 1e-3 * np.eye(head.shape[1]))
        residuals, by_terms = targets.copy(), np.zeros(targets.shape)
        effects: dict[int, Floats] = {}
        agreements: dict[int, Agreement] = {}
        for _ in range(ROUNDS):
            step = terms @ (inverse @ (head.T @ residuals[:MOST_FITTED_EXAMPLES]))
            by_terms += step
            residuals -= step
            for column, each in levels.items():
                if column in effects:
                    residuals += effects.pop(column)[each.of_example]
                agreements[column] = each.agreement(residuals)
                if agreements[column].score > LIKELY_SCORE:
                    effects[column] = each.effects(residuals, agreements[column])[0]
                    residuals -= effects[column][each.of_example]
            if not effects:
                break
        return cls(levels, agreements, targets - by_terms, residuals, (targets - residuals).var(axis=0).sum())

    @property
    def columns(self) -> list[int]:
        """Those that have effects."""
        return [column for column, agreement in self.agreements.items() if agreement.score > LIKELY_SCORE]

    def effects(self, is_used: Flags) -> dict[int, Floats]:
        """Learnt afresh from some examples, so that the others' targets do not come in through a second column."""
        residuals, folds = self.beyond_terms.copy(), is_used.astype(np.intp)  # the first fold is left out
        effects: dict[int, Floats] = {}
        for _ in range(min(ROUNDS, len(self.columns))):
            for column in self.columns:
                levels = self.levels[column]
                if column in effects:
                    residuals += effects[column][levels.of_example]
                effects[column] = levels.effects(residuals, self.agreements[column], folds, n_folds=1)[0]
                residuals -= effects[column][levels.of_example]
        return effects
