"""A stream of random numbers for each purpose, so that no draw depends on another or on the order of the work."""

from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np


class Purpose(IntEnum):
    SPLITS = auto()
    FULL_FIT = auto()
    FIT = auto()
    BLOCKS = auto()
    REDRAWS = auto()
    ASSESSMENT = auto()
    FINAL_SET = auto()
    ENSEMBLE = auto()
    EXPLANATION = auto()


@dataclass(frozen=True)
class Seeds:
    seed: int
    key: tuple[int, ...] = ()

    def branch(self, *key: int) -> "Seeds":
        return Seeds(self.seed, (*self.key, *map(int, key)))

    def rng(self, *key: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(*self.key, *map(int, key))))
