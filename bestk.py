"""Sweep a model's complexity, estimate its real error, and pick the best compromise.

>>> result = bestk.run("estimator=bootstrap", data=frame, target="y")
>>> result.model.predict(frame)
"""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING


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

if TYPE_CHECKING:
    from runner.estimators.classifier import Classifier
    from runner.estimators.regressor import Regressor
else:

    def __getattr__(name: str) -> type:
        """These two import scikit-learn, which is slow, so they wait until they are asked for."""
        if name not in ("Classifier", "Regressor"):
            raise AttributeError(f"module 'bestk' has no attribute '{name}'")
        return getattr(importlib.import_module(f"runner.estimators.{name.lower()}"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "BestkError",
    "Classifier",
    "Encoding",
    "Grid",
    "Learner",
    "Measure",
    "Predictor",
    "Regressor",
    "ScikitLearn",
    "SeparateModels",
    "load",
    "run",
    "sweep",
]
