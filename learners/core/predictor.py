"""One fitted model, as plain data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from learners.core.arrays import Floats
from learners.core.loss import Loss
from learners.core.schema import Schema
from learners.core.target import Label
from learners.core.words import Inputs


@dataclass(frozen=True)
class OutlineNode:
    """A line of a tree as people read it. Parents come before their children, depth first."""

    depth: int
    condition: str  # how a row gets here from the parent; empty at the root
    prediction: Label
    rows: float
    purity: float | None  # the share of those rows in the predicted class; None for regression
    is_leaf: bool


@dataclass(frozen=True)
class Coefficient:
    """A term of a linear model, in its column's own units."""

    column: str | None  # None for the intercept
    level: str | None  # a category or a word; None for a number
    label: Label | None  # the class whose log odds it adds to; None for regression
    value: float


class Predictor(ABC):
    """A frozen dataclass whose fields are arrays, JSON values and other predictors, so that it is stored as it is.

    `kind` and the field names are part of the stored format.
    """

    kind: ClassVar[str]

    @abstractmethod
    def predict(self, x: Floats) -> Floats:
        """(rows, n_outputs): class probabilities that sum to 1, or the value."""

    def predict_inputs(self, inputs: Inputs) -> Floats:
        """What the runner calls. Only a model that reads free text needs more than `predict`."""
        return self.predict(inputs.x)

    @abstractmethod
    def check(self, schema: Schema) -> None:
        """Raise ValueError unless the fields are sound. Kernels check no bounds, so loading calls this first."""

    def for_storage(self) -> "Predictor":
        """This model with whatever is worth computing only if it is kept."""
        return self

    def for_decisions(self) -> "Predictor":
        """A model that decides as this one does, with less work if there is one."""
        return self

    @property
    def is_one_tree(self) -> bool:
        return False

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode] | None:
        """The model as a tree of rules, if it is one."""
        return None

    def importances(self, schema: Schema) -> Floats | None:
        """The share of the model's work that each of `schema.names` does, if the model can tell."""
        return None

    def linear_terms(self, schema: Schema) -> list[Coefficient] | None:
        """The model as a sum of terms, if it is one: the intercepts, then the terms that matter most."""
        return None
