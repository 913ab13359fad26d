"""The delivered model: a predictor, with all that it takes to read new rows and to answer in the user's labels."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.loss import CostLoss, DistanceLoss, Loss
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.core.target import Amount, Label, Labels
from learners.core.words import Inputs
from learners.core.wrapped import innermost
from learners.store.folder import described_predictor, read_description, reporting_damage, save_predictor
from learners.uncertainty.conformal import WithIntervals
from runner.common.secrets import redact
from runner.data.matrix import ByColumn, map_threaded
from runner.data.options import ARGUMENT
from runner.results.layout import RECORD_FILE, TRAINING_HASHES_FILE
from runner.results.model_entries import entries_of, read_entries
from runner.testing.fields import Reference, Tested
from runner.testing.hashes import TrainingHashes

BLOCK_CELLS = 2**18  # of inputs or outputs, predicted at once

Answering = Callable[[Inputs], NDArray[Any]]
EvaluationLogger = Callable[[Tested, str], str | None]  # takes the name of the table too, and may give a warning
Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Origin:
    """What a model has only where its run is. A saved, logged or pickled model leaves it behind."""

    folder: Path | None = None
    hashes: TrainingHashes | None = None  # otherwise they are in the folder
    log: EvaluationLogger | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, ()


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`rows` is a DataFrame or the path of a file. Columns are matched by name, and the others are passed over.

    A category that training never saw counts as missing, as does a word or an infinity among numbers.
    """

    schema: Schema
    loss: Loss
    predictor: Predictor
    spelling: dict[str, Any] | None = None
    reference: Reference | None = None  # format 1 had none
    origin: Origin = Origin()

    def predict(self, rows: Any, **saving: Any) -> Any:
        """An array with a class or an amount for each row; for several labels, a DataFrame with a column for each.

        Keywords such as `sheet` or `decimal` are those under `data`.
        """
        predictor = self.predictor.for_decisions()
        decisions = self._apply(lambda inputs: self.loss.decide(predictor.predict_inputs(inputs)), rows, saving)
        return _frame(self._each_label(decisions), rows) if self._has_labels else self._spelt(decisions)

    def predict_proba(self, rows: Any, **saving: Any) -> Any:
        """A DataFrame with a column for each of `classes`."""
        self._require_classes("probabilities")
        outputs = self._apply(self.predictor.predict_inputs, rows, saving)
        return _frame(self._probabilities(outputs), rows)

    def rank(self, rows: Any, **saving: Any) -> Any:
        """A DataFrame of the classes from best to worst, in columns rank_1, rank_2, ... The first is the prediction."""
        self._require_classes("ranking")
        return _frame(self._ranks(self._apply(self.predictor.predict_inputs, rows, saving)), rows)

    def predict_interval(self, rows: Any, level: float = 0.9, **saving: Any) -> Any:
        """A DataFrame of `lower` and `upper`, between which the amount lies in that share of new rows."""
        ends = self._apply(self._interval_at(level), rows, saving)
        return _frame({"lower": ends[:, 0], "upper": ends[:, 1]}, rows)

    def evaluate(self, rows: Any, *, log: bool = True, **saving: Any) -> Tested:
        """The error on rows that have the target, against the promised one: the dict of `bestk evaluate --json`.

        If the model's run is in MLflow, the result is logged with it, unless `log` is False.
        """
        tested = self.tested_on(rows, saving)
        name = redact(Path(rows).name) if isinstance(rows, str | os.PathLike) else "DataFrame"
        not_logged = self.origin.log(tested, name) if log and self.origin.log else None
        for warning in filter(None, [*tested["warnings"], not_logged]):
            warnings.warn(warning, stacklevel=2)
        return tested

    def tested_on(self, rows: Any, options: dict[str, Any], option: str = ARGUMENT) -> Tested:
        """`evaluate`, with nothing logged or warned of. `option` is how the user writes one of the `options`."""
        # Predicting does without the study's code and without pydantic.
        from runner.data.labelled_rows import LabelledRows
        from runner.results.record_file import read_record
        from runner.results.reference import from_record, without_run
        from runner.testing.evaluate import Examiner

        folder, hashes = self.origin.folder, self.origin.hashes
        reference = self.reference or (from_record(read_record(folder)) if folder else without_run(self.loss.name))
        if folder and not hashes:
            hashes = TrainingHashes.load(folder / TRAINING_HASHES_FILE, reference["digest"])
        roles = {"weight": reference["weight"], "group": reference["group"], "time": reference["time"]}
        reader = LabelledRows(self.schema, self.spelling, roles, options, option)
        examiner = Examiner(self.schema, self.predictor.predict_inputs, self.loss, reference, hashes)
        return examiner.examine(reader, self._as_source(rows))

    def kept_in(self, folder: Path, log: EvaluationLogger) -> "Model":
        """The model of the run in this folder."""
        return replace(self, origin=Origin(folder, self.origin.hashes, log))

    def explain(self, rows: Any, **saving: Any) -> Any:
        """For a tree, an array with the rule that answers each row; for several labels, a DataFrame."""
        rules = list(self._rules().values())
        found = self._apply(lambda inputs: np.column_stack([rule(inputs) for rule in rules]), rows, saving)
        return _frame(dict(zip(self.classes, found.T, strict=True)), rows) if self._has_labels else found[:, 0]

    def to_sql(self, table: str | None = None) -> Any:
        """A tree as a CASE expression; for several labels, a dict of them. `table` goes before each column's name."""
        from runner.results.tree_rules.sql import expressions  # brings Numba

        cases = expressions(self.predictor, self.schema, self.loss, self.spelling, table)
        return cases if self._has_labels else cases[None]

    def answer_columns(
        self, probabilities: bool = False, ranks: bool = False, level: float | None = None, explains: bool = False
    ) -> Callable[[ByColumn], Columns]:
        """What gives the columns of `bestk predict` for rows that were read. Raises at once if it cannot."""
        if probabilities or ranks:
            self._require_classes("ranking" if ranks else "probabilities")
        rules = self._rules() if explains else {}
        interval = None if level is None else self._interval_at(level)
        predictor = self.predictor if probabilities or ranks else self.predictor.for_decisions()

        def columns_of(rows: ByColumn) -> Columns:
            outputs = self._in_blocks(predictor.predict_inputs, rows)
            decisions = self.loss.decide(outputs)
            columns = _prefixed("prediction", self._each_label(decisions)) if self._has_labels else {}
            columns = columns or {"prediction": self._spelt(decisions)}
            columns |= self._ranks(outputs) if ranks else {}
            columns |= _prefixed("probability", self._probabilities(outputs)) if probabilities else {}
            if interval:
                columns["lower"], columns["upper"] = self._in_blocks(interval, rows).T
            return columns | {name: self._in_blocks(rule, rows) for name, rule in rules.items()}

        return columns_of

    @property
    def classes(self) -> list[Label]:
        """Sorted; several labels as they were listed; empty for regression."""
        return list(self.schema.target.labels) if self._has_labels else sorted(self.schema.target.labels)

    @property
    def column_names(self) -> list[str]:
        """Of the columns that new rows must have, in the order of the training table."""
        return list((self.spelling or {}).get("order") or self.schema.needed_names)

    def save(self, folder: Path) -> None:
        entries = entries_of(self.schema, self.loss, self.spelling) | {"reference": self.reference}
        save_predictor(self.predictor, folder, entries)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        folder = Path(folder).resolve()
        run = folder.parent if (folder.parent / RECORD_FILE).exists() else None
        with reporting_damage(folder):
            description = read_description(folder)
            schema, loss, spelling = read_entries(description)
            predictor = described_predictor(description, folder, schema, received=run or folder)
            return cls(schema, loss, predictor, spelling, description.get("reference"), Origin(run))

    def __repr__(self) -> str:
        kind = innermost(self.predictor).kind
        return f"<bestk model: {kind}, {len(self.column_names)} columns -> {self.schema.target.name!r}>"

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return _array_of(self.schema.target.labels)

    @property
    def _has_labels(self) -> bool:
        return isinstance(self.schema.target, Labels)

    def _require_classes(self, wanted: str) -> None:
        if isinstance(self.schema.target, Amount):
            raise BestkError(
                f"This model predicts the amount '{self.schema.target.name}', so it has no class {wanted}."
            )

    def _spelt(self, decisions: NDArray[Any]) -> NDArray[Any]:
        return decisions if isinstance(self.schema.target, Amount) else self._labels.take(decisions)

    def _each_label(self, decisions: NDArray[Any]) -> Columns:
        """In the words that the training table had for no and yes."""
        target = self.schema.target
        assert isinstance(target, Labels)
        columns = zip(target.labels, target.spellings, decisions.T, strict=True)
        return {label: _array_of(spelling).take(flags.astype(np.intp)) for label, spelling, flags in columns}

    def _probabilities(self, outputs: Floats) -> dict[Label, Floats]:
        by_label = dict(zip(self.schema.target.labels, outputs.T, strict=True))
        return {label: by_label[label] for label in self.classes}

    def _ranks(self, outputs: Floats) -> Columns:
        """By expected loss. The decision comes first even where rounding alone would put it second."""
        expected = outputs @ self.loss.weighted_costs if isinstance(self.loss, CostLoss) else -outputs
        if not self._has_labels:
            expected[np.arange(len(outputs)), self.loss.decide(outputs).astype(np.intp)] = -np.inf
        ranked = self._labels.take(np.argsort(expected, axis=1, kind="stable"))
        return {f"rank_{place}": classes for place, classes in enumerate(ranked.T, 1)}

    def _rules(self) -> Mapping[str, Answering]:
        from runner.results.tree_rules.row_rules import rule_columns  # brings Numba

        return rule_columns(self.predictor, self.schema, self.loss)

    def _interval_at(self, level: float) -> Answering:
        if not isinstance(loss := self.loss, DistanceLoss):
            raise BestkError(
                f"Intervals are for amounts, and this model predicts classes of '{self.schema.target.name}'. "
                "Its probabilities say how sure it is."
            )
        if not isinstance(predictor := self.predictor, WithIntervals):
            raise BestkError("This model was saved by a release without intervals. Run the experiment again.")
        ends = predictor.conformal.ratios_at(level)
        return lambda inputs: predictor.conformal.interval(
            inputs.x, loss.decide(predictor.predict_inputs(inputs)), ends
        )

    def _in_blocks(self, answering: Answering, rows: ByColumn) -> NDArray[Any]:
        n_rows, n_columns = rows.n_rows, len(self.schema.names)
        step = max(1, BLOCK_CELLS // max(n_columns, self.schema.n_outputs))
        blocks = [range(start, min(start + step, n_rows)) for start in range(0, max(n_rows, 1), step)]
        answers = map_threaded(lambda block: answering(rows.inputs(block)), blocks, (n_rows - step) * n_columns)
        return np.concatenate(answers)

    def _apply(self, answering: Answering, rows: Any, keywords: dict[str, Any]) -> NDArray[Any]:
        from runner.data.new_rows import NewRows  # imports pyarrow

        reader = NewRows(self.schema, self.spelling, keywords)
        answers = [self._in_blocks(answering, chunk) for _, chunk in reader.chunks(self._as_source(rows))]
        for warning in reader.warnings:
            warnings.warn(warning, stacklevel=3)
        return answers[0] if len(answers) == 1 else np.concatenate(answers)

    def _as_source(self, rows: Any) -> Any:
        return rows if isinstance(rows, str | os.PathLike) else self._as_frame(rows)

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


def _array_of(labels: Sequence[Label]) -> NDArray[Any]:
    return np.array(labels, object if any(isinstance(label, str) for label in labels) else None)


def _prefixed(prefix: str, columns: Mapping[Any, NDArray[Any]]) -> Columns:
    return {f"{prefix}_{name}": values for name, values in columns.items()}


def _frame(columns: Mapping[Any, NDArray[Any]], rows: Any) -> Any:
    import pandas as pd

    index = rows.index if isinstance(rows, pd.DataFrame) else None
    return pd.DataFrame(columns, index=index)
