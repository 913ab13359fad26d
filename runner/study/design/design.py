"""What a study will do, and what that comes to on a given table."""

from dataclasses import dataclass, field, replace

import numpy as np

from learners.core.contract import Learner
from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.design.assessments import Assessment, AutomaticAssessment, FinalSet, Nested
from runner.study.design.nesting import FEWEST_UNITS_TO_NEST, assessment_for
from runner.study.metrics.metric import Metric
from runner.study.metrics.options import LossOption, NamedLoss
from runner.study.resampling.automatic import OWN_FOLDS, AutomaticEstimator
from runner.study.resampling.estimator import Estimator, EstimatorOption
from runner.study.resampling.kfold import KFold
from runner.study.search.candidates import Candidate
from runner.study.search.own_search import OwnSearch
from runner.study.search.selection import Minimum, Selection, StructuralRisk
from runner.study.search.trial import no_capacity
from runner.study.seeds import Purpose, Seeds


@dataclass(frozen=True)
class Design:
    candidates: tuple[Candidate, ...]
    estimator: EstimatorOption = field(default_factory=AutomaticEstimator)
    selection: Selection = field(default_factory=Minimum)
    assessment: Assessment = field(default_factory=AutomaticAssessment)
    loss: LossOption = field(default_factory=NamedLoss)
    seed: int = 0
    calibrate: bool = True

    def __post_init__(self) -> None:
        for candidate in self.candidates:
            if isinstance(self.selection, StructuralRisk) and type(candidate.learner).capacity is Learner.capacity:
                raise no_capacity(candidate)

    def plan(self, table: Table) -> "Plan":
        """Raises BestkError for a combination that cannot be valid. Fits nothing."""
        settled = tuple(replace(each, learner=each.learner.for_schema(table.schema)) for each in self.candidates)
        return replace(self, candidates=settled)._plan(table)

    def _plan(self, table: Table) -> "Plan":
        candidates, metric, estimator = (
            self._serving(table),
            self.loss.for_table(table),
            self._estimator_for(table),
        )
        sample, final_set = Sample.whole(estimator.with_gap(table)), None
        estimator.check(sample)
        if isinstance(self.assessment, FinalSet):
            # Unstratified, because an exact interval supposes rows drawn independently of the training rows.
            rng = Seeds(self.seed).rng(Purpose.FINAL_SET)
            sample, final_set = sample.holdout(self.assessment.fraction, rng, stratified=False)
            try:
                estimator.check(sample)
            except BestkError as error:
                raise BestkError(f"Too little is left beside the final set (assessment.fraction). {error}") from None
        if isinstance(self.assessment, Nested) and sample.n_units < FEWEST_UNITS_TO_NEST:
            raise BestkError(
                f"assessment=nested splits each training part again, which needs at least {FEWEST_UNITS_TO_NEST} "
                f"{sample.unit_name}; there are {sample.n_units}. Use assessment=bbc."
            )
        if metric.compares_rows and estimator.leaves_one_out(sample):
            estimator = _one_of_each_class(sample)
        assessment = self.assessment
        if isinstance(assessment, AutomaticAssessment):
            assessment = assessment_for(candidates, estimator, sample)
        return Plan(self, candidates, metric, estimator, assessment, sample, final_set)

    def _estimator_for(self, table: Table) -> Estimator:
        searches = [each.learner for each in self.candidates if isinstance(each.learner, OwnSearch)]
        if searches and isinstance(self.estimator, AutomaticEstimator):
            return self.estimator.within_budget(table, *searches[0].folds_for(Sample.whole(table)))
        return self.estimator.for_table(table)

    def _serving(self, table: Table) -> tuple[Candidate, ...]:
        target = table.schema.target
        if serving := tuple(candidate for candidate in self.candidates if target.task in candidate.learner.tasks):
            return serving
        subject = "This learner does" if len(self.candidates) == 1 else "These learners do"
        raise BestkError(
            f"{subject} {' and '.join(self.candidates[0].learner.tasks)} only, and '{target.name}' is read as a "
            f"{target.task} target. Pick another learner, such as tree, or set data.task."
        )


def _one_of_each_class(sample: Sample) -> Estimator:
    """A score compares rows that one model has not seen, so the least that can be left out is a row of each class."""
    sizes = np.bincount(sample.table.schema.target.strata(sample.table.y[sample.rows]))
    folds = min(max(int(sizes[sizes > 0].min()), OWN_FOLDS), sample.n_units // 2)
    return KFold(folds=max(folds, 2), repeats=1)


@dataclass(frozen=True, eq=False)
class Plan:
    """A design on one table, with every `auto` settled."""

    design: Design
    candidates: tuple[Candidate, ...]  # those that can do the table's task
    metric: Metric
    estimator: Estimator
    assessment: Assessment
    sample: Sample  # the rows that may fit and choose
    final_set: Sample | None
