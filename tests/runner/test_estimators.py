import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import bestk
from tests.commands import call_bestk
from tests.runner.testing.made_up import FEATURES, rows

FRAME = rows(200, 0)
X, NUMBERS = FRAME[FEATURES], FRAME[["dose", "noise"]]
QUICK = ("assessment=none", "estimator.folds=3", "estimator.repeats=1")
# docs/python.md explains them.
EXCEPTIONS = {"check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data"}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["Classifier", "Regressor"])
def test_scikit_learns_own_checks_pass(name):
    estimator = getattr(bestk, name)(overrides=("assessment=none",), n_jobs=1)
    checks = check_estimator(estimator, on_fail=None)
    failed = {check["check_name"]: check["exception"] for check in checks if check["status"] == "failed"}
    assert len(checks) > 45 and failed.keys() <= EXCEPTIONS, failed
    assert not any(isinstance(error, bestk.BestkError) for error in failed.values())
    check_dataframe_column_names_consistency(name, estimator)


def test_a_fit_is_the_run_on_the_same_table_and_writes_nothing(tmp_path):
    words = ("loss=auc", "assessment=bbc", "seed=3")
    fitted = bestk.Classifier("lda", words[:2], random_state=3)
    fitted.fit(X, FRAME["sick"], sample_weight=FRAME["w"], groups=FRAME["patient"])
    table = FRAME[[*FEATURES, "sick", "w", "patient"]]
    result = bestk.run(
        *words, "learner=lda", "data.weight=w", "data.group=patient", data=table, target="sick", record=False
    )
    assert fitted.result_.real_error == result.real_error
    np.testing.assert_array_equal(fitted.predict_proba(X), result.model.predict_proba(X))
    assert not list(tmp_path.iterdir())
    joblib.dump(fitted, "fitted.joblib")
    loaded = joblib.load("fitted.joblib")
    assert loaded.predict(X).tolist() == result.model.predict(X).tolist() and loaded.result_.verdict


def test_a_fit_is_recorded_when_asked():
    fitted = bestk.Regressor(overrides=(*QUICK, "tracking=none"), record=True).fit(X, FRAME["cost"])
    np.testing.assert_array_equal(bestk.load("latest").predict(X), fitted.predict(X))
    assert (np.diff(fitted.predict_interval(X, 0.8)) > 0).all()


def test_they_work_in_scikit_learns_tools():
    classifier = bestk.Classifier("lda", QUICK)
    prepared = make_column_transformer((OneHotEncoder(), ["town"]), (StandardScaler(), ["dose"]), sparse_threshold=1)
    assert cross_val_score(make_pipeline(prepared, classifier), X, FRAME["sick"], cv=2, scoring="roc_auc").min() > 0.7
    search = GridSearchCV(bestk.Regressor(overrides=QUICK), {"learner": ["majority", "linear"]}, cv=2)
    assert search.fit(NUMBERS, FRAME["cost"]).best_params_ == {"learner": "linear"}
    found = permutation_importance(classifier.fit(X, FRAME["sick"]), X, FRAME["sick"], n_repeats=2, random_state=0)
    assert X.columns[found.importances_mean.argmax()] == "dose"
    with sklearn.config_context(enable_metadata_routing=True):
        routed, groups = classifier.set_fit_request(groups=True), {"groups": FRAME["patient"]}
        done = cross_validate(routed, X, FRAME["sick"], cv=GroupKFold(2), params=groups, return_estimator=True)
    assert done["estimator"][0].result_.record["data"]["group"] == "group"


@pytest.mark.parametrize(
    "labels",
    [["a", "A"], ["NA", "None"], ["1", "01"], [" x", "y "], [True, False], [-1.0, 1.0], [10, 9], ["True", "no"]],
)
def test_labels_come_back_as_they_were_given(labels):
    y = np.array(labels)[(FRAME["dose"] > 0) * 1]
    fitted = bestk.Classifier(overrides=QUICK).fit(NUMBERS.to_numpy(), y)
    predicted = fitted.predict(NUMBERS.to_numpy())
    assert predicted.dtype == y.dtype and (predicted == y).all()
    assert (fitted.classes_[fitted.predict_proba(NUMBERS.to_numpy()).argmax(axis=1)] == y).all()


