"""Models whose answers are known: a tree grown in full gives back the labels that it was grown on."""

import numpy as np
import pandas as pd

from learners.core.sample import Sample
from learners.tree.learner import Tree
from runner.data.sources import File, Frame
from runner.results.model import Model
from tests.tables import default_loss


def patients():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"{row:04}" for row in range(90)],
            "weight": rng.normal(70, 9, 90).round(2),
            "ward": rng.choice(["01", "02", "03"], 90),
            "smokes": rng.random(90) < 0.5,
            "seen": pd.to_datetime(rng.integers(18_000, 19_000, 90), unit="D"),
            "y": rng.choice(["None", "Mild", "Severe"], 90),
        }
    )


def grown_model(table, target="y", **options):
    is_frame = isinstance(table, pd.DataFrame)
    source = Frame(table, target=target, **options) if is_frame else File(path=str(table), target=target, **options)
    dataset = source.load(0)
    loss = default_loss(dataset.table)
    path = Tree().fit(Sample.whole(dataset.table), loss, None, np.random.default_rng(0))
    return Model(dataset.table.schema, loss, path.at(len(path.grid) - 1), dataset.spelling)
