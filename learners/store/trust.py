"""Which code a received model or config may name."""

import importlib.metadata
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from learners.core.errors import BestkError
from learners.store.own_code import BESTK_PACKAGES, locate, make_importable, own_source, package_of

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
    "_loss", "calibration", "cluster", "compose", "covariance", "cross_decomposition", "decomposition",
    "discriminant_analysis", "dummy", "ensemble", "feature_extraction", "feature_selection", "gaussian_process",
    "impute", "isotonic", "kernel_approximation", "kernel_ridge", "linear_model", "manifold", "metrics", "mixture",
    "model_selection", "multiclass", "multioutput", "naive_bayes", "neighbors", "neural_network", "pipeline",
    "preprocessing", "random_projection", "semi_supervised", "svm", "tree",
})  # fmt: skip
TRUSTED_FUNCTION_PARTS = frozenset({"compose", "feature_selection", "metrics", "pipeline"})
UFUNC_MODULES = ("numpy", "scipy.special")


def require_trusted(names: Iterable[str], received: Path) -> None:
    """Refuse any dotted name outside scikit-learn, its installed extensions, the user's own code and BESTK_TRUST.

    `received` is the folder that the names came in. Nothing but such code is imported to find out, and none is called.
    """
    unknown = [name for name in sorted({name.replace(":", ".") for name in names}) if not _is_trusted(name, received)]
    # An installed extension of scikit-learn, such as LightGBM, may bring the classes that its estimator is made of.
    classes = {name: cls for name in unknown if _extends_scikit_learn(name) and isinstance(cls := _defined(name), type)}
    extensions = {package_of(name) for name, cls in classes.items() if hasattr(cls, "__sklearn_tags__")}
    if refused := [name for name in unknown if name not in classes or package_of(name) not in extensions]:
        packages = ",".join(sorted(set(map(package_of, refused))))
        raise BestkError(
            f"{received} needs {', '.join(map(repr, refused))}, which bestk does not load unasked. If that is your own "
            "code, run from the folder that holds its file, or put that folder on PYTHONPATH. If it is installed or "
            f"came with the run, and you trust it, set {TRUST_VARIABLE}={packages!r}."
        )


def _is_trusted(name: str, received: Path) -> bool:
    if name in TRUSTED_TYPES:
        return True
    if package_of(name) in os.environ.get(TRUST_VARIABLE, "").replace(",", " ").split():
        make_importable(name)
        return True
    if _scikit_learn_part(name) in TRUSTED_PARTS:
        found = _defined(name)
        parts = TRUSTED_PARTS if isinstance(found, type) else TRUSTED_FUNCTION_PARTS
        return found is not None and _scikit_learn_part(found.__module__) in parts
    if name.rpartition(".")[0] in UFUNC_MODULES:
        return isinstance(_found(name), np.ufunc)
    if name.startswith("__main__.") or _is_users_own(own_source(name), received.resolve()):
        found = _found(name)
        is_built_estimator = hasattr(found, "get_params") and not callable(found)
        return is_built_estimator or _defined(name) is not None
    return False


def _is_users_own(source: Path | None, received: Path) -> bool:
    """Neither bestk's own code, where it is run from its sources, nor code that arrived with the run."""
    if source is None or source.stem in BESTK_PACKAGES:
        return False
    return not source.is_relative_to(received) and not received.is_relative_to(source)


def _scikit_learn_part(name: str) -> str | None:
    package, *path = name.split(".")
    return path[0] if package == "sklearn" and path and "tests" not in path else None


def _extends_scikit_learn(name: str) -> bool:
    distributions = importlib.metadata.packages_distributions().get(package_of(name), [])
    needs = (need for distribution in distributions for need in importlib.metadata.requires(distribution) or [])
    return package_of(name) not in BESTK_PACKAGES and any(need.startswith("scikit-learn") for need in needs)


def _defined(name: str) -> Any | None:
    """What the name's own package defines; not what it merely imports."""
    found = _found(name)
    return found if package_of(getattr(found, "__module__", None) or "") == package_of(name) else None


def _found(name: str) -> Any | None:
    module, _, attribute = name.rpartition(".")
    if not module or "__main__" in name.split(".")[1:]:  # importing that runs a program
        return None
    return getattr(locate(f"{module}:"), attribute, None)
