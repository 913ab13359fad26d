"""Records and models for tests of what is shown, made without running a study."""

from types import SimpleNamespace

import numpy as np

from learners.core.predictor import OutlineNode
from learners.core.schema import Column, Schema
from learners.core.target import Classes
from runner.study.fields import Diagnostics

NO_SCORES = dict.fromkeys(Diagnostics.__annotations__)


def record_of(k=(1, 2, 4, 8, 16), estimated=(0.5, 0.31, 0.3, 0.31, 0.4), se=0.02, data=None, **changes):
    """The least error is chosen. None in `estimated` is a k that could not be fitted."""
    curve = [
        {"k": value, "apparent": error and error / 2, "estimated": error, "se": error and se, "true": None}
        for value, error in zip(k, estimated, strict=True)
    ]
    fitted = [point for point in curve if point["estimated"] is not None]
    chosen = min(fitted, key=lambda point: point["estimated"])
    flat = [point["k"] for point in fitted if point["estimated"] <= chosen["estimated"] + se]
    summary = {
        "name": "patients.csv", "source": None, "digest": "0", "rows": 200, "target": "diagnosis",
        "task": "classification", "numeric": ["age"], "nominal": ["ward"], "ignored": {},
        "classes": {"ill": 100, "well": 100}, "missing_cells": 0, "unlabelled_rows": 0, "group": None, "time": None,
        "notes": [], "text": [], "weight": None, "labels": None, "positive": None,
    }  # fmt: skip
    run = {
        "options": {"learner": "tree", "selection": "min"}, "overrides": [], "command": "bestk patients.csv", "seed": 0,
        "fingerprint": "0", "versions": {"bestk": "0"}, "started": "2020-01-01T00:00:00Z", "seconds": 1, "sweep": None,
    }  # fmt: skip
    return {
        "format": 2,
        "data": summary | (data or {}),
        "run": run,
        "loss": "zero_one",
        "measure": "leaves",
        "curve": curve,
        "chosen": {"learner": "tree"} | {name: chosen[name] for name in ("k", "apparent", "estimated", "true")},
        "search": [entry_of("tree", chosen["k"], chosen["estimated"], "chosen")],
        "signal": "found" if changes.get("beats_baseline", True) else "none",
        "goal": {
            "positive": None,
            "positive_is_default": False,
            "thresholds": None,
            "level": None,
            "calibrated": False,
        },
        "coefficients": None,
        "rare_class": None,
        "unseen_subjects": None,
        "flat_region": {"simplest": flat[0], "most_complex": flat[-1]},
        "stability": {"same": 0.4, "in_flat_region": 0.9, "low": flat[0], "high": flat[-1]},
        "real_error": {"estimate": 0.32, "low": 0.25, "high": 0.39, "method": "bbc"},
        "baseline": 0.5,
        "beats_baseline": True,
        "resampling": {"description": "10-fold cross-validation", "splits": 10, "optimistic": False},
        "diagnostics": class_scores(["ill", "well"]),
        "pairing": None,
        "population": None,
        "fit_seconds": 0.01,
        "warnings": [],
        "importances": {"age": 0.75, "ward": 0.25},
        "model_bytes": 1000,
        "mlflow_run_id": None,
    } | changes


def entry_of(learner, k, estimated, status, **settings):
    found = {"measure": "leaves", "k": k, "estimated": estimated, "status": status}
    return {"learner": learner, "settings": settings} | found


def class_scores(labels):
    confusion = np.eye(len(labels)) * 70
    confusion[0, 1] = 33
    per_class = {label: {"precision": 0.625, "recall": 0.875} for label in labels}
    scores = NO_SCORES | {
        "labels": labels,
        "confusion": confusion.tolist(),
        "per_class": per_class,
        "auc": 0.789,
    }
    return scores | {"rmse": None, "mae": None, "r2": None}


def known_population(record):
    for point in (*record["curve"], record["chosen"]):
        point["true"] = point["estimated"] and point["estimated"] + 0.05
    rules = {"majority": 0.4, "maximum_likelihood": 0.36, "bayes": 0.26}
    decisions = {rule: {"ward = a": "well", "ward = b": "well" if rule == "majority" else "ill"} for rule in rules}
    population = {"bayes_error": 0.26, "exact": True, "rules": rules, "decisions": decisions, "fresh_rows": None}
    return record | {"population": population}


def ranking_record():
    curves = {
        "label": "ill",
        "share": 0.3,
        "roc": [(0, 0), (0, 0.4), (0.2, 0.8), (1, 1)],
        "precision_recall": [(0.4, 1), (0.8, 0.63), (1, 0.3)],
        "calibration": [(0.1, 0.12, 0.5), (0.6, 0.55, 0.5)],
    }
    record = record_of(loss="auc", diagnostics=class_scores(["ill", "well"]) | {"curves": [curves]})
    return record | {"goal": record["goal"] | {"positive": "ill", "positive_is_default": True}}


def prices_record():
    bands = [
        {"predicted": price, "actual": 1.1 * price, "low": price / 2, "high": 2 * price, "miss": price / 5}
        for price in (1e5, 3e5, 9e5)
    ]
    misses = {"half": 40_000, "nine_in_ten": 150_000, "bands": bands}
    return record_of(
        estimated=(6e10, 2e10, 9e9, 1e10, 2e10),
        se=1e9,
        loss="squared",
        data={"task": "regression", "target": "price", "classes": None},
        real_error={"estimate": 9.212e9, "low": 6.4e9, "high": 1.2e10, "method": "bbc"},
        baseline=6e10,
        diagnostics=NO_SCORES | {"rmse": 95_000, "mae": 61_000, "r2": 0.85, "misses": misses},
    )


def labels_record():
    per_label = {
        label: {"share": 0.2, "error": 0.1, "precision": 0.7, "recall": recall, "f1": 0.654, "auc": None}
        for label, recall in {"fever": 0.9, "rash": 0.4, "cough": None}.items()
    }
    return record_of(loss="hamming", data={"classes": None}, diagnostics=NO_SCORES | {"per_label": per_label})


def long_record(size=30_000):
    k = np.arange(1, size + 1)
    return record_of(k.tolist(), (0.2 + 0.01 * np.log(k / 777) ** 2).tolist(), se=0.001)


def stump(left="age <= 40 *", right="age > 40", labels=("well", "ill")):
    return [
        OutlineNode(0, "", labels[0], 200, 0.5, False),
        OutlineNode(1, left, labels[0], 120, 0.75, True),
        OutlineNode(1, right, labels[1], 80, 0.875, True),
    ]


def schema_of(*columns):
    return Schema(columns or (Column("age"), Column("ward", ("a", "b"))), Classes("diagnosis", ("ill", "well")))


def model_of(outline):
    return SimpleNamespace(
        schema=schema_of(),
        loss=None,
        spelling=None,
        predictor=SimpleNamespace(kind="drawn", outline=lambda schema, loss: outline),
    )
