"""What a study will do, and whether that can be valid on a given table."""

from dataclasses import dataclass, field

from learners.core.contract import Learner
from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.assessment import Assessment, Automatic, FinalSet, Nested
from runner.study.estimators import Estimator, KFold, TimeOrdered
from runner.study.loss_choices import LossChoice, NamedLoss
from runner.study.seeds import Purpose, Seeds
from runner.study.selection import Minimum, Selection, StructuralRisk

__all__ = ["Assessment", "Design", "Estimator", "LossChoice", "Selection"]

FEWEST_UNITS_TO_NEST = 4


@dataclass(frozen=True)
class Design:
    learner: Learner
    estimator: Estimator = field(default_factory=KFold)
    selection: Selection = field(default_factory=Minimum)
    assessment: Assessment = field(default_factory=Automatic)
    loss: LossChoice = field(default_factory=NamedLoss)
    seed: int = 0
    # Whether the user asked for this estimator by name. If so, it is refused rather than replaced.
    estimator_is_explicit: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.selection, StructuralRisk) and type(self.learner).capacity is Learner.capacity:
            raise no_capacity(self.learner)

    def estimator_for(self, table: Table) -> Estimator:
        """The estimator actually used: the default gives way to time-ordered windows where rows have a time."""
        estimator = self.estimator
        is_default = (
            isinstance(estimator, KFold) and estimator.repeats in ("auto", 1) and not self.estimator_is_explicit
        )
        if table.time is not None and is_default:
            assert isinstance(estimator, KFold)
            return TimeOrdered(folds=estimator.folds)
        return estimator

    def parts(self, table: Table) -> tuple[Sample, Sample | None]:
        """The rows that may fit and choose, and the final set if there is one."""
        whole = Sample.whole(table)
        if not isinstance(self.assessment, FinalSet):
            return whole, None
        # Unstratified, because an exact interval supposes rows drawn independently of the training rows.
        return whole.holdout(self.assessment.fraction, Seeds(self.seed).rng(Purpose.FINAL_SET), stratified=False)

    def check(self, table: Table) -> None:
        """Raise BestkError for a combination that cannot be valid. Fits nothing."""
        schema = table.schema
        if schema.task not in self.learner.tasks:
            raise BestkError(
                f"This learner does {' and '.join(self.learner.tasks)} only, and '{schema.target}' is read as a "
                f"{schema.task} target. Pick another learner, such as tree, or set data.task."
            )
        self.loss.for_table(table)
        estimator = self.estimator_for(table)
        estimator.check(Sample.whole(table))
        sample, final_set = self.parts(table)
        if final_set is not None:
            try:
                estimator.check(sample)
            except BestkError as error:
                raise BestkError(f"Too little is left beside the final set (assessment.fraction). {error}") from None
        if isinstance(self.assessment, Nested) and sample.n_units < FEWEST_UNITS_TO_NEST:
            raise BestkError(
                f"assessment=nested splits each training part again, which needs at least {FEWEST_UNITS_TO_NEST} "
                f"{sample.unit_name}; there are {sample.n_units}. Use assessment=bbc."
            )


def no_capacity(learner: Learner) -> BestkError:
    return BestkError(
        f"selection=srm needs the capacity (VC dimension) of each model, and the family '{learner.family_name}' of "
        "this learner has none. Use selection=min, one_se or tolerance."
    )
