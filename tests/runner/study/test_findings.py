import base64
import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn import metrics

from learners.core.loss import CostLoss
from learners.neighbours.knn import Knn
from runner.study.design.assessments import FinalSet, NoAssessment
from runner.study.fields import Findings
from runner.study.findings.diagnostics import diagnose
from runner.study.metrics.metric import Metric
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.search.out_of_sample import OutOfSample
from tests.studies import outcome_of, study
from tests.tables import mixed_table, table_of


@pytest.mark.parametrize("classes", [3, None])
def test_findings_are_plain_json_with_every_field(classes):
    findings = outcome_of(mixed_table(classes=classes)).findings
    assert json.loads(json.dumps(findings, allow_nan=False)) == findings
    assert set(findings) == set(Findings.__annotations__)
    assert findings["chosen"]["estimated"] == min(point["estimated"] for point in findings["curve"])
    assert findings["flat_region"]["simplest"] <= findings["chosen"]["k"] <= findings["flat_region"]["most_complex"]


@pytest.mark.parametrize("n_classes", [2, 11])
def test_class_diagnostics_agree_with_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(n_classes, size=300)
    table = table_of(rng.normal(size=300), labels)
    votes = rng.integers(1, 4, size=(300, n_classes)) + np.eye(n_classes)[table.y]
    outputs, loss, classes = (
        votes / votes.sum(1, keepdims=True),
        CostLoss.zero_one(n_classes),
        table.schema.target.labels,
    )
    scored = OutOfSample.of(table, np.arange(300), outputs, loss, Metric(loss))
    found, decided = diagnose(scored, scored, table), np.take(classes, loss.decide(outputs))
    assert found["labels"] == [str(label) for label in range(n_classes)]
    assert found["confusion"] == metrics.confusion_matrix(labels, decided).tolist()
    for name, score in (("precision", metrics.precision_score), ("recall", metrics.recall_score)):
        assert [scores[name] for scores in found["per_class"].values()] == pytest.approx(
            score(labels, decided, average=None)
        )
    scores = outputs[:, 1] if n_classes == 2 else outputs
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(table.y, scores, multi_class="ovr"))


def test_diagnostics_are_those_of_the_real_error():
    classes, numbers = (study(mixed_table(classes=n), estimator=KFold(repeats=1)) for n in (3, None))
    confusion = np.array(classes["diagnostics"]["confusion"])
    assert (confusion.sum(), 1 - confusion.trace() / 120) == (120, pytest.approx(classes["real_error"]["estimate"]))
    assert numbers["diagnostics"]["rmse"] ** 2 == pytest.approx(numbers["real_error"]["estimate"])
    assert numbers["diagnostics"]["r2"] == pytest.approx(1 - numbers["real_error"]["estimate"] / numbers["baseline"])


def test_runs_share_a_digest_only_if_they_share_their_splits():
    def digest(learner=None, assessment=None, **design):
        return study(mixed_table(60), learner, assessment=assessment or NoAssessment(), **design)["pairing"][
            "splits_digest"
        ]

    assert digest() == digest(Knn()) == digest(estimator=KFold(repeats=5))
    assert digest(estimator=Bootstrap(resamples=5)) == digest(estimator=Bootstrap(resamples=5, variant="point632"))
    others = [{}, {"seed": 1}, {"assessment": FinalSet()}, {"estimator": KFold(folds=5, repeats=10)}]
    assert len({digest(**design) for design in others}) == len(others)


def test_one_holdout_records_its_rows_or_blocks_for_paired_tests():
    classes, numbers = (study(mixed_table(classes=n), estimator=Holdout())["pairing"] for n in (3, None))
    wrong = np.unpackbits(np.frombuffer(base64.b64decode(classes["wrong_rows"]), np.uint8))
    assert (classes["errors"], classes["test_to_train"]) == ([pytest.approx(wrong.sum() / 40)], 0.5)
    assert (numbers["wrong_rows"], numbers["errors"]) == (None, [pytest.approx(np.mean(numbers["block_errors"]))])


def test_the_study_imports_nothing_heavy():
    code = "import sys, runner.study.study; sys.exit(bool({'scipy', 'sklearn', 'numba', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
