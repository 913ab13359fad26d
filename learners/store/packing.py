"""A predictor as a JSON tree, whose arrays and library objects are kept apart.

All arrays of one type are joined end to end, so that 200 trees are written and read as quickly as one large one.
"""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.store.kinds import built_in_class, is_built_in, own_class
from learners.store.parts import LibraryObject, Part


class Packer:
    def __init__(self) -> None:
        self.estimators: list[Any] = []
        self.own_classes: set[str] = set()
        self._pieces: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._lengths: dict[str, int] = defaultdict(int)

    @property
    def arrays(self) -> dict[str, Any]:
        return {dtype: np.concatenate(pieces) for dtype, pieces in self._pieces.items()}

    def pack(self, value: Any) -> Any:
        match value:
            case np.ndarray() if value.dtype.kind in "biuf":
                return self._pack_array(value)
            case np.generic():
                return self.pack(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case tuple() | list():
                return [self.pack(item) for item in value]
            case dict():
                return {"items": self.pack(list(value.items()))}
            case LibraryObject():
                self.estimators.append(value.estimator)
                return {"estimator": len(self.estimators) - 1}
            case Predictor() if dataclasses.is_dataclass(value):
                return self._pack_fields(value.for_storage())
            case Part() if dataclasses.is_dataclass(value):
                return self._pack_fields(value)
        raise BestkError(
            f"A model cannot be stored with a value of type {type(value).__name__}. A predictor must be a dataclass "
            "whose fields are numeric arrays, numbers, text, tuples, dicts or other predictors."
        )

    def _pack_array(self, array: NDArray[Any]) -> Any:
        dtype = array.dtype.name
        start = self._lengths[dtype]
        self._pieces[dtype].append(array.ravel())
        self._lengths[dtype] += array.size
        return {"array": dtype, "start": start, "shape": array.shape}

    def _pack_fields(self, value: Any) -> Any:
        cls = type(value)
        fields = {field.name: self.pack(getattr(value, field.name)) for field in dataclasses.fields(cls) if field.init}
        if is_built_in(cls):
            return {"kind": cls.kind, "fields": fields}
        name = f"{cls.__module__}.{cls.__qualname__}"
        self.own_classes.add(name)
        return {"class": name, "fields": fields}


@dataclasses.dataclass(frozen=True)
class Unpacker:
    arrays: Mapping[str, NDArray[Any]]
    estimators: Sequence[LibraryObject]
    received: Path

    def unpack(self, node: Any) -> Any:
        match node:
            case list():
                return tuple(self.unpack(item) for item in node)
            case {"array": dtype, "start": start, "shape": shape}:
                return self.arrays[dtype][start : start + math.prod(shape)].reshape(shape)
            case {"kind": kind, "fields": fields}:
                return self._build(built_in_class(kind), fields)
            case {"class": name, "fields": fields}:
                return self._build(own_class(name, self.received), fields)
            case {"estimator": position}:
                return self.estimators[position]
            case {"items": items}:
                return dict(self.unpack(items))
            case {"float": text}:
                return float(text)
            case dict():
                raise ValueError("an entry is of no known form")
        return node

    def _build(self, cls: type, fields: Mapping[str, Any]) -> Any:
        return cls(**{name: self.unpack(value) for name, value in fields.items()})
