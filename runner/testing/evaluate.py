"""One pass over the test rows, and what follows from it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import row_hashes, scrambled, slices
from learners.core.errors import BestkError
from learners.core.loss import CostLoss, Loss
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.target import Classes, Target
from learners.core.words import Inputs
from runner.data.labelled_rows import LabelledChunk, LabelledRows
from runner.data.phrases import listing, quote
from runner.study.fields import Diagnostics
from runner.study.findings.diagnostics import diagnose
from runner.study.metrics.answers import has_class
from runner.study.metrics.metric import Metric
from runner.study.metrics.score import Score
from runner.testing.answered import Answered, HeldAnswers
from runner.testing.error import compare, error_of, metric_of
from runner.testing.fields import Error, Reference, Tested
from runner.testing.hashes import Hashes, TrainingHashes, are_beyond_chance, hashes_of_rows, hashes_of_texts
from runner.testing.histograms import counts_in, rows_per_unit
from runner.testing.shifts import Shifts, find_shifts

BLOCK_CELLS = 2**20  # of inputs or outputs, answered at once


class Examiner:
    """Takes the rows of one table. `predict` gives the model's outputs, and `loss` decides on them."""

    def __init__(
        self,
        schema: Schema,
        predict: Callable[[Inputs], Floats],
        loss: Loss,
        reference: Reference,
        training: TrainingHashes | None,
    ) -> None:
        self._schema = replace(schema, target=_with_positive(schema.target, reference["positive"]))
        self._predict, self._loss, self._reference, self._training = predict, loss, reference, training
        self._held: HeldAnswers | None = None
        self._counts: list[Ints] = [np.zeros(len(each["counts"]), np.intp) for each in reference["histograms"] or []]
        self._n_rows = self._n_copies = self._sum_of_hashes = 0
        self._are_grouped = False

    def examine(self, reader: LabelledRows, source: Any) -> Tested:
        width = max(len(self._schema.names), self._schema.n_outputs)
        for chunk in reader.labelled_chunks(source):
            for part in slices(len(chunk.rows), width, BLOCK_CELLS):
                self._add(chunk.part(part))
        if self._held is None:
            weighted = " and a weight above 0" if self._reference["weight"] else ""
            raise BestkError(
                f"No row has a value of '{self._schema.target.name}'{weighted}, so there is nothing to score."
            )
        return self._conclude(self._held, reader)

    def _add(self, chunk: LabelledChunk) -> None:
        inputs, y = chunk.inputs(), chunk.y
        metric = metric_of(self._reference["loss"], self._loss, Table(self._schema, inputs.x, y))
        hashes = hashes_of_rows(inputs, y)
        rows = self._answered(chunk, self._predict(inputs), hashes, metric)
        self._held = self._held or HeldAnswers(self._schema.target, metric)
        self._held.add(rows)
        if histograms := self._reference["histograms"]:
            self._counts = list(map(np.add, self._counts, counts_in(histograms, self._schema, inputs, y)))
        self._n_rows += len(y)
        self._n_copies += int(rows.is_copy.sum())
        self._sum_of_hashes += int(scrambled(hashes + row_hashes(chunk.weights[:, None])).sum())
        self._are_grouped |= chunk.groups is not None

    def _answered(self, chunk: LabelledChunk, outputs: Floats, hashes: Hashes, metric: Metric) -> Answered:
        decisions: NDArray[Any] = self._loss.decide(outputs)
        if isinstance(metric.loss, CostLoss):  # a stored model's costs include the class weights of balanced error
            losses = metric.loss.costs[chunk.y, decisions]
        else:
            losses = self._loss.per_row(outputs, chunk.y)
        numbers = self._n_rows + np.arange(len(hashes))
        groups = hashes if self._reference["copies_are_grouped"] else numbers.astype(np.uint64)
        if chunk.groups is not None:
            named = chunk.groups.spread(hashes_of_texts(chunk.groups.names) + np.uint64(2**63), 0)
            groups = np.where(named > 0, named, groups)  # a row with no group is one by itself
        return Answered(
            numbers=numbers,
            groups=groups,
            time=chunk.time,
            y=chunk.y,
            weights=chunk.weights,
            squared_weights=chunk.weights**2,
            is_copy=self._training.hold(hashes) if self._training else np.zeros(len(hashes), np.bool_),
            outputs=outputs,
            decisions=decisions,
            losses=losses,
        )

    def _conclude(self, held: HeldAnswers, reader: LabelledRows) -> Tested:
        rows, sample, promised = held.for_error(), held.for_scores(), self._reference["promised"]
        if fault := _why_unjudged(rows, held.target, held.metric):
            raise BestkError(fault)
        error, shifts = self._error(rows, held), self._shifts(rows, held)
        comparison = promised and compare(error, promised)
        expected_copies = self._reference["repeated_share"] * self._n_rows
        others = rows.where(~rows.is_copy) if are_beyond_chance(self._n_copies, expected_copies) else None
        if others and (not len(others.y) or _why_unjudged(others, held.target, held.metric)):
            others = None
        return {
            "rows": self._n_rows,
            "unlabelled_rows": reader.n_unlabelled,
            "loss": held.metric.name,
            "error": error,
            "promised": promised and promised.copy(),
            "agrees": comparison and comparison == "agrees",
            "comparison": comparison,
            "scores": _scores(sample, held),
            "scores_rows": len(sample.y),
            "shifted": shifts and shifts.of_columns,
            "target_shifts": shifts and shifts.of_target,
            "copies": self._n_copies if self._training else None,
            "expected_copies": expected_copies if self._training else None,
            "error_without_copies": others and self._error(others, held),
            "digest": f"{self._sum_of_hashes % 2**64:016x}",
            "warnings": [*reader.warnings, *_on_absent_classes(rows, held.target, held.metric)],
        }

    def _error(self, rows: Answered, held: HeldAnswers) -> Error:
        return error_of(rows, held.target, held.metric, held.are_merged, self._are_grouped)

    def _shifts(self, rows: Answered, held: HeldAnswers) -> Shifts | None:
        if (histograms := self._reference["histograms"]) is None:
            return None
        in_training = self._reference["rows_per_unit"]
        here = in_training if held.are_merged else rows_per_unit(rows.groups)  # merging has lost the groups
        return find_shifts(self._schema, histograms, self._counts, (in_training, here))


