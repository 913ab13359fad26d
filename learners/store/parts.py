"""What a predictor's fields may hold besides arrays, JSON values and predictors, and how arrays are checked."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np


class Part:
    """A frozen dataclass that is stored like a predictor but predicts nothing."""

    kind: ClassVar[str]


@dataclass(frozen=True, eq=False)
class LibraryObject:
    """A fitted scikit-learn estimator, which is stored with skops."""

    estimator: Any
    fitted_by: str | None = None  # scikit-learn's version, where the estimator was loaded from disk


def check_array(name: str, array: Any, shape: tuple[int | None, ...], dtype: type = np.float64) -> None:
    """Raise ValueError unless the array is finite and of this shape and type. None matches any length."""
    if not (
        isinstance(array, np.ndarray)
        and array.dtype == dtype
        and array.ndim == len(shape)
        and all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True))
        and np.isfinite(array).all()
    ):
        raise ValueError(f"'{name}' has the wrong shape, type or values")


def check_indices(name: str, array: Any, shape: tuple[int | None, ...], length: int) -> None:
    """Raise ValueError unless the array holds int32 positions in something of this length."""
    check_array(name, array, shape, np.int32)
    if ((array < 0) | (array >= length)).any():
        raise ValueError(f"'{name}' points outside the model")
