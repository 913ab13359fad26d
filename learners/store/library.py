"""Fitted scikit-learn estimators on disk, through skops, and which types a file may ask for."""

import importlib
import importlib.metadata
import os
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from learners.fitting.quiet import quiet_libraries
from learners.store.own_code import stored_own_object
from learners.store.parts import LibraryObject

TRUST_VARIABLE = "BESTK_TRUST"

# Beyond skops's own list of public estimators, arrays and plain containers.
TRUSTED_TYPES = frozenset({
    "builtins.object", "collections.OrderedDict", "collections.defaultdict", "functools.partial", "numpy.dtype",
    "numpy.max", "numpy.mean", "numpy.median", "numpy.min", "scipy.interpolate._bsplines.BSpline",
    "scipy.interpolate._bsplines._BSpline", "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "sklearn.utils._bunch.Bunch", "sklearn.utils.validation.check_array",
})  # fmt: skip
# The parts of scikit-learn that only compute: nothing here downloads, writes files or starts a program.
TRUSTED_PARTS = frozenset({
    "_loss", "calibration", "cluster", "compose", "covariance", "cross_decomposition", "decomposition", "ensemble",
    "feature_selection", "gaussian_process", "impute", "linear_model", "metrics", "model_selection", "multiclass",
    "neighbors", "neural_network", "preprocessing", "svm", "tree",
})  # fmt: skip
TRUSTED_FUNCTION_PARTS = frozenset({"feature_selection", "metrics"})


def save_estimators(estimators: Sequence[Any], path: Path) -> tuple[str, list[str]]:
    """Returns scikit-learn's version, and the types in the file that are not on skops's own list."""
    import sklearn

    stored, types = dump_estimators(estimators)
    path.write_bytes(stored)
    return sklearn.__version__, types


def dump_estimators(estimators: Sequence[Any]) -> tuple[bytes, list[str]]:
    import skops.io

    try:
        with quiet_libraries():
            stored = skops.io.dumps(list(estimators), compression=zipfile.ZIP_DEFLATED, compresslevel=1)
            types = skops.io.get_untrusted_types(data=stored)
    except Exception as error:
        raise BestkError(f"skops cannot store this estimator: {error}. Keep only plain data on it.") from error
    if any(name.endswith("<lambda>") for name in types):
        raise BestkError("An estimator that holds a lambda cannot be stored. Use a function defined with def.")
    return stored, types


def load_estimators(path: Path, saved_by: str) -> list[LibraryObject]:
    import skops.io

    stored = path.read_bytes()
    with quiet_libraries():
        types = skops.io.get_untrusted_types(data=stored)
        if refused := _refused(types, path.parent):
            packages = ",".join(sorted({name.partition(".")[0] for name in refused}))
            raise BestkError(
                f"This model needs {', '.join(map(repr, refused))}, which bestk does not load unasked. If that is your "
                f"own code, run from the folder that holds its file. If it is installed and you trust the model, "
                f"set {TRUST_VARIABLE}={packages!r}."
            )
        return [LibraryObject(estimator, saved_by) for estimator in skops.io.loads(stored, trusted=types)]


def _refused(types: Sequence[str], folder: Path) -> list[str]:
    unknown = [name for name in types if not _is_trusted(name, folder)]
    # An installed extension of scikit-learn, such as LightGBM, may bring the classes that its estimator is made of.
    classes = {name: cls for name in unknown if _extends_scikit_learn(name) and isinstance(cls := _defined(name), type)}
    packages = {name.partition(".")[0] for name, cls in classes.items() if hasattr(cls, "__sklearn_tags__")}
    return [name for name in unknown if name not in classes or name.partition(".")[0] not in packages]


def _is_trusted(name: str, folder: Path) -> bool:
    package, part, *_ = name.split(".")
    if name in TRUSTED_TYPES or _is_vouched_for(package):
        return True
    if package == "sklearn" and part in TRUSTED_PARTS and ".tests." not in name:
        found = _defined(name)
        return isinstance(found, type) or (found is not None and part in TRUSTED_FUNCTION_PARTS)
    return stored_own_object(name, folder) is not None


def _is_vouched_for(package: str) -> bool:
    return package in os.environ.get(TRUST_VARIABLE, "").split(",")


def _extends_scikit_learn(name: str) -> bool:
    distributions = importlib.metadata.packages_distributions().get(name.partition(".")[0], [])
    needs = (need for distribution in distributions for need in importlib.metadata.requires(distribution) or [])
    return "__main__" not in name and any(need.startswith("scikit-learn") for need in needs)


def _defined(name: str) -> Any | None:
    """What the module itself defines under this name; not what it imports."""
    module, _, attribute = name.rpartition(".")
    found = getattr(importlib.import_module(module), attribute, None)
    return found if getattr(found, "__module__", None) == module else None
