"""The tables that are timed: drawn from a seed, or read from CSV files whose last column is the target."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

TARGET = "outcome"
SHAPES = {
    "continuous": (20, 2),
    "binary": (50, 2),
    "small integers": (16, 10),
    "nominal": (12, 2),
    "wide binary": (200, 3),
    "very wide": (20_000, 2),
}
CURVE_TABLES = (
    *((shape, rows) for shape in ("continuous", "binary", "small integers", "nominal") for rows in (4_000, 100_000)),
    ("wide binary", 3_000),
)


def drawn(shape: str, rows: int, seed: int, regression: bool = False, missing: float = 0) -> pd.DataFrame:
    """The target follows five columns and one interaction, with noise enough to grow a large tree."""
    n_columns, n_classes = SHAPES[shape]
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, n_columns))
    if shape not in ("continuous", "very wide"):
        x = (x > 0).astype(int) if shape.endswith("binary") else np.clip(2.5 * x + 8, 0, 15).astype(int)
    used = (x[:, :7] - x[:, :7].mean(axis=0)) / x[:, :7].std(axis=0)
    score = used[:, :5].sum(axis=1) + used[:, 5] * used[:, 6] + rng.normal(size=rows)
    frame = pd.DataFrame(x, columns=[f"x{index}" for index in range(n_columns)])
    if shape == "nominal":
        frame = frame.apply(lambda column: pd.Series(rng.permutation(list("abcdefghijklmnop"))[column]))
    if missing:
        frame = frame.mask(rng.random(frame.shape) < missing)
    classes = np.digitize(score, np.quantile(score, np.arange(1, n_classes) / n_classes))
    frame[TARGET] = score if regression else np.array([f"c{code}" for code in range(n_classes)])[classes]
    return frame


def with_stores(rows: int, n_stores: int, seed: int) -> pd.DataFrame:
    """A continuous table whose first column, which matters, is known only by the name of a store."""
    frame = drawn("continuous", rows, seed)
    store = np.random.default_rng(seed).permutation(n_stores)[pd.qcut(frame["x0"], n_stores, labels=False)]
    return frame.assign(x0=np.char.add("store ", store.astype(str)))


def curve_tables(seed: int, files: list[Path]) -> Iterator[tuple[str, pd.DataFrame]]:
    """The files, or else drawn tables."""
    for shape, rows in () if files else CURVE_TABLES:
        yield describe(shape, frame := drawn(shape, rows, seed)), frame
    for path in files:
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        yield describe(path.name.split(".")[0], frame), frame.rename(columns={frame.columns[-1]: TARGET})


def describe(name: str, frame: pd.DataFrame) -> str:
    return f"{name}, {len(frame):,} x {frame.shape[1] - 1}"


def as_numbers(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """(x, y, the nominal columns), with levels and classes as codes: the form in which peers are fastest."""
    nominal = [index for index, name in enumerate(frame) if not pd.api.types.is_numeric_dtype(frame[name])]
    cells = [
        pd.factorize(frame[name])[0] if index in nominal else frame[name].to_numpy() for index, name in enumerate(frame)
    ]
    return np.column_stack(cells[:-1]).astype(np.float32), cells[-1], [i for i in nominal if i < len(cells) - 1]
