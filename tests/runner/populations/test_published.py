"""The figures that Breiman et al. (1984) and the course give for these populations."""

import numpy as np
import pytest

from learners.core.sample import Sample
from learners.tree.learner import Tree
from runner.config.schema import Builder
from runner.data.dataset import DataSource
from runner.populations.led import Led
from runner.populations.waveform import Waveform
from tests.tables import default_loss


def fit(population, seed=0):
    dataset = population.load(seed)
    loss = default_loss(dataset.table)
    path = Tree(criterion="gini").fit(Sample.whole(dataset.table), loss, None, np.random.default_rng(0))
    return dataset, loss, path


def test_answering_machine():
    dataset, loss, path = fit(Builder().build(DataSource, "answering_machine", "data")[0])
    summary = dataset.truth.summary(loss, path)
    assert summary["rules"] == {"majority": 0.4, "maximum_likelihood": 0.35, "bayes": 0.35}
    assert summary["bayes_error"] == 0.35
    assert summary["exact"]
    informed = {"machine = yes": "rich", "machine = no": "not_rich"}
    assert summary["decisions"] == {
        "majority": dict.fromkeys(informed, "not_rich"),
        "maximum_likelihood": informed,
        "bayes": informed,
    }
    assert dataset.truth.errors(path, loss) == pytest.approx([0.4, 0.35])


@pytest.mark.parametrize("noise_columns", [0, 17])
def test_led_bayes_error(noise_columns):
    dataset, loss, path = fit(Led(noise_columns=noise_columns))
    summary = dataset.truth.summary(loss, path)
    assert dataset.table.x.shape == (200, 7 + noise_columns)
    assert summary["bayes_error"] == pytest.approx(0.25997752, abs=1e-10)
    assert summary["rules"] == pytest.approx({"majority": 0.9, "maximum_likelihood": 0.25997752, "bayes": 0.25997752})
    assert summary["exact"]


def test_led_digits_without_faults():
    table = Led(flip=0, noise_columns=0).load(0).table
    shown = {
        table.schema.target.labels[y]: "".join(f"{cell:.0f}" for cell in x)
        for x, y in zip(table.x, table.y, strict=True)
    }
    assert " ".join(shown[digit] for digit in range(10)) == (
        "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
    )


def test_the_published_led_trees_are_typical_of_ours():
    """Published, from one sample: the best tree has 10 leaves and errs 0.30; the full one has 71 and errs 0.42."""
    found = []
    for seed in range(100):
        dataset, loss, path = fit(Led(), seed)
        true = dataset.truth.errors(path, loss)
        whole = Sample.whole(dataset.table)
        assert path.sum_losses(whole, loss, np.zeros(200, int), 1)[0, -1] == 0
        found.append((path.grid.k[true.argmin()], true.min(), path.grid.k[-1], true[-1]))
    low, middle, high = np.quantile(found, [0.025, 0.5, 0.975], axis=0)
    published = np.array([10, 0.30, 71, 0.42])
    assert (low <= published).all()
    assert (published <= high).all()
    assert middle == pytest.approx(published, rel=0.2)


def test_waveform():
    """Published: a Bayes error of about 0.14, and about 0.28 for a pruned tree from 300 rows."""
    fits = [fit(Waveform(), seed) for seed in range(10)]
    dataset, loss, path = fits[0]
    assert dataset.table.x.shape == (300, 21)
    assert dataset.truth.summary(loss, path) == {
        "bayes_error": pytest.approx(0.14, abs=0.01),
        "exact": False,
        "fresh_rows": 100_000,
        "rules": None,
        "decisions": None,
    }
    best = [dataset.truth.errors(path, loss).min() for dataset, loss, path in fits]
    assert np.mean(best) == pytest.approx(0.28, abs=0.015)


def test_the_waveform_posterior_is_that_of_the_rows_drawn():
    x, y = Waveform().draw(40_000, np.random.default_rng(1))
    posterior = Waveform().posterior(x)
    assert np.mean(posterior.argmax(axis=1) == y) == pytest.approx(posterior.max(axis=1).mean(), abs=0.005)
