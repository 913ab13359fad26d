"""The selection of predictors for combination: at each step, the one with which the combination errs least."""

from collections.abc import Callable

import numpy as np

from learners.committee import Ballot
from learners.core.arrays import Floats
from runner.study.search.curve import first_least


def greedy_order(opinions: Floats, ballot: Ballot, errors: Callable[[Floats], Floats], steps: int | None) -> list[int]:
    """From out-of-sample `opinions` (members, rows, n_outputs). Of equal members, the first listed joins.

    `errors` takes (rows, choices, n_outputs). With a number of `steps` a member may join again, and so weigh more;
    without, each joins once.
    """
    order: list[int] = []
    waiting, total = list(range(len(opinions))), np.zeros(opinions.shape[1:])
    while waiting and len(order) != steps:
        if ballot.combine == "mean":
            combined = (total + opinions[waiting]) / (len(order) + 1)
        else:
            combined = np.array([ballot.count(opinions[[*order, member]]) for member in waiting])
        order.append(waiting[int(first_least(errors(combined.swapaxes(0, 1)), 0))])
        total += opinions[order[-1]]
        if steps is None:
            waiting.remove(order[-1])
    return order
