"""What a search chooses among."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from learners.core.contract import Learner
from learners.core.errors import BestkError


@dataclass(frozen=True, eq=False)
class Candidate:
    """A learner with its settings. A plain run is a search over one."""

    learner: Learner
    name: str = "model"  # the learner's option
    settings: Mapping[str, Any] = field(default_factory=dict)  # those that were given, as JSON values


@dataclass(frozen=True, kw_only=True)
class Search:
    """`learner=search`."""

    candidates: tuple[Candidate, ...]

    def __post_init__(self) -> None:
        if not self.candidates:
            raise BestkError("learner.candidates is empty. List some learners: 'learner.candidates=[tree,knn]'.")
