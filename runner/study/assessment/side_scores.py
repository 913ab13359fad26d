"""The scores shown beside the real error. The one that is the run's own loss must say the same."""

import math

from runner.study.assessment.real_error import Assessed
from runner.study.fields import Diagnostics


def agreeing(diagnostics: Diagnostics, loss: str, assessed: Assessed) -> Diagnostics:
    """They come from one pass over the rows, and the real error from all the repeats, or from a forecast."""
    if assessed.error["method"] == "none":
        return diagnostics
    error = assessed.error["estimate"]
    match loss:
        case "squared":
            rmse, r2 = diagnostics["rmse"], diagnostics["r2"]
            if rmse and r2 is not None:
                # Never from a forecast, as the variance is that of the judging rows.
                r2 = 1 - (1 - r2) * assessed.as_judged["estimate"] / rmse**2
            return diagnostics | {"rmse": math.sqrt(error), "r2": r2}
        case "absolute":
            return diagnostics | {"mae": error}
        case "brier":
            return diagnostics | {"brier": error}
        case "auc":
            return diagnostics | {"auc": 1 - error}
        case "average_precision":
            return diagnostics | {"average_precision": 1 - error}
        case "f1":
            return diagnostics | {"f1": 1 - error}
    return diagnostics
