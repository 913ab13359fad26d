"""What `committee` and `auto` have in common as learners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from learners.core.contract import Learner
from learners.core.errors import BestkError


@dataclass(frozen=True, kw_only=True)
class Combination(Learner):
    is_quick: ClassVar[bool] = False
    reads_words: ClassVar[bool] = True  # each member is adapted by itself
    fits_quantiles: ClassVar[bool] = True

    @property
    def is_random(self) -> bool:
        return True

    def _take_tasks_of(self, learners: Sequence[Learner], key: str) -> None:
        """It serves any task that one of them does."""
        if not learners:
            raise BestkError(f"learner.{key} is empty. List some learners: 'learner.{key}=[tree,knn]'.")
        object.__setattr__(self, "tasks", tuple(dict.fromkeys(task for each in learners for task in each.tasks)))
