"""Making a user's estimator draw the same numbers in every run."""

import pickle
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

# There is one of each global generator for the whole process, so two fits at once would disturb each other.
_global_generators = threading.Lock()


def fill_seeds(estimator: Any, seed: int) -> None:
    """Set every seed that is None, at any depth. A splitter has no parameters, so its attribute is set."""
    for name, value in estimator.get_params().items():
        if value is None and name.endswith(("random_state", "seed")):
            estimator.set_params(**{name: seed})
        elif hasattr(value, "get_n_splits") and getattr(value, "random_state", seed) is None:
            value.random_state = seed


def draws_in_c(part: Any) -> bool:
    """liblinear and libsvm take a seed, but give it to a global generator of their own."""
    return (
        type(part).__name__ in ("LinearSVC", "LinearSVR")
        or getattr(part, "probability", None) is True
        or getattr(part, "solver", None) == "liblinear"
    )


@dataclass
class GlobalDraws:
    """What has no seed to fill, such as a function deep in a pipeline, draws from NumPy's or Python's global generator.

    Fits take turns with those seeded, unless the first shows that they do not draw from them.
    """

    is_certain: bool
    is_possible: bool = True

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        with _global_generators:
            if self.is_possible:
                with self._watched(seed):
                    yield
                return
        yield

    @contextmanager
    def _watched(self, seed: int) -> Iterator[None]:
        numpy_state, python_state = _states()
        np.random.seed(seed)  # noqa: NPY002
        random.seed(seed)
        seeded = pickle.dumps(_states())
        try:
            yield
            self.is_possible = self.is_certain = self.is_certain or pickle.dumps(_states()) != seeded
        finally:
            np.random.set_state(numpy_state)  # noqa: NPY002
            random.setstate(python_state)


def _states() -> tuple[Any, Any]:
    return np.random.get_state(), random.getstate()  # noqa: NPY002
