import itertools

import pytest

from runner.config.call import plan_sweep_call
from runner.tracking.run_name import VISIBLE_LENGTH, run_name
from tests.runs import a_record


def name_of(*overrides, swept=(), others=(), with_problem=False, **options):
    record = a_record()
    record["data"]["name"] = "breast_cancer"
    record["run"] |= {"overrides": list(overrides), "swept": list(swept)}
    record["run"]["options"] |= options
    return run_name(record, others, with_problem)


@pytest.mark.parametrize(
    "words",
    [
        ["estimator=holdout", "learner.min_leaf=range(1,13)"],
        ["learner=gradient_boosting,naive_bayes", "estimator=holdout,bootstrap", "seed=1,2"],
        ["estimator=holdout", "estimator.test_fraction=0.2,0.25", "learner.pruning_fraction=0.1,0.15", "seed=1,2"],
        ["learner=search", "learner.candidates=[forest,tree,knn],[forest,tree,lda]"],
    ],
)
def test_the_runs_of_a_sweep_differ_in_what_can_be_seen(words):
    jobs = plan_sweep_call(["data=wine", *words], None, None, None).jobs
    names = [name_of(*job.overrides, swept=job.swept, **job.options) for job in jobs]
    assert len({name[:VISIBLE_LENGTH] for name in names}) == len(jobs), names


def test_what_was_swept_comes_first_and_in_full_where_it_fits():
    words = ["data=wine", "estimator.repeats=1", "learner.min_leaf=12", "n_jobs=1", "tracking.uri=http://x"]
    assert name_of(*words, swept=["learner.min_leaf"]) == "min_leaf=12 tree repeats=1 kfold"


def test_runs_made_one_by_one_begin_with_what_is_new():
    names = []
    for folds, leaf in itertools.product([3, 5], [1, 2]):
        names.append(name_of("family=depth", f"estimator.folds={folds}", f"learner.min_leaf={leaf}", others=names))
    assert names[1].startswith("min_leaf=2") and len({name[:VISIBLE_LENGTH] for name in names}) == 4


def test_the_table_is_named_whole_and_only_in_an_experiment_that_may_hold_others():
    assert name_of("data.path=a/b.csv", "data.target=y", "loss=log") == "tree kfold"
    assert name_of(with_problem=True) == "tree kfold breast_cancer"
    assert name_of("data=breast_cancer", swept=["data"], with_problem=True) == "breast_cancer tree kfold"
