"""What `assessment=auto` picks. It counts rows and fits, never seconds, so it picks alike on every machine."""

from collections.abc import Sequence

from learners.core.contract import Learner
from learners.core.sample import Sample
from runner.study.design.assessments import Assessment, BiasCorrection, Nested
from runner.study.resampling.estimator import Estimator
from runner.study.search.candidates import Candidate
from runner.study.search.own_search import OwnSearch
from runner.study.search.shortcut import has_shortcut

FEWEST_UNITS_TO_NEST = 4
# On more units than this, the optimism that bias correction leaves on pure noise is under 1.5 points.
MOST_UNITS_TO_NEST = 700
# A wider table is nested lightly. Its few rows leave a choice as much luck as a narrow one's.
MOST_CELLS_TO_NEST = 1_000_000
# Enough for any estimator at its defaults, and for leave-one-out on 200 rows.
MOST_NESTED_FITS = 4000
# For slow fits: 40 fits, beside the 50 that the default curve takes on a small table.
LIGHT_NESTING = Nested(folds=10, inner_folds=3)
# A search of its own keeps each row out of the choices that answer it. But on few rows a pattern of chance runs through
# all the folds, and flatters it even so. This costs about three times the search itself.
NESTING_OF_OWN_SEARCH = Nested(folds=5, inner_folds=3)


def assessment_for(candidates: Sequence[Candidate], estimator: Estimator, sample: Sample) -> Assessment:
    if not FEWEST_UNITS_TO_NEST <= sample.n_units <= MOST_UNITS_TO_NEST:
        return BiasCorrection()
    learners = [candidate.learner for candidate in candidates]
    if any(isinstance(learner, OwnSearch) for learner in learners):
        return NESTING_OF_OWN_SEARCH

    def fits(nesting: Nested) -> int:
        return max(nested_fits(learner, estimator, nesting, sample) for learner in learners)

    # A choice among learners is where luck counts most, and light nesting would choose worse than the run does.
    wants_full = len(learners) > 1 or learners[0].is_quick
    if wants_full and _cells(sample) <= MOST_CELLS_TO_NEST and fits(Nested()) <= MOST_NESTED_FITS:
        return Nested()
    is_affordable = fits(LIGHT_NESTING) <= max(curve_fits(learner, estimator, sample) for learner in learners)
    return LIGHT_NESTING if is_affordable else BiasCorrection()


def curve_fits(learner: Learner, estimator: Estimator, sample: Sample) -> int:
    return 1 if has_shortcut(learner, estimator, sample) else estimator.n_splits(sample)


def nested_fits(learner: Learner, estimator: Estimator, nesting: Nested, sample: Sample) -> int:
    inner = estimator.within(sample, nesting.inner_folds)
    return min(nesting.folds, sample.n_units) * (1 + curve_fits(learner, inner, sample))


def _cells(sample: Sample) -> int:
    table = sample.table
    return sample.size * len(table.schema.columns) + (len(table.words.word) if table.words else 0)
