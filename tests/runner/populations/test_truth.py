import itertools
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from learners.core.contract import Family, Grid, SeparateModels
from learners.core.errors import BestkError
from learners.core.loss import CostLoss, DistanceLoss, LogLoss
from learners.core.sample import Sample
from learners.core.target import Amount
from learners.tree.learner import ID3, Tree
from runner.populations import mixture
from runner.populations.led import Led
from runner.populations.population import Population
from runner.populations.written import Written

CASES = (
    {
        "probability": 0.5,
        "y": {1: 0.9, 4: 0.1},
        "a": {"p": 0.7, "q": 0.299, "rare": 0.001},
        "b": {0: 0.6, 1.5: 0.3, 7: 0.1},
    },
    {"probability": 0.3, "y": 4, "a": {"q": 0.5, "r": 0.5}, "b": {0: 0.1, 1.5: 0.3, 7: 0.6}},
    {"probability": 0.19, "y": {9: 0.8, 1: 0.2}, "a": {"p": 0.2, "r": 0.8}, "b": {1.5: 0.5, 7: 0.5}},
    {"probability": 0.01, "y": 2, "a": "s", "b": {0: 0.5, 7: 0.5}},
)
COSTS = np.array([[0, 1, 5, 2], [3, 0, 1, 1], [1, 9, 0, 4], [2, 2, 1, 0.0]])
LOSSES = [
    CostLoss.zero_one(4),
    CostLoss("costs", COSTS),
    CostLoss("balanced", 1 - np.eye(4), np.array([1, 0, 3, 2.0])),
    LogLoss(),
    DistanceLoss("squared"),
    DistanceLoss("absolute"),
]


def fitted(population, loss, learner=None, seed=0):
    dataset = population.load(seed)
    return dataset, (learner or Tree()).fit(Sample.whole(dataset.table), loss, None, np.random.default_rng(0))


def written(loss, **changes):
    task = "regression" if isinstance(loss, DistanceLoss) else "classification"
    return Written(**{"cases": CASES, "target": "y", "rows": 40, "task": task} | changes)


def every_row():
    for case in CASES:
        chances = [value.items() if isinstance(value, dict) else [(value, 1)] for value in map(case.get, "aby")]
        for (a, pa), (b, pb), (y, py) in itertools.product(*chances):
            yield a, b, y, case["probability"] * pa * pb * py


def errors_by_hand(path, schema, loss):
    errors = np.zeros(len(path.grid))
    for a, b, y, probability in every_row():
        outputs = path.predict(np.array([[schema.columns[0].levels.index(a), b]], float))[0]
        truth = np.array(y if isinstance(schema.target, Amount) else schema.target.labels.index(y))
        if loss.name == "balanced":
            prior = sum(p for _, _, label, p in every_row() if label == y)
            errors += probability / prior / 4 * (loss.decide(outputs) != truth)
        else:
            errors += probability * loss.per_row(outputs, truth)
    return errors


def hidden(path):
    """The same models, no longer known to be trees."""

    @dataclass
    class Opaque:
        predict: object

    models = [Opaque(path.at(position).predict) for position in range(len(path.grid))]
    return SeparateModels(path.grid, models, path.at(0).outputs.shape[1])


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)
@pytest.mark.parametrize("way", ["listed", "by leaves", "sampled"])
def test_true_errors_equal_a_sum_by_hand(loss, way, monkeypatch):
    """The sample lacks a class and two levels, and its table has put the classes in another order."""
    if way != "listed":
        monkeypatch.setattr(mixture, "MOST_CELLS", 0)
    population = written(loss)
    dataset, path = fitted(population, loss)
    schema = dataset.table.schema
    assert len(np.unique(dataset.table.x[:, 0])) < len(schema.columns[0].levels)
    if schema.target.labels:
        assert dataset.summary["classes"]["2"] == 0
        assert "No row of class 2" in dataset.warnings[0]
        assert schema.target.labels != population.classes
    scored = hidden(path) if way == "sampled" else path
    summary, expected = dataset.truth.summary(loss, scored), errors_by_hand(path, schema, loss)
    assert dataset.truth.errors(scored, loss) == pytest.approx(expected, rel=0.04 if way == "sampled" else 1e-12)
    assert (summary["exact"], summary["fresh_rows"]) == ((False, 20_000) if way == "sampled" else (True, None))
    assert summary["bayes_error"] == summary["rules"]["bayes"] == min(summary["rules"].values()) <= expected.min()


