"""The delivered model: a predictor, with all that it takes to read new rows and to answer in the user's labels."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.loss import CostLoss, Loss
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.core.target import Amount, Label
from learners.store.folder import described_predictor, read_description, reporting_damage, save_predictor
from runner.data.matrix import ByColumn, map_threaded
from runner.results.layout import RECORD_FILE
from runner.results.model_entries import entries_of, read_entries

BLOCK_CELLS = 2**18  # of inputs or outputs, predicted at once


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`rows` is a DataFrame or the path of a file. Columns are matched by name, and the others are passed over.

    A category that training never saw counts as missing, as does a word or an infinity among numbers.
    """

    schema: Schema
    loss: Loss
    predictor: Predictor
    spelling: dict[str, Any] | None = None

    def predict(self, rows: Any, **saving: Any) -> NDArray[Any]:
        """A label or a value for each row. Keywords such as `sheet` or `decimal` are those under `data`."""
        return self.labels_of(self._apply(self.loss.decide, rows, saving))

    def predict_proba(self, rows: Any, **saving: Any) -> Any:
        """A DataFrame with a column for each of `classes`."""
        self.require_classes("probabilities")
        return _frame(self._apply(self.probabilities, rows, saving), self.classes, rows)

    def rank(self, rows: Any, **saving: Any) -> Any:
        """A DataFrame of the classes from best to worst, in columns rank_1, rank_2, ... The first is the prediction."""
        self.require_classes("ranking")
        return _frame(self.labels_of(self._apply(self.ranking, rows, saving)), self.rank_names, rows)

    @property
    def classes(self) -> list[Label]:
        """Sorted; empty for regression."""
        return sorted(self.schema.target.labels)

    @property
    def rank_names(self) -> list[str]:
        return [f"rank_{place}" for place in range(1, self.schema.n_outputs + 1)]

    @property
    def column_names(self) -> list[str]:
        """Of the columns that new rows must have, in the order of the training table."""
        return list((self.spelling or {}).get("order") or self.schema.needed_names)

    def require_classes(self, wanted: str) -> None:
        if isinstance(self.schema.target, Amount):
            raise BestkError(
                f"This model predicts the amount '{self.schema.target.name}', so it has no class {wanted}."
            )

    def answer(self, rows: ByColumn, convert: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        """`convert` of the outputs for rows that were read, a block at a time."""
        n_rows, n_columns = rows.n_rows, len(self.schema.names)
        step = max(1, BLOCK_CELLS // max(n_columns, self.schema.n_outputs))
        if not n_rows:
            return convert(np.empty((0, self.schema.n_outputs)))

        def block(start: int) -> NDArray[Any]:
            return convert(self.predictor.predict_inputs(rows.inputs(range(start, min(start + step, n_rows)))))

        return np.concatenate(map_threaded(block, range(0, n_rows, step), (n_rows - step) * n_columns))

    def labels_of(self, decisions: NDArray[Any]) -> NDArray[Any]:
        return decisions if isinstance(self.schema.target, Amount) else self._labels.take(decisions)

    def probabilities(self, outputs: Floats) -> Floats:
        """In the order of `classes`."""
        return outputs[:, np.argsort(self._labels)]

    def ranking(self, outputs: Floats) -> Ints:
        """Class codes by expected loss. The decision comes first even where rounding alone would put it second."""
        expected = outputs @ self.loss.weighted_costs if isinstance(self.loss, CostLoss) else -outputs
        expected[np.arange(len(outputs)), self.loss.decide(outputs).astype(np.intp)] = -np.inf
        return np.argsort(expected, axis=1, kind="stable")

    def save(self, folder: Path) -> None:
        save_predictor(self.predictor, folder, entries_of(self.schema, self.loss, self.spelling))

    @classmethod
    def load(cls, folder: Path) -> "Model":
        folder = Path(folder).resolve()
        received = folder.parent if (folder.parent / RECORD_FILE).exists() else folder
        with reporting_damage(folder):
            description = read_description(folder)
            schema, loss, spelling = read_entries(description)
            return cls(schema, loss, described_predictor(description, folder, schema, received), spelling)

    def __repr__(self) -> str:
        return f"<bestk model: {self.predictor.kind}, {len(self.column_names)} columns -> {self.schema.target.name!r}>"

    @cached_property
    def _labels(self) -> NDArray[Any]:
        classes = self.schema.target.labels
        return np.array(classes, object if any(isinstance(label, str) for label in classes) else None)

    def _apply(self, convert: Callable[[Floats], NDArray[Any]], rows: Any, keywords: dict[str, Any]) -> NDArray[Any]:
        from runner.data.new_rows import NewRows  # imports pyarrow

        reader = NewRows(self.schema, self.spelling, keywords)
        source = rows if isinstance(rows, str | os.PathLike) else self._as_frame(rows)
        answers = [self.answer(chunk, convert) for _, chunk in reader.chunks(source)]
        for warning in reader.warnings:
            warnings.warn(warning, stacklevel=3)
        return answers[0] if len(answers) == 1 else np.concatenate(answers)

    def _as_frame(self, rows: Any) -> Any:
        """Records and dicts of columns have names. Numbered columns go by place, where that can mean one thing only."""
        import pandas as pd

        if isinstance(rows, pd.Series) or (isinstance(rows, dict) and not any(map(np.ndim, rows.values()))):
            rows = [dict(rows)]
        frame = pd.DataFrame(rows) if isinstance(rows, list | tuple | dict | np.ndarray) else rows
        if not isinstance(frame, pd.DataFrame) or list(frame.columns) != list(range(frame.shape[1])):
            return frame
        if set(self.column_names) <= set(map(str, frame.columns)):
            return frame
        if frame is not rows and frame.shape[1] == len(self.column_names):
            return frame.set_axis(self.column_names, axis="columns")
        return frame.set_axis([""] * frame.shape[1], axis="columns")  # col1, col2, ... as in a file with no header


def _frame(values: NDArray[Any], names: Sequence[Label], rows: Any) -> Any:
    import pandas as pd

    index = rows.index if isinstance(rows, pd.DataFrame) else None
    return pd.DataFrame(values, index=index, columns=pd.Index(names), copy=False)