def test_labels_that_reading_would_lose_are_refused():
    with pytest.raises(bestk.BestkError, match="missing label"):
        bestk.Classifier(overrides=QUICK).fit(NUMBERS, np.array(["a", "b", "?"])[FRAME["grade"] // 10])


def test_columns_may_have_any_names_and_rows_any_index():
    named = NUMBERS.set_axis(["y", "Weight"], axis="columns").set_axis([7] * 200)
    weights = (FRAME["grade"] > 0) * 1.0
    fitted = bestk.Classifier(overrides=QUICK).fit(named, FRAME["grade"].tolist(), sample_weight=weights)
    assert fitted.classes_.tolist() == [0, 10, 20] and not fitted.predict_proba(named)[:, 0].any()
    assert fitted.result_.model.column_names == ["y", "Weight"]


def test_a_few_rows_will_do_and_an_array_keeps_every_column():
    x = [[0, 0], [1, 0], [2, 0], [3, 1], [4, 1], [5, 1]]
    fitted = bestk.Classifier().fit(x, [0, 0, 0, 1, 1, 1])
    assert fitted.predict(x).tolist() == [0, 0, 0, 1, 1, 1] and not fitted.result_.record["data"]["ignored"]


def test_a_column_that_is_left_out_unasked_is_warned_of():
    regressor = bestk.Regressor("linear", (*QUICK, "data.ignore=[town]"))
    with pytest.warns(UserWarning, match=r"Left out of the model: 'dose' \(a copy of the target\)\. ") as caught:
        regressor.fit(X, 2 * X["dose"].rename("y"), sample_weight=FRAME["w"])
    assert len(caught) == 1


def test_several_labels_and_free_text():
    y = pd.DataFrame({"sick": FRAME["sick"], "tired": np.where(FRAME["tired"], "yes", "no")})
    texts = X.assign(
        note=[f"case {row} feels {'weary' if tired else 'fine'} today" for row, tired in FRAME["tired"].items()]
    )
    fitted = bestk.Classifier("naive_bayes", (*QUICK, "data.text=[note]")).fit(texts, y)
    assert fitted.predict_proba(texts).shape == (200, 2) and (fitted.predict(texts)[:, 1] == y["tired"]).mean() > 0.95


def test_an_estimator_is_the_learner_of_a_run_and_stays_unfitted():
    ridge, table = Ridge(alpha=30), FRAME[["dose", "noise", "cost"]]
    result = bestk.run("learner.inputs=unscaled", *QUICK, learner=ridge, data=table, target="cost", record=False)
    assert not hasattr(ridge, "coef_") and len(result.curve) == 1 and result.record["chosen"]["learner"] == "Ridge"
    np.testing.assert_allclose(result.model.predict(table), ridge.fit(NUMBERS, table["cost"]).predict(NUMBERS))
    swept = bestk.Regressor(Ridge(), (*QUICK, "learner.parameter=alpha", "learner.values=[1e6,1.0]"))
    assert swept.fit(NUMBERS, table["cost"]).result_.k == 1


def test_a_run_of_a_pipeline_is_stored_and_reproduced(capsys):
    numbers = (StandardScaler(), make_column_selector("dose|noise"))
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["town"]), numbers), LogisticRegression(C=0.5))
    FRAME[["dose", "noise", "town", "sick"]].to_csv("t.csv", index=False)
    result = bestk.run("tracking=none", *QUICK, learner=pipeline, data="t.csv", target="sick")
    assert "sklearn.linear_model.LogisticRegression" in (result.folder / "config.yaml").read_text()
    assert bestk.load("latest").predict("t.csv").tolist() == result.model.predict("t.csv").tolist()
    status, said = call_bestk(capsys, "reproduce", "latest")
    assert status == 0, said


@pytest.mark.parametrize(
    ("words", "learner", "message"),
    [
        ([], Ridge, r"write Ridge\(\)"),
        ([], 3, "a scikit-learn estimator, not a int"),
        ([], StandardScaler(), "is not an estimator"),
        (["learner=knn"], Ridge(), "given twice"),
        (["learner.parameter=alpha"], Ridge(), "give both"),
        (["learner.parameter=alhpa", "learner.values=[1,2]"], Ridge(), "Did you mean 'alpha'"),
        ([Ridge()], None, "Pass an estimator as learner="),
    ],
)
def test_a_wrong_learner_is_refused(words, learner, message):
    with pytest.raises(bestk.BestkError, match=message):
        bestk.run(*words, learner=learner, data="diabetes", record=False)


@pytest.mark.slow
def test_scikit_learn_is_not_imported_with_bestk():
    subprocess.run([sys.executable, "-c", "import bestk, sys; assert 'sklearn' not in sys.modules"], check=True)
