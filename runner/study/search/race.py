"""Dropping hopeless candidates after the first splits. The rule reads only errors, never a clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats
from runner.study.search.curve import end_of_least, first_least
from runner.study.search.tally import Scores
from runner.study.search.trial import Entrant
from runner.study.student import student_quantile

FEWEST_SPLITS = 3
# On fewer blocks than this, a run of luck can look like certainty.
FEWEST_BLOCKS = 30
# At most the chance, at each look, that a candidate as good as the leader is dropped.
RISK = 0.01


@dataclass(frozen=True, eq=False)
class Dropped:
    entrant: Entrant
    position: int  # of its least error so far
    behind: Entrant
    gap: float  # in error, on the splits that both had met


def looks(n_splits: int) -> Iterator[int]:
    """The numbers of splits after which the race is judged: a tenth of them, then twice as many, and so on."""
    stop = max(FEWEST_SPLITS, n_splits // 10)
    while stop < n_splits:
        yield stop
        stop *= 2


def hopeless(entrants: Sequence[Entrant], scale: float) -> list[Dropped]:
    """Those whose best k is behind the leader's beyond doubt, row for row. All have met the same splits."""
    scores = {entrant: entrant.evaluation.scores() for entrant in entrants if entrant.evaluation.has_scores}
    best = {
        each: int(first_least(found.error, scale)) for each, found in scores.items() if np.isfinite(found.error).any()
    }
    if not best:
        return []
    leader = list(best)[int(first_least(np.array([scores[each].error[at] for each, at in best.items()]), scale))]
    n_blocks = int(np.count_nonzero(scores[leader].weights))
    if n_blocks < FEWEST_BLOCKS:
        return []
    # The leader is the luckiest of all the members that ran, so the risk is shared among them.
    quantile = student_quantile(n_blocks - 1, 1 - RISK / sum(len(each.evaluation.grid) for each in best))
    leading, dropped = _deviations(scores[leader], best[leader]), []
    for entrant, position in best.items():
        gap = float(scores[entrant].error[position] - scores[leader].error[best[leader]])
        se = np.linalg.norm(_deviations(scores[entrant], position) - leading) * np.sqrt(n_blocks / (n_blocks - 1))
        may_improve = entrant.wider_grid(end_of_least(scores[entrant].error, scale)) is not None
        if gap > quantile * se and not may_improve:
            dropped.append(Dropped(entrant, position, leader, gap))
    return dropped


def _deviations(scores: Scores, position: int) -> Floats:
    """(blocks,): what each block adds to the error, beyond what its weight would give it."""
    sums, total = scores.sums[:, position], scores.weights.sum()
    deviations: Floats = (sums - scores.weights * sums.sum() / total) / total
    return deviations
