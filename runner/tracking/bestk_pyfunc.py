"""MLflow's way into a bestk model. A copy of this file travels with each logged model."""

import os
import sys
from pathlib import Path
from typing import Any

CODE_ARCHIVE = "bestk.zip"


class Pyfunc:
    def __init__(self, model: Any) -> None:
        self._model = model

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> Any:
        if isinstance(model_input, str | os.PathLike):  # a served model must not read the server's files
            raise ValueError("Give the rows themselves, such as a DataFrame, and not the path of a file.")
        return self._model.predict(model_input)

    def get_raw_model(self) -> Any:
        return self._model


def _load_pyfunc(data_path: str) -> Pyfunc:
    # Last on the path: an installed bestk reads every earlier format, and has its kernels compiled already.
    sys.path.append(str(Path(data_path).parent / "code" / CODE_ARCHIVE))
    from runner.results.model import Model

    return Pyfunc(Model.load(Path(data_path)))
