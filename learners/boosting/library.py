"""All that is asked of LightGBM: to grow trees, and to say what they are."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from learners.boosting.trees import LEVEL_WORDS, Trees
from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.quiet import quiet_libraries

# One thread, since folds run side by side, and so that the sums come in the same order on any machine.
ALWAYS = {"num_threads": 1, "deterministic": True, "force_row_wise": True, "verbosity": -1, "min_data_in_bin": 1}
ROUNDS_BETWEEN_LOOKS, LEAST_PATIENCE = 5, 20
NEGLIGIBLE_GAIN = 0.003
# Where classes can be told apart, their loss creeps down for ever and no answer changes. So a gain on all the watched
# rows together must also reach this share of one row's first loss.
LEAST_GAIN_IN_ROWS = 0.1
# The bits of a node's `decision_type`.
IS_NOMINAL, MISSING_GO_LEFT, SAW_MISSING = 1, 2, 8


class Rows(NamedTuple):
    x: Floats
    y: Floats
    weights: Floats | None


def grow(settings: dict[str, Any], rows: Rows, nominal: list[int], rounds: int, watched: Rows | None = None) -> Trees:
    """With `watched` rows, it stops soon after their loss has ceased to fall."""
    lightgbm, settings = _library(), settings | ALWAYS
    with quiet_libraries():
        data = lightgbm.Dataset(rows.x, rows.y, weight=rows.weights, categorical_feature=nominal, params=settings)
        booster = lightgbm.Booster(settings, data)
        if watched:
            booster.add_valid(data.create_valid(watched.x, watched.y, weight=watched.weights), "watched")
        least_gain = LEAST_GAIN_IN_ROWS / len(watched.y) if watched and "num_class" in settings else 0
        losses, best_round = [], rounds
        for done in range(1, rounds + 1):
            booster.update()
            if watched and done % ROUNDS_BETWEEN_LOOKS == 0:
                losses.append(booster.eval_valid()[0][2])
                best_round = ROUNDS_BETWEEN_LOOKS * _first_near_least(losses, least_gain)
                if done - best_round >= max(LEAST_PATIENCE, done / 5):
                    break
        return read_trees(booster.model_to_string(num_iteration=best_round + LEAST_PATIENCE))


def _first_near_least(losses: list[float], least_gain: float) -> int:
    """Counted from 1."""
    least = min(losses)
    enough = least + max(NEGLIGIBLE_GAIN * np.sqrt(abs(least * losses[0])), least_gain * losses[0])
    return 1 + next(look for look, loss in enumerate(losses) if loss <= enough)


def read_trees(text: str) -> Trees:
    """From the library's text format, which lists each field of each tree on a line of its own."""
    import pyarrow as pa  # NumPy would take a quarter as long to read the numbers as small trees take to grow
    import pyarrow.compute as pc

    lines = defaultdict(list)
    for line in text.split("\n"):
        name, _, numbers = line.partition("=")
        if numbers:
            lines[name].append(numbers)

    def field(name: str, dtype: type = np.int32) -> Any:
        numbers = pc.split_pattern(pa.array(lines[name], pa.string()), " ").flatten()
        return numbers.cast(pa.from_numpy_dtype(dtype)).to_numpy().copy()  # kernels are compiled for writable arrays

    n_leaves = field("num_leaves")
    first_leaf, first_split = (np.cumsum(sizes) - sizes for sizes in (n_leaves, n_leaves - 1))
    tree_of_split = np.repeat(np.arange(len(n_leaves)), n_leaves - 1)
    children = np.column_stack([field("left_child"), field("right_child")])
    children += np.where(children < 0, -first_leaf[tree_of_split, None], first_split[tree_of_split, None])
    kind, threshold = field("decision_type"), field("threshold", np.float64)
    is_nominal = kind & IS_NOMINAL > 0
    # A column that had no missing cells takes one as 0, which is its mean.
    missing_go_right = np.where(kind & SAW_MISSING > 0, kind & MISSING_GO_LEFT == 0, threshold < 0)
    return Trees(
        roots=np.where(n_leaves > 1, first_split, ~first_leaf).astype(np.int32),
        column=field("split_feature"),
        threshold=np.where(is_nominal, 0, np.nan_to_num(threshold)),
        missing_go_right=missing_go_right,
        level_set=np.where(is_nominal, np.cumsum(is_nominal) - 1, -1).astype(np.int32),
        left_levels=_left_levels(field("cat_boundaries"), field("cat_threshold", np.uint32)),
        children=children,
        gain=np.nan_to_num(field("split_gain", np.float64)),
        values=field("leaf_value", np.float64),
    )


def _left_levels(boundaries: Any, words: Any) -> Any:
    """(sets, LEVEL_WORDS). Each tree lists where its sets start and end, from 0, and then their words of 32 bits."""
    sizes = np.diff(boundaries)
    sets = np.zeros((np.count_nonzero(sizes > 0), LEVEL_WORDS), np.uint32)
    sets[np.arange(LEVEL_WORDS) < sizes[sizes > 0, None]] = words
    return sets


def _library() -> Any:
    try:
        import lightgbm
    except (ImportError, OSError) as error:
        raise BestkError(
            f"Boosting needs LightGBM, which could not be loaded ({error}). It needs OpenMP: on a Mac run "
            "`brew install libomp`, and on Debian or Ubuntu `apt install libgomp1`. If the package itself is missing, "
            "run `pip install lightgbm`. Saved models predict without it."
        ) from error
    return lightgbm
