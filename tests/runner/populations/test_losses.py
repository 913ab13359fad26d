"""True errors under every loss, against the delivered model's own predictions on fresh rows."""

import numpy as np
import pytest
from sklearn import metrics

from learners.core.words import Inputs
from runner.common.progress import Progress
from runner.config.call import plan_call
from runner.execution.threads import Threads
from runner.study.study import conduct

QUICK = ("assessment=none", "estimator.repeats=1", "estimator.folds=3")
COUNTS = (
    "data=finite",
    "data.task=regression",
    "data.target=y",
    "data.cases=[{probability:0.5,a:0,y:0},{probability:0.25,a:1,y:1},{probability:0.25,a:1,y:8}]",
)


def conclude(*words):
    job = plan_call([*QUICK, *words], None, None, None)
    dataset = job.source.load(0)
    return job.source, dataset.table, conduct(dataset, job.design.plan(dataset.table), Threads(), 1, Progress())


def by_scikit_learn(loss, population, table, conclusion):
    x, y = population.draw(40_000, np.random.default_rng(1))
    outputs = conclusion.predictor.predict_inputs(Inputs(x))
    decisions, labels = conclusion.loss.decide(outputs), table.schema.target.labels
    if not labels:
        return {
            "poisson": lambda: metrics.mean_poisson_deviance(y, decisions),
            "squared_log": lambda: metrics.mean_squared_log_error(y, decisions),
            "quantile": lambda: metrics.mean_pinball_loss(y, decisions, alpha=0.5),
        }[loss]()
    y = np.array([labels.index(label) for label in population.classes])[y]
    flags, sought = np.eye(len(labels))[y], range(len(labels))
    if len(labels) == 2:
        sought = [labels.index(conclusion.findings["goal"]["positive"])]
    return {
        "brier": lambda: ((outputs - flags)[:, sought] ** 2).sum(axis=1).mean(),
        "auc": lambda: 1 - np.mean([metrics.roc_auc_score(flags[:, c], outputs[:, c]) for c in sought]),
        "average_precision": lambda: (
            1 - np.mean([metrics.average_precision_score(flags[:, c], outputs[:, c]) for c in sought])
        ),
        "f1": lambda: 1 - metrics.f1_score(y, decisions, labels=sought, average="macro"),
    }[loss]()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loss", "words"),
    [
        *((loss, ("data=answering_machine",)) for loss in ("brier", "auc", "average_precision", "f1")),
        *((loss, ("data=led",)) for loss in ("brier", "auc")),
        *((loss, ("data=waveform", "learner=naive_bayes")) for loss in ("brier", "f1")),
        *(
            (loss, (*COUNTS, f"learner={learner}"))
            for loss in ("poisson", "squared_log", "quantile")
            for learner in ("tree", "knn")
        ),
    ],
)
def test_the_true_error_is_the_delivered_models(loss, words):
    population, table, conclusion = conclude(f"loss={loss}", *words)
    true, bayes = conclusion.findings["chosen"]["true"], conclusion.findings["population"]["bayes_error"]
    assert true == pytest.approx(by_scikit_learn(loss, population, table, conclusion), abs=0.008, rel=0.015)
    assert bayes is None or bayes <= min(true, *(point["true"] for point in conclusion.findings["curve"])) + 1e-9


@pytest.mark.parametrize(
    ("words", "majority", "bayes"),
    [
        # Of the rich 80% own a machine, and of the others 45%.
        (("data=answering_machine", "loss=auc"), 0.5, 1 - (0.8 + 0.55) / 2),
        (("data=answering_machine", "loss=f1", "data.rows=1000"), 1 - 0.8 / 1.4, 1 - 0.64 / 0.99),
        (("data=answering_machine", "loss=brier"), 0.24, 0.32 * 0.27 / 0.59 + 0.08 * 0.33 / 0.41),
        ((*COUNTS, "loss=quantile", "loss.level=0.9"), 0.1 * (4 + 1.75), 0.1 * 1.75),
        ((*COUNTS, "loss=squared_log"), np.var(np.log([1, 1, 2, 9])), np.log(4.5) ** 2 / 8),
        (
            (*COUNTS, "loss=poisson"),
            np.log(1 / 2.25) / 2 + 4 * np.log(8 / 2.25),
            np.log(1 / 4.5) / 2 + 4 * np.log(8 / 4.5),
        ),
    ],
)
def test_the_rules_errors_are_those_worked_by_hand(words, majority, bayes):
    rules = conclude(*words)[2].findings["population"]["rules"]
    assert (rules["majority"], rules["bayes"]) == pytest.approx((majority, bayes))
