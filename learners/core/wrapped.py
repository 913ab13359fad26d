"""Models around other models. They hand on all the inputs, free text included."""

from abc import abstractmethod
from collections.abc import Sequence

from learners.core.arrays import Floats
from learners.core.contract import ModelPath
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.words import Inputs


class WrappedModel(Predictor):
    @abstractmethod
    def predict_inputs(self, inputs: Inputs) -> Floats: ...

    def predict(self, x: Floats) -> Floats:
        return self.predict_inputs(Inputs(x))


class WrappedPath(ModelPath):
    @abstractmethod
    def predict_inputs(self, inputs: Inputs) -> Floats: ...

    @abstractmethod
    def unwrapped(self, sample: Sample) -> Sequence[tuple[ModelPath, Sample]]:
        """The paths inside, with as many members as this one, each with `sample` as its learner was given it."""

    def predict(self, x: Floats) -> Floats:
        return self.predict_inputs(Inputs(x))
