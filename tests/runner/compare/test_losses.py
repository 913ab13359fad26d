"""Sweeps under losses that are scores, or that leave something open."""

import numpy as np
import pandas as pd
import pytest

import bestk

QUICK = ["estimator.folds=3", "estimator.repeats=1", "assessment=bbc"]


def sweep(*words, target="y"):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 150))
    columns = {"y": np.where(a + 0.5 * rng.normal(size=150) > 0.5, "ill", "well"), "amount": np.exp(a + b / 4)}
    columns |= {"p": a > 0, "q": a + b > 0}
    frame = pd.DataFrame({"a": a, "b": b} | {name: columns[name] for name in np.atleast_1d(target).tolist()})
    frame["w"] = rng.integers(1, 5, 150)
    return bestk.sweep(*QUICK, *words, data=frame, target=target, record=False)


@pytest.mark.parametrize("loss", ["auc", "average_precision", "f1"])
def test_a_score_is_stored_as_an_error_and_shown_as_a_score(loss):
    board = sweep("learner=majority,lda", f"loss={loss}")
    (group,) = board.to_dict()["groups"]
    assert [entry["name"] for entry in group["entries"]] == ["lda", "majority"]
    real = group["winner"]["real_error"]
    shown = f"of {1 - real['estimate']:.3f} (95% interval {1 - real['high']:.3f} to {1 - real['low']:.3f})"
    assert real["estimate"] < 0.35 and shown in repr(board)


@pytest.mark.parametrize(
    ("words", "target", "titles"),
    [
        (["data.weight=null,w"], "y", ["150 rows, target y", "150 rows weighted by w, target y"]),
        (["loss=f1", "data.positive=ill,well,null"], "y", ["F1 of ill", "F1 of well"]),
        (["loss=quantile", "loss.level=0.1,0.9"], "amount", ["quantile loss at 0.1", "quantile loss at 0.9"]),
    ],
)
def test_weights_the_positive_class_and_the_level_each_make_another_problem(words, target, titles):
    board = sweep(*words, target=target)
    assert len(board.to_dict()["groups"]) == 2 and board.to_dict()["best"] is None
    assert all(title in repr(board) for title in titles)


def test_several_labels_are_ranked_under_each_of_their_losses():
    board = sweep("learner=majority,knn", "loss=hamming,subset,f1", target=["p", "q"])
    winners = {group["loss"]: group["winner"]["name"] for group in board.to_dict()["groups"]}
    assert winners == dict.fromkeys(["hamming", "subset", "f1"], "knn")
    assert all(words in repr(board) for words in ("real label error", "real row error", "real F1"))
