"""A population with every kind of column, and runs on it."""

import functools

import numpy as np
import pandas as pd

import bestk

TARGETS = ["sick", "grade", "cost", "tired"]
FEATURES = ["dose", "noise", "town", "seen"]


def rows(n, seed, dose=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "dose": rng.normal(dose, size=n),
            "noise": rng.exponential(size=n),
            "town": rng.choice(["north", "south", "NA"], n),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, n), "D"),
        }
    )
    risk = frame["dose"] + (frame["town"] == "north") + rng.normal(size=n)
    frame["sick"], frame["tired"] = np.where(risk > 1.2, "yes", "no"), frame["dose"] + rng.normal(size=n) > 0
    frame["grade"], frame["cost"] = np.digitize(risk, [0, 1.5]) * 10, np.exp(risk / 2)
    return frame.assign(w=rng.uniform(0.1, 3, n), patient=[f"p{seed}-{row // 4}" for row in range(n)])


@functools.cache
def result_of(target, *words):
    target = list(target) if isinstance(target, tuple) else [target]
    named = [word.partition("=")[2] for word in words if word.startswith(("data.weight", "data.group"))]
    frame = rows(400, 0)[[*FEATURES, *target, *named]]
    return bestk.run("assessment=bbc", "n_jobs=1", *words, data=frame, target=target, record=False)