@pytest.mark.parametrize("learner", [ID3(), Tree(family=Family("min_leaf")), Tree(family=Family("depth"))])
def test_errors_by_leaves_equal_those_over_every_row(learner, monkeypatch):
    loss = CostLoss.zero_one(10)
    dataset, path = fitted(Led(noise_columns=3), loss, learner)
    listed = dataset.truth.errors(path, loss)
    monkeypatch.setattr(mixture, "MOST_CELLS", 0)
    assert Led(noise_columns=3).mixture.cells is None
    assert Led(noise_columns=3).load(0).truth.errors(path, loss) == pytest.approx(listed, abs=1e-12)


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)
def test_a_tree_from_many_rows_comes_down_to_the_bayes_error(loss):
    dataset, path = fitted(written(loss, rows=30_000), loss)
    if loss.name == "balanced":
        counts = np.bincount(dataset.table.y)
        loss = CostLoss("balanced", 1 - np.eye(4), counts.sum() / 4 / counts)
        dataset, path = fitted(written(loss, rows=30_000), loss)
    errors, rules = dataset.truth.errors(path, loss), dataset.truth.summary(loss, path)["rules"]
    assert errors[0] == pytest.approx(rules["majority"], rel=0.002)
    assert errors[-1] == pytest.approx(rules["bayes"], rel=0.005)


def test_maximum_likelihood_ignores_how_rare_a_class_is():
    cases = (
        {"probability": 0.01, "class": "engineer", "machine": "has"},
        {"probability": 0.99, "class": "other", "machine": {"has": 0.5, "lacks": 0.5}},
    )
    loss = CostLoss.zero_one(2)
    dataset, path = fitted(Written(cases=cases, rows=2000), loss)
    summary = dataset.truth.summary(loss, path)
    assert summary["rules"] == {"majority": 0.01, "maximum_likelihood": 0.495, "bayes": 0.01}
    assert summary["decisions"]["maximum_likelihood"]["machine = has"] == "engineer"
    assert summary["decisions"]["bayes"]["machine = has"] == "other"


@dataclass(frozen=True, kw_only=True)
class TwoNormals(Population):
    classes = ("left", "right")

    def draw(self, n_rows, rng):
        y = rng.integers(2, size=n_rows)
        return (2.0 * y - 1 + rng.normal(size=n_rows))[:, None], y

    def posterior(self, x):
        right = 1 / (1 + np.exp(-2 * x))
        return np.hstack([1 - right, right])


@dataclass(frozen=True, kw_only=True)
class Line(Population):
    classes = None

    def draw(self, n_rows, rng):
        x = rng.random((n_rows, 1))
        return x, 6 * x[:, 0] + rng.normal(size=n_rows)


def test_a_new_population_needs_only_a_way_to_draw():
    loss = DistanceLoss("squared")
    dataset, path = fitted(Line(), loss)
    assert dataset.truth.errors(path, loss)[0] == pytest.approx(36 / 12 + 1, rel=0.03)
    assert dataset.truth.summary(loss, path)["bayes_error"] is None


def test_a_measured_error_never_falls_below_the_bayes_error(monkeypatch):
    loss = CostLoss.zero_one(2)
    dataset, path = fitted(TwoNormals(), loss)
    bayes = dataset.truth.summary(loss, path)["bayes_error"]
    assert bayes == pytest.approx(0.15866, abs=0.002)
    monkeypatch.setattr(SeparateModels, "sum_losses", lambda *arguments: np.zeros((1, 1)))
    assert dataset.truth.errors(SeparateModels(Grid(np.ones(1)), [None], 2), loss) == [bayes]


def test_the_seed_decides_the_rows():
    digests = [Led(rows=50).load(seed).summary["digest"] for seed in (0, 0, 1)]
    assert digests[0] == digests[1] != digests[2]


def test_a_draw_of_one_class_is_refused():
    cases = ({"probability": 0.9999, "class": "a", "x": 1}, {"probability": 0.0001, "class": "b", "x": 2})
    with pytest.raises(BestkError, match=r"same class.*Raise data\.rows"):
        Written(cases=cases, rows=5).load(0)


def test_drawing_rows_imports_nothing_heavy():
    script = (
        "import sys; from runner.populations import led, waveform, written\n"
        "led.Led().load(0); waveform.Waveform().load(0)\n"
        "print(sorted({'pandas', 'numba', 'scipy', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
