from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from learners.core.errors import BestkError
from learners.core.loss import CostLoss, LogLoss
from learners.scikit.own import ScikitLearn
from learners.store import load_predictor, save_predictor
from tests.fits import cross_validated, fit, labels
from tests.tables import mixed_table, table_of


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
    "stacking": own(make("ensemble.StackingClassifier", [["model", LOGISTIC]], cv=2), "model__C", 1),
    "tuple": own(
        make("pipeline.make_pipeline", make("preprocessing.MinMaxScaler", feature_range=[-1, 1]), LOGISTIC),
        "logisticregression__C",
        1,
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
        (make("cluster.KMeans"), "n_clusters", "is a clusterer, which does not learn the target"),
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


def three_classes(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(60, 2))
    y = np.array(["low", "mid", "high"])[np.digitize(x[:, 0] + 0.3 * rng.normal(size=60), [-0.4, 0.4])]
    return x, y, table_of(x, y)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("cls", "settings"),
    [(LogisticRegression, {"class_weight": {"mid": 9}}), (LinearDiscriminantAnalysis, {"priors": [0.7, 0.2, 0.1]})],
)
def test_a_setting_for_each_class_means_what_it_does_in_scikit_learn(cls, settings, seed):
    x, y, table = three_classes(seed)
    learner = own({"_target_": f"{cls.__module__}.{cls.__name__}", **settings}, "tol", 1e-8, inputs="unscaled")
    outputs = fit(learner, table).at(0).predict(x)[:, np.argsort(table.schema.target.labels)]
    np.testing.assert_allclose(outputs, cls(tol=1e-8, **settings).fit(x, y).predict_proba(x), atol=1e-6)


def test_a_weight_for_a_class_that_the_table_lacks_is_refused():
    with pytest.raises(BestkError, match=r"class_weight names '0'.*high, low, mid"):
        fit(own({**LOGISTIC, "class_weight": {0: 9}}, "C", 1), three_classes(0)[2])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("loss", [None, LogLoss()])
def test_scores_reach_the_right_classes_even_if_asked_for_by_pairs(loss, seed):
    x, y, table = three_classes(seed)
    model = fit(own(make("svm.SVC", decision_function_shape="ovo"), "C", 1), table, loss=loss).at(0)
    assert (labels(table, model.predict(x)) == y).mean() > 0.7


READY_MADE = LogisticRegression(C=5)


def test_an_estimator_that_is_built_already_serves_and_is_left_as_it_was():
    learner = own({"_target_": f"{__name__}.READY_MADE", "max_iter": 50}, "C", 2)
    fitted = fit(learner, mixed_table()).at(0).fitted.estimator
    assert (fitted.C, fitted.max_iter, READY_MADE.C, READY_MADE.max_iter) == (2, 50, 5, 100)


def balanced_error(estimator, parameter):
    """On fresh rows. The least that any rule can have is 0.227."""
    rng, y = np.random.default_rng(0), np.arange(6000) % 15 == 0
    table = table_of(1.5 * y + rng.normal(size=len(y)), y)
    weights = len(y) / (2 * np.bincount(table.y))
    loss = CostLoss("balanced", 1 - np.eye(2), weights)
    model = fit(own(estimator, parameter, 0.001), table, np.arange(len(y)) < 1500, loss).at(0)
    return np.average(loss.per_row(model.predict(table.x), table.y)[1500:], weights=weights[table.y[1500:]]), model


@pytest.mark.parametrize(
    ("estimator", "parameter"),
    [
        ({**LOGISTIC, "class_weight": "balanced"}, "tol"),
        ({**LOGISTIC, "class_weight": {True: 50}}, "tol"),
        (make("pipeline.Pipeline", [["model", {**LOGISTIC, "class_weight": "balanced"}]]), "model__tol"),
        (make("discriminant_analysis.LinearDiscriminantAnalysis", priors=[0.5, 0.5]), "tol"),
        (make("svm.LinearSVC", class_weight="balanced"), "tol"),
        (make("calibration.CalibratedClassifierCV", {**LOGISTIC, "class_weight": "balanced"}), "estimator__tol"),
    ],
)
def test_an_estimators_own_weights_do_not_count_twice_under_balanced_loss(estimator, parameter):
    assert balanced_error(estimator, parameter)[0] < 0.26


def test_an_estimator_without_weights_is_left_as_it_is():
    error, model = balanced_error(LOGISTIC, "tol")
    assert error < 0.26 and model.class_factors is None


@pytest.mark.parametrize("library", ["sklearn.ensemble.HistGradientBoostingClassifier", "lightgbm.LGBMClassifier"])
def test_a_frame_serves_estimators_that_take_levels_only_as_categoricals(library, tmp_path):
    pytest.importorskip(library.partition(".")[0])
    learner, table = own({"_target_": library}, "learning_rate", 0.1, inputs="frame"), mixed_table(classes=2)
    assert cross_validated(learner, table, 2)[1] < 0.3
    model = fit(learner, table).at(0)
    save_predictor(model, tmp_path)
    np.testing.assert_array_equal(load_predictor(tmp_path, table.schema).predict(table.x), model.predict(table.x))


def test_a_frame_holds_levels_as_text_where_that_serves():
    table = mixed_table(classes=2)
    assert fit(ESTIMATORS["frame"], table).at(0).inputs.apply(table.x)["x3"].dtype == object


SHUFFLED = make("model_selection.KFold", 3, shuffle=True)
BY_TARGET = make("compose.ColumnTransformer", [["levels", make("preprocessing.TargetEncoder"), [3, 4]]])


@pytest.mark.parametrize(
    "estimator",
    [
        make("pipeline.Pipeline", [["encoder", BY_TARGET], ["model", LOGISTIC]]),
        make("ensemble.StackingClassifier", [["model", LOGISTIC]], cv=SHUFFLED),
    ],
)
def test_randomness_that_no_parameter_seeds_is_repeatable_even_on_threads(estimator):
    learner, table = own(estimator, "model__C", 1), mixed_table(classes=2)
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    with ThreadPoolExecutor(3) as pool:
        outputs = list(pool.map(lambda _: fit(learner, table).predict(table.x), range(6)))
    assert all(np.array_equal(outputs[0], other) for other in outputs)
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002
    np.random.random(1000)  # noqa: NPY002
    np.testing.assert_array_equal(fit(learner, table).predict(table.x), outputs[0])


def test_unscaled_inputs_stay_fit_for_an_estimator_of_counts():
    rng, level = np.random.default_rng(0), np.arange(400) % 40
    table = table_of(np.column_stack([rng.poisson(3, 400), level]), level % 3, {1: 40})
    assert cross_validated(own(make("naive_bayes.MultinomialNB"), "alpha", 1, inputs="unscaled"), table)[1] < 0.05
