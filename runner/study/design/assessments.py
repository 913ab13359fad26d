"""The `assessment` options: how the delivered model's error is told apart from the luck of choosing it."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Ge

from runner.study.resampling.estimator import Fraction


@dataclass(frozen=True, kw_only=True)
class Assessment:
    option: ClassVar[str]


@dataclass(frozen=True, kw_only=True)
class AutomaticAssessment(Assessment):
    """Nested cross-validation where the table is small, on fewer folds if fits are slow; otherwise bias correction."""

    option: ClassVar[str] = "auto"


@dataclass(frozen=True, kw_only=True)
class BiasCorrection(Assessment):
    option: ClassVar[str] = "bbc"


@dataclass(frozen=True, kw_only=True)
class Nested(Assessment):
    option: ClassVar[str] = "nested"

    # Nesting gains more from many outer folds than from many inner ones.
    folds: Annotated[int, Ge(2)] = 20
    inner_folds: Annotated[int, Ge(2)] = 5


@dataclass(frozen=True, kw_only=True)
class FinalSet(Assessment):
    option: ClassVar[str] = "final_set"

    fraction: Fraction = 0.25


@dataclass(frozen=True, kw_only=True)
class NoAssessment(Assessment):
    option: ClassVar[str] = "none"
