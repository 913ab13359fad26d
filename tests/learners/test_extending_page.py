"""The examples of docs/extending.md, from the page's own text to predictions in another process."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import bestk
from learners.store.own_code import locate
from tests.commands import call_bestk, run_bestk
from tests.fits import fit
from tests.tables import table_of

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["components", "nearest_mean"])
def test_an_example_runs_and_its_stored_model_predicts(folder, capsys, learner):
    wine = load_wine(as_frame=True)
    labels = wine.target_names[wine.target]
    wine.data.assign(grape=labels).to_csv("wine.csv", index=False)
    wine.data.to_csv("new.csv", index=False)
    quick = "estimator=holdout", "assessment=none", "tracking=none"
    status, said = call_bestk(
        capsys, "--config-dir", "my_conf", "wine.csv", "data.target=grape", f"learner={learner}", *quick
    )
    assert status == 0, said

    done = run_bestk("predict", "latest", "new.csv", "-o", "predictions.csv", cwd=folder)
    assert done.returncode == 0, done.stderr
    predicted = pd.read_csv("predictions.csv").iloc[:, -1]
    [result] = folder.glob("outputs/**/result.json")
    assert predicted.tolist() == list(bestk.load(result.parent).predict(wine.data))
    assert (predicted == labels).mean() > 0.9


def test_the_example_learner_uses_many_rare_levels_without_memorising_them(folder):
    rng, town = np.random.default_rng(0), np.arange(4000) % 250
    x = rng.normal(size=4000)
    y = x + rng.normal(size=250)[town] + rng.normal(size=4000) > 0
    table = table_of(np.column_stack([x, town]), y, {1: 250})
    path = fit(locate("nearest_mean.NearestMean")(), table, np.arange(4000) < 1000)
    is_wrong = path.predict(table.x).argmax(axis=2) != table.y[:, None]
    apparent, fresh = is_wrong[:1000].mean(axis=0), is_wrong[1000:].mean(axis=0)
    assert fresh[-1] < fresh[0] - 0.02 and apparent[-1] > fresh[-1] - 0.03
