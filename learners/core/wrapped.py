"""Models around other models. They hand on all the inputs, free text included."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from learners.core.arrays import Floats
from learners.core.contract import ModelPath
from learners.core.loss import Loss
from learners.core.predictor import Coefficient, OutlineNode, Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.words import Inputs


class WrappedModel(Predictor):
    @abstractmethod
    def predict_inputs(self, inputs: Inputs) -> Floats: ...

    def predict(self, x: Floats) -> Floats:
        return self.predict_inputs(Inputs(x))


@dataclass(frozen=True, eq=False)
class AroundOne(WrappedModel):
    """Whatever it does not change, it leaves to the model inside."""

    inner: Predictor

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.inner.predict_inputs(inputs)

    def check(self, schema: Schema) -> None:
        self.inner.check(schema)

    def for_storage(self) -> Predictor:
        return replace(self, inner=self.inner.for_storage())

    @property
    def is_one_tree(self) -> bool:
        return self.inner.is_one_tree

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode] | None:
        return self.inner.outline(schema, loss)

    def importances(self, schema: Schema) -> Floats | None:
        return self.inner.importances(schema)

    def linear_terms(self, schema: Schema) -> list[Coefficient] | None:
        return self.inner.linear_terms(schema)


def innermost(predictor: Predictor) -> Predictor:
    return innermost(predictor.inner) if isinstance(predictor, AroundOne) else predictor


class WrappedPath(ModelPath):
    @abstractmethod
    def predict_inputs(self, inputs: Inputs) -> Floats: ...

    @abstractmethod
    def unwrapped(self, sample: Sample) -> Sequence[tuple[ModelPath, Sample]]:
        """The paths inside, with as many members as this one, each with `sample` as its learner was given it."""

    def predict(self, x: Floats) -> Floats:
        return self.predict_inputs(Inputs(x))
