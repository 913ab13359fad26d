"""Sweep a model's complexity, estimate its real error, and pick the best compromise.

>>> result = bestk.run("estimator=bootstrap", data=frame, target="y")
>>> result.model.predict(frame)
"""

import importlib.util
from pathlib import Path


def _refuse_namesakes() -> None:
    """Python finds a user's own runner.py or learners/ ahead of bestk's packages of those names."""
    for name in ("learners", "runner"):
        spec = importlib.util.find_spec(name)
        found = spec and next(iter(spec.submodule_search_locations or [str(spec.origin)]))
        if found and Path(found).resolve() != Path(__file__).resolve().with_name(name):
            raise ImportError(f"Rename {found}: it hides the package '{name}', which is part of bestk.")


_refuse_namesakes()

# ruff: noqa: E402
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
