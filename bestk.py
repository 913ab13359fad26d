"""Sweep a model's complexity, estimate its real error, and pick the best compromise.

>>> result = bestk.run("estimator=bootstrap", data=frame, target="y")
>>> result.model.predict(frame)
"""

from learners.core.errors import BestkError
from runner.api import load, run

__all__ = ["BestkError", "load", "run"]
