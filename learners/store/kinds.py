"""The names under which predictors are stored. A built-in one goes by its `kind`, so that its code can move."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import learners
from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.store.own_code import locate
from learners.store.parts import Part
from learners.store.trust import require_trusted


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("learners.")


@cache
def built_in_class(kind: str) -> type:
    """Imports the learners' modules, the likeliest first, until one of them has defined this kind."""
    for module in _modules(kind):
        importlib.import_module(module)
        for cls in (*_descendants(Predictor), *_descendants(Part)):
            if is_built_in(cls) and vars(cls).get("kind") == kind:
                return cls
    raise BestkError(f"This model is of the kind {kind!r}, which this release does not know. Upgrade bestk.")


def own_class(name: str, received: Path) -> type:
    require_trusted([name], received)
    cls = locate(name)
    if not (isinstance(cls, type) and issubclass(cls, Predictor | Part)):
        raise BestkError(f"This model needs the predictor class {name!r}, and what has that name here is none.")
    return cls


def _modules(kind: str) -> Iterator[str]:
    yield __name__  # the kind may be defined already
    names = [module.name for module in pkgutil.walk_packages(learners.__path__, "learners.")]
    yield from sorted(names, key=lambda name: not name.endswith((f".{kind}", f".{kind}.model")))


def _descendants(base: type) -> Iterator[type]:
    subclasses: list[type] = base.__subclasses__()
    for cls in subclasses:
        yield cls
        yield from _descendants(cls)
