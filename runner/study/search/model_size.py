"""How much memory a family of models holds."""

import contextlib
import io
import pickle

import numpy as np

from learners.core.contract import ModelPath
from learners.core.table import Table


class _Measurer(pickle.Pickler):
    """Pickle finds the arrays of any object. They are only measured, and the table is not the model's own."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, protocol=5)
        self.array_bytes = 0

    def persistent_id(self, obj: object) -> bool | None:
        if isinstance(obj, np.ndarray):
            self.array_bytes += obj.nbytes
            return True
        return isinstance(obj, Table) or None


def bytes_of(path: ModelPath) -> float:
    measurer = _Measurer(stream := io.BytesIO())
    # A user's own estimator need not pickle.
    with contextlib.suppress(pickle.PicklingError, TypeError, AttributeError):
        measurer.dump(path)
        return stream.tell() + measurer.array_bytes
    return np.inf
