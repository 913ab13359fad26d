"""Fitting a portfolio's candidates to splits, and keeping of each only what the choices need."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import Grid, ModelPath, spread_over
from learners.core.loss import CostLoss
from learners.core.table import Table
from runner.study.ensemble.choosing import Judges, Setting
from runner.study.metrics.metric import Metric
from runner.study.search.candidates import Candidate
from runner.study.search.splits import NumberedSplit, SharedSplits
from runner.study.search.work import Attempt, Fit
from runner.study.seeds import Purpose


class Answered(NamedTuple):
    """One candidate on one split."""

    grid: Grid
    fitted: Flags
    outputs: Floats  # (rows, k, n_outputs)
    path: ModelPath | None


@dataclass(frozen=True, eq=False)
class _Answering:
    fit: Fit
    rows: Ints
    returns_path: bool

    def run(self, table: Table) -> Answered:
        path = self.fit.run(table).path
        if self.fit.grid is None:
            path = path.only(spread_over(len(path.grid)))
        outputs = path.predict_inputs(table.inputs(self.rows))
        fitted = path.fitted & np.isfinite(outputs).all(axis=(0, 2))
        return Answered(path.grid, fitted, outputs, path if self.returns_path else None)


def fit_of(candidate: Candidate, shared: SharedSplits, grid: Grid | None, counts: Ints, number: int) -> Fit:
    """Members give plain probabilities, whatever mistakes cost: it is the ensemble that decides."""
    metric = shared.metric
    if isinstance(metric.loss, CostLoss):
        metric = Metric(CostLoss.zero_one(len(metric.loss.costs)))
    return Fit(candidate.learner, metric, grid, shared.seeds.branch(Purpose.FIT, number), counts)


def answering(
    candidate: Candidate, shared: SharedSplits, grid: Grid | None, split: NumberedSplit, returns_path: bool
) -> Attempt[Answered]:
    return Attempt(_Answering(fit_of(candidate, shared, grid, split.train, split.number), split.rows, returns_path))


@dataclass(frozen=True, eq=False)
class Member:
    candidate: Candidate
    setting: Setting  # in the delivered model, whose grid has that one k
    grid: Grid
    opinions: list[Floats]  # for each of the judges' views, (rows, n_outputs) under that view's setting
    paths: list[ModelPath]  # of the splits, if they were kept

    @classmethod
    def of(cls, candidate: Candidate, answers: list[Answered], judges: Judges) -> "Member | None":
        """None where no k could be fitted to every split."""
        fitted, outputs = (
            np.all([each.fitted for each in answers], axis=0),
            np.vstack([each.outputs for each in answers]),
        )
        if not fitted.any():
            return None
        settings = judges.settings(outputs, fitted)
        opinions = {setting: setting.of(outputs).copy() for setting in settings}
        chosen = np.array([settings[-1].position])
        paths = [each.path.only(chosen) for each in answers if each.path]
        setting = settings[-1]._replace(position=0)
        return cls(candidate, setting, answers[0].grid.only(chosen), [opinions[each] for each in settings], paths)

    def honest_outputs(self, judges: Judges) -> Floats:
        """(rows, n_outputs), each under the setting that the other parts chose."""
        outputs = self.opinions[-1].copy()
        for part, opinions in enumerate(self.opinions[:-1]):
            outputs[judges.parts == part] = opinions[judges.parts == part]
        return outputs

    def refitted(self, path: ModelPath) -> "Member":
        return replace(self, paths=[path])
