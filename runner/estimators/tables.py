"""From the arguments of scikit-learn's methods to the one table that a run reads."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, validate_data

from runner.data.limits import check_shape
from runner.data.raw_table import fold


def features(estimator: Any, X: Any, is_fitting: bool) -> pd.DataFrame:
    """A frame keeps its types. scikit-learn checks the columns against those of `fit`, and then they go by place."""
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        frame = X.reset_index(drop=True)
    else:
        cells = (
            X if hasattr(X, "__array__") or issparse(X) else np.array(X, object)
        )  # a word leaves numbers as they are
        X = check_array(cells, accept_sparse=True, dtype=None, ensure_all_finite=False, estimator=estimator)
        check_shape(*X.shape)
        frame = pd.DataFrame(X.toarray() if issparse(X) else X, copy=False).infer_objects()
    validate_data(estimator, X, reset=is_fitting, skip_check_array=True)
    names = getattr(estimator, "feature_names_in_", [f"x{place}" for place in range(frame.shape[1])])
    return frame.set_axis(list(names), axis="columns")


def free_name(wanted: Any, otherwise: str, taken: Collection[str]) -> str:
    """For a column that joins the features."""
    name, folded = wanted if isinstance(wanted, str) and wanted.strip() else otherwise, set(map(fold, taken))
    while fold(name) in folded:
        name += "_"
    return name
