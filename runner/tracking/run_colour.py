"""A run's colour in the dashboard. MLflow's own often repeat, and those of later runs are not known yet."""

import colorsys
import functools
import itertools
import math
import random
from collections.abc import Iterable, Sequence

from runner.report.colours import LEARNER_COLOURS, learner_colour

CHANNEL_WEIGHTS = (0.47, 0.67, 0.58)  # the eye tells greens apart best, and reds worst
LEAST_DISTANCE = 20  # nearer colours look the same in a thin line
TRIES = 60


def run_colour(learner: str | None, taken: Sequence[str], seed: str) -> str:
    """The learner's own colour if it is free. Otherwise one that is no learner's, and far from all that are `taken`.

    That one is drawn at random, so that it does not come round again after the runs that `taken` covers.
    """
    if learner and _distance(learner_colour(learner), taken) >= LEAST_DISTANCE:
        return learner_colour(learner)
    draws = random.Random(seed)
    drawn = (_drawn(draws) for _ in itertools.count())
    free = (colour for colour in drawn if _distance(colour, LEARNER_COLOURS.values()) >= LEAST_DISTANCE)
    return max(itertools.islice(free, TRIES), key=lambda colour: _distance(colour, taken))


def _distance(colour: str, others: Iterable[str]) -> float:
    return min((math.dist(_weighted(colour), _weighted(other)) for other in others), default=math.inf)


def _drawn(draws: random.Random) -> str:
    """By brightness and tint, so that it is neither too pale for a white page nor too dark for a black one."""
    rgb = colorsys.yiq_to_rgb(draws.uniform(0.25, 0.65), draws.uniform(-0.4, 0.4), draws.uniform(-0.3, 0.3))
    return "#" + bytes(round(255 * part) for part in rgb).hex()


@functools.lru_cache(maxsize=256)
def _weighted(colour: str) -> tuple[float, ...]:
    return tuple(weight * part for weight, part in zip(CHANNEL_WEIGHTS, bytes.fromhex(colour[1:]), strict=True))