def _with_positive(target: Target, positive: str | None) -> Target:
    """That of training, though the other class may be the rarer one here."""
    if not isinstance(target, Classes):
        return target
    return replace(target, positive=next((label for label in target.labels if str(label) == positive), None))


def _scores(sample: Answered, held: HeldAnswers) -> Diagnostics:
    found = sample.out_of_sample()
    scores = diagnose(found, found, sample.table(held.target))
    if scores["confusion"] and (sample.squared_weights == 1).all():  # a sample's weights add up to whole counts
        scores["confusion"] = np.rint(scores["confusion"]).astype(int).tolist()
    return scores


def _why_unjudged(rows: Answered, target: Target, metric: Metric) -> str | None:
    if not isinstance(metric, Score):
        return None
    is_own = has_class(rows.y, metric.sought)
    needs_others = metric.name == "auc"
    if (is_own.any(axis=1) & ~(is_own.all(axis=1) & needs_others)).any():
        return None
    sought = listing(quote(target.labels[code]) for code in metric.sought)
    needed = f"rows with {sought}" + (" and rows without" if needs_others else "")
    return f"The run's loss, {metric.name}, cannot be measured on these rows. It needs {needed}."


def _on_absent_classes(rows: Answered, target: Target, metric: Metric) -> list[str]:
    if not (isinstance(metric, Score) or metric.name == "balanced"):
        return []
    averaged = metric.sought if isinstance(metric, Score) else tuple(range(target.n_outputs))
    is_absent = ~has_class(rows.y, averaged).any(axis=1)
    absent = listing(quote(target.labels[code]) for code in np.compress(is_absent, averaged))
    return [f"No row has {absent}, so the error is a mean over the rest, unlike the promised one."] if absent else []
