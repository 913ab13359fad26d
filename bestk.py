"""Sweep a model's complexity, estimate its real error, and pick the best compromise.

>>> result = bestk.run("estimator=bootstrap", data=frame, target="y")
>>> result.model.predict(frame)
"""

from learners.core.contract import Grid, Learner, Measure, SeparateModels
from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.fitting.encoding import Encoding
from learners.scikit.own import ScikitLearn
from runner.api import load, run, sweep

__all__ = [
    "BestkError",
    "Encoding",
    "Grid",
    "Learner",
    "Measure",
    "Predictor",
    "ScikitLearn",
    "SeparateModels",
    "load",
    "run",
    "sweep",
]
