"""One fit of FLAML or AutoGluon, for benchmarks/automl.py. It runs in their own environment, without bestk.

python automl_peers.py PEER TRAIN.csv TEST.csv ANSWER.json
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

FLAML_SECONDS = 30


def flaml(train, test, target, has_classes):
    from flaml import AutoML

    automl, started = AutoML(), time.perf_counter()
    task, metric = ("classification", "accuracy") if has_classes else ("regression", "mse")
    automl.fit(dataframe=train, label=target, task=task, metric=metric, time_budget=FLAML_SECONDS, seed=0, verbose=0)
    return time.perf_counter() - started, automl.best_loss, automl.predict(test)


def autogluon(train, test, target, has_classes):
    import catboost  # noqa: F401  (so that no import is timed)
    import lightgbm  # noqa: F401
    import xgboost  # noqa: F401
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as folder:
        kind = {"eval_metric": "accuracy"} if has_classes else {"eval_metric": "mse", "problem_type": "regression"}
        predictor, started = TabularPredictor(target, path=folder, verbosity=0, **kind), time.perf_counter()
        predictor.fit(train, presets="medium", excluded_model_types=["NN_TORCH", "FASTAI"], num_gpus=0)
        seconds, score = time.perf_counter() - started, predictor.leaderboard()["score_val"].max()
        return seconds, 1 - score if has_classes else -score, predictor.predict(test)


if __name__ == "__main__":
    peer, train_file, test_file, answer_file = sys.argv[1:]
    train, test = pd.read_csv(train_file), pd.read_csv(test_file)
    target = train.columns[-1]
    has_classes = not pd.api.types.is_numeric_dtype(train[target])
    fit = {"flaml": flaml, "autogluon": autogluon}[peer]
    seconds, stated, predictions = fit(train, test.drop(columns=target), target, has_classes)
    answer = {"seconds": seconds, "cpu": time.process_time(), "stated": float(stated)}
    Path(answer_file).write_text(json.dumps(answer | {"predictions": pd.Series(predictions).tolist()}))
