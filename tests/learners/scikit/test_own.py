from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from learners.core.errors import BestkError
from learners.scikit.own import ScikitLearn
from learners.store import load_predictor, save_predictor
from tests.fits import cross_validated, fit
from tests.tables import mixed_table


def make(name, *arguments, **settings):
    return {"_target_": f"sklearn.{name}", "_args_": list(arguments), **settings}


def own(estimator, parameter, *values, inputs="scaled"):
    return ScikitLearn(estimator=estimator, parameter=parameter, values=values, simpler="lower", inputs=inputs)


LOGISTIC = make("linear_model.LogisticRegression")
ONE_HOT = make("preprocessing.OneHotEncoder", handle_unknown="ignore")
BY_NAME = make(
    "compose.ColumnTransformer",
    [["numbers", make("impute.SimpleImputer"), ["x0"]], ["levels", ONE_HOT, ["x3"]]],
)
BEST = make("feature_selection.SelectKBest", {"_target_": "sklearn.feature_selection.f_classif", "_partial_": True})
ESTIMATORS = {
    "forest": own(make("ensemble.RandomForestClassifier", n_estimators=3), "max_depth", 3),
    "fraction": own(make("tree.DecisionTreeRegressor"), "max_features", 0.5, 1.0),
    "boosting": own(make("ensemble.GradientBoostingClassifier"), "n_estimators", 3),
    "scores only": own(make("linear_model.RidgeClassifier"), "alpha", 1),
    "neighbours": own(make("neighbors.KNeighborsClassifier"), "n_neighbors", 5),
    "process": own(make("gaussian_process.GaussianProcessRegressor"), "alpha", 0.5),
    "calibrated": own(make("calibration.CalibratedClassifierCV", make("svm.LinearSVC"), cv=2), "estimator__C", 1),
    "selection": own(make("pipeline.Pipeline", [["best", BEST], ["model", LOGISTIC]]), "best__k", 3),
    "splines": own(
        make("pipeline.make_pipeline", make("preprocessing.SplineTransformer"), make("linear_model.Ridge")),
        "ridge__alpha",
        1,
        inputs="unscaled",
    ),
    "frame": own(make("pipeline.make_pipeline", BY_NAME, LOGISTIC), "logisticregression__C", 1, inputs="frame"),
}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimators_of_many_kinds_learn_and_are_stored(name, tmp_path):
    learner = ESTIMATORS[name]
    [task] = learner.tasks
    table = mixed_table(classes=None if task == "regression" else 2)
    assert cross_validated(learner, table, 3)[1].min() < (table.y.var() if task == "regression" else 0.35)
    model = fit(learner, table).at(0)
    save_predictor(model, tmp_path)
    np.testing.assert_array_equal(load_predictor(tmp_path, table.schema).predict(table.x), model.predict(table.x))


def test_a_value_that_the_estimator_refuses_is_not_fitted():
    learner = own(make("neighbors.KNeighborsClassifier"), "n_neighbors", 0, 5, 500)
    assert fit(learner, mixed_table()).fitted.tolist() == [False, True, False]


def test_if_every_value_is_refused_the_librarys_reason_is_shown():
    with pytest.raises(BestkError, match=r"No value of alpha could be fitted.*Negative values"):
        fit(own(make("naive_bayes.MultinomialNB"), "alpha", 1, 2), mixed_table())


@pytest.mark.parametrize(
    ("estimator", "parameter", "message"),
    [
        (LOGISTIC, "c", "no parameter 'c'. Did you mean 'C'"),
        (make("pipeline.make_pipeline", LOGISTIC), "C", "Did you mean 'logisticregression__C'"),
        (make("linear_model.Logistic"), "C", "Cannot import 'sklearn.linear_model.Logistic'"),
        (make("svm.SVC", kernal="rbf"), "C", "Cannot build sklearn.svm.SVC.*kernal"),
        (make("decomposition.PCA"), "n_components", "is not an estimator"),
        ({"C": 1}, "C", "needs a _target_"),
        (make("neighbors.KNeighborsClassifier", weights=lambda d: d), "n_neighbors", "holds a lambda"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(estimator, parameter, message):
    with pytest.raises(BestkError, match=message):
        own(estimator, parameter, 1)


def test_estimators_that_share_a_generator_in_c_are_repeatable_on_threads():
    learner, table = own(make("svm.LinearSVC", dual=True, max_iter=200), "C", 10), mixed_table(2000, 2)
    with ThreadPoolExecutor(3) as pool:
        outputs = list(pool.map(lambda _: fit(learner, table).predict(table.x[:5]), range(6)))
    assert all(np.array_equal(outputs[0], other) for other in outputs)
