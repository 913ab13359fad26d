"""MLflow's way into a bestk model. A copy of this file travels with each logged model."""

import functools
import importlib.util
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CODE_ARCHIVE = "bestk.zip"
USUAL_OUTPUT = "predictions"
USUAL_LEVEL = 0.9


@dataclass(frozen=True)
class CsvRequest:
    """The one cell of the DataFrame that stands for a CSV request."""

    text: str


class Pyfunc:
    def __init__(self, model: Any) -> None:
        self._model = model

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> Any:
        from learners.core.errors import BestkError

        if isinstance(model_input, str | os.PathLike):  # a served model must not read the server's files
            raise BestkError("Give the rows themselves, such as a DataFrame, and not the path of a file.")
        answer = self._method(params or {})
        if getattr(model_input, "shape", None) == (1, 1) and isinstance(cell := model_input.iat[0, 0], CsvRequest):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "request.csv")
                path.write_bytes(cell.text.encode())
                return answer(path)
        return answer(model_input)

    def get_raw_model(self) -> Any:
        return self._model

    def _method(self, params: dict[str, Any]) -> Any:
        from learners.core.errors import BestkError

        methods = {
            USUAL_OUTPUT: self._model.predict,
            "probabilities": self._model.predict_proba,
            "ranks": self._model.rank,
            "interval": functools.partial(self._model.predict_interval, level=params.get("level", USUAL_LEVEL)),
        }
        if (output := params.get("output", USUAL_OUTPUT)) not in methods:
            raise BestkError(f"The param 'output' must be one of {', '.join(methods)}, not {output!r}.")
        return methods[output]


class Served(Pyfunc):
    """Of any error but its own, MLflow's server tells the client only that it was unexpected."""

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> Any:
        from mlflow.exceptions import MlflowException

        from learners.core.errors import BestkError

        try:
            return super().predict(model_input, params)
        except BestkError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from error


def _load_pyfunc(data_path: str) -> Pyfunc:
    # An installed bestk reads every earlier format, and has its kernels compiled already.
    if importlib.util.find_spec("runner") is None:
        sys.path.append(str(Path(__file__).with_name(CODE_ARCHIVE)))
    from runner.results.model import Model

    if server := sys.modules.get("mlflow.pyfunc.scoring_server"):
        _keep_csv_text(server)
    kind = Served if "mlflow.pyfunc.scoring_server.app" in sys.modules else Pyfunc
    return kind(Model.load(Path(data_path)))


def _keep_csv_text(server: Any) -> None:
    """MLflow's server reads a CSV request with pandas, which makes the code 07 a number and the country NA a gap.

    No signature prevents the second, and there is no public way to the request. So its parser is replaced by one
    that passes the text on, and the model reads that text as `bestk predict` would.
    """
    import pandas as pd

    def parse_keeping_text(csv_input: Any, schema: Any) -> Any:
        text = csv_input.read() if hasattr(csv_input, "read") else Path(csv_input).read_bytes().decode()
        return pd.DataFrame({schema.input_names()[0]: [CsvRequest(text)]})

    server.parse_csv_input = parse_keeping_text
