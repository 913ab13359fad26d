import numpy as np
import pandas as pd
import pytest

from learners.core.errors import BestkError
from runner.data.sources import BuiltIn, Frame

ROWS = np.arange(200)
SEGMENTS = [
    "1110111",
    "0010010",
    "1011101",
    "1011011",
    "0111010",
    "1101011",
    "1101111",
    "1010010",
    "1111111",
    "1111011",
]


def noise(n_rows=200, n_columns=3, seed=0):
    """Sorted by class."""
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(n_rows, n_columns))).add_prefix("noise")
    return frame.assign(y=np.where(np.arange(n_rows) < n_rows / 2, "a", "b"))


def load(frame, **options):
    return Frame(frame, target="y", **options).load(0)


def with_first(name, cells):
    return pd.concat([pd.DataFrame({name: cells}), noise()], axis="columns")


def test_an_unnamed_index_is_left_out(read):
    assert list(read(noise().to_csv()).summary["ignored"]) == ["col1"]
    assert list(read(noise().sample(150, random_state=0).to_csv()).summary["ignored"]) == ["col1"]


@pytest.mark.parametrize(("n_repeats", "ignored"), [(20, ["col1"]), (21, [])])
def test_serial_numbers_under_no_header_are_left_out_if_nine_in_ten_differ(read, n_repeats, ignored):
    serials = np.concatenate([100_000 + 37 * ROWS[n_repeats:], 100_000 + 37 * ROWS[-n_repeats:]])
    content = with_first("serial", serials).to_csv(header=False, index=False)
    assert list(read(content, target="col5").summary["ignored"]) == ignored


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("id", ROWS),
        ("PassengerId", 7 * ROWS + 1000),
        ("Unnamed: 0", ROWS),
        ("Probe", ROWS + 1),
        ("Kunde", ROWS + 1001),
        ("order no", ROWS**2),
        ("name", [f"person {row}" for row in ROWS]),
        ("patient_id", ROWS // 4),
        ("CUSTID", 7 * ROWS + 1000),
        ("x", ROWS),
        ("stamp", 1_700_000_000 + ROWS),
        ("Akte", np.sort(np.random.default_rng(0).choice(10**6, 200, replace=False))),
    ],
)
def test_identifiers_are_left_out_unless_kept(name, cells):
    assert "identifier" in load(with_first(name, cells)).summary["ignored"][name]
    assert load(with_first(name, cells), keep=(name,)).table.schema.columns[0].name == name


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Area", np.random.default_rng(0).choice(10**6, 200, replace=False)),
        ("visit", pd.date_range("2020-01-01", periods=200)),
        ("obs", np.random.default_rng(0).poisson(50, 200)),
        ("hour", ROWS % 24),
        ("shop_id", ROWS % 5),
        ("separates", np.where(ROWS < 100, ROWS % 3, 10 + ROWS % 3)),
        ("dose", np.where(ROWS < 100, 0, 1e-8)),
    ],
)
def test_real_predictors_stay(name, cells):
    assert load(with_first(name, cells)).summary["ignored"] == {}


@pytest.mark.parametrize("codes", [["a", "b"], ["yes", "no"], [1, 0], [True, False], [0.5, 1.5]])
def test_a_copy_of_the_target_is_left_out_unless_kept(codes):
    frame = with_first("outcome", pd.Series(np.repeat(codes, 100), dtype=object).mask(ROWS == 7))
    assert load(frame).summary["ignored"] == {"outcome": "a copy of the target"}
    assert load(frame, keep=("outcome",)).summary["ignored"] == {}


def test_a_copy_of_an_amount_is_left_out():
    frame = noise()
    frame["y"] = np.exp(frame.noise0 + 0.05 * frame.noise1)
    frame = frame.assign(same=frame.y, cents=100 * frame.y, logged=np.log(frame.y))
    assert list(load(frame).summary["ignored"]) == ["same", "cents", "logged"]


def test_a_copy_that_is_mostly_blank_is_left_out():
    assert list(load(with_first("outcome", np.where(ROWS % 3, np.nan, ROWS < 100))).summary["ignored"]) == ["outcome"]


def test_what_merely_rises_with_an_amount_stays():
    steps = np.random.default_rng(0).uniform(1, 3, (60, 2)).cumsum(axis=0)
    trends = pd.DataFrame({"year": range(1960, 2020), "output": steps[:, 0], "y": steps[:, 1]})
    trends = trends.assign(euros=(0.92 * trends.y).round(2), logged=np.log(trends.y))
    for frame in trends, trends.sample(20, random_state=0):
        assert list(load(frame).summary["ignored"]) == ["euros", "logged"]


def test_a_count_stays_only_where_it_is_the_only_predictor_and_no_id():
    frame = noise(n_columns=0).assign(cycle=ROWS + 1)
    assert "counts up as row numbers do" in load(frame).warnings[0]
    with pytest.raises(BestkError, match="No column is left"):
        load(frame.rename(columns={"cycle": "id"}))


def test_a_few_rows_oversampled_many_times_share_a_group():
    frame = pd.concat([noise().head(103), *[noise()[100:103]] * 32])
    np.testing.assert_array_equal(load(frame).table.groups, frame.index)


def test_trials_at_a_few_doses_are_split_as_usual():
    dose = np.repeat(np.geomspace(0.01, 100, 12).round(3), 10)
    deaths = np.repeat([0, 0, 0, 0, 1, 2, 8, 9, 10, 10, 10, 10], 10)
    assert load(pd.DataFrame({"dose": dose, "y": np.arange(120) % 10 < deaths})).table.groups is None


def test_the_only_predictor_stays_with_a_warning():
    dataset = load(pd.DataFrame({"x": [0, 1] * 10, "y": ["a", "b"] * 10}))
    assert "matches the target one to one" in dataset.warnings[0]


@pytest.mark.parametrize(
    "originals",
    [noise(50, 1), noise(50, 5), noise(50, 6).round(1), noise(80, 30).apply(lambda c: c if c.name == "y" else c > 0)],
)
def test_copies_share_a_group(originals):
    frame = pd.concat([originals] * 4).sample(frac=1, random_state=0)
    np.testing.assert_array_equal(load(frame).table.groups, pd.factorize(frame.index)[0])
    assert load(frame, duplicates="independent").table.groups is None


def test_oversampled_rows_share_a_group_and_identifiers_do_not_hide_them():
    frame = pd.concat([noise().round(1), noise().round(1).tail(40)]).assign(id=range(240))
    np.testing.assert_array_equal(load(frame).table.groups, frame.index)


@pytest.mark.parametrize("n_rows", [60, 200, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_repeats_by_chance_are_split_as_usual(n_rows, seed):
    rng = np.random.default_rng(seed)
    digits = rng.integers(10, size=n_rows)
    lit = np.array([list(map(int, SEGMENTS[digit])) for digit in digits]) ^ (rng.random((n_rows, 7)) < 0.1)
    frame = pd.DataFrame(lit).assign(y=digits)
    assert load(frame).table.groups is None
    assert load(frame, duplicates="together").table.groups.max() + 1 == len(np.unique(lit, axis=0))


@pytest.mark.parametrize("n_bits", [2, 5])
def test_a_replicated_design_is_split_as_usual(n_bits):
    bits = (np.arange(320)[:, None] >> np.arange(n_bits)) & 1
    assert load(pd.DataFrame(bits).assign(y=bits.sum(axis=1) % 2)).table.groups is None


def test_copies_join_the_groups_that_they_span():
    frame = noise(40).assign(ward=np.repeat(list("pqrs"), 10))
    frame = pd.concat([frame, frame.head(1).assign(ward="s"), frame.head(1).assign(noise0=9, ward=None)])
    dataset = load(frame, group="WARD")
    assert dataset.table.groups.tolist() == [*np.repeat([0, 1, 2, 0], 10), 0, 3]
    assert dataset.summary["ignored"] == {"ward": "groups the rows"}


def test_time_orders_the_rows_and_has_no_gaps():
    frame = noise(20).assign(day=[f"{day} Mar 2024" for day in range(20, 0, -1)])
    assert set(np.diff(load(frame, time="day").table.time)) == {-86_400}
    frame.loc[4, "day"] = None
    with pytest.raises(BestkError, match="no time in 1 row, the first being row 5"):
        load(frame, time="day")


def test_options_apply_to_built_in_tables():
    summary = (
        BuiltIn(name="diabetes", target="progression", nominal=("sex",), ignore=("s1",), group="age").load(0).summary
    )
    assert (summary["nominal"], list(summary["ignored"])) == (["sex"], ["age", "s1"])


@pytest.mark.parametrize(
    "cells",
    [
        pd.Series(pd.date_range("2020-01-01", periods=200)).where(ROWS < 100),
        np.where(ROWS < 90, ROWS % 13 / 4, np.nan),
        np.where(ROWS < 100, np.array(["paid", "moved", "died"])[ROWS % 3], "NA"),
        np.where(ROWS < 100, "x", None),
        np.where((ROWS < 97) | (ROWS % 50 == 7), ROWS % 13 / 4, np.nan),
    ],
)
@pytest.mark.parametrize("others", [["b"], ["b", "c"]])
def test_a_column_filled_for_one_class_is_left_out(cells, others):
    frame = with_first("closed", cells).assign(y=["a"] * 100 + others * (100 // len(others)))
    assert load(frame).summary["ignored"] == {"closed": "filled for one class only"}


def test_a_column_filled_in_a_few_rows_of_one_class_stays():
    assert load(with_first("symptom", np.where(ROWS < 20, ROWS % 3, np.nan))).summary["ignored"] == {}


def test_a_column_with_gaps_stays_though_nearly_all_its_rows_are_of_a_common_class():
    frame = with_first("dose", np.where(ROWS % 4, ROWS % 13 / 4, np.nan)).assign(y=ROWS >= 194)
    assert load(frame).summary["ignored"] == {}


def test_numbers_handed_out_to_a_few_rows_sorted_by_class_are_left_out():
    frame = with_first("Akte", np.random.default_rng(0).integers(1, 5000, 200).cumsum())
    assert list(load(frame.sample(30, random_state=0)).summary["ignored"]) == ["Akte"]


@pytest.mark.parametrize("name", ["week", "trial", "semaine", "No", "X"])
def test_a_count_has_one_fate_under_any_name(name):
    frame, draws = with_first(name, ROWS + 1), np.random.default_rng(1).normal(size=200)
    assert load(frame.assign(y=ROWS / 50 + draws)).summary["ignored"] == {}
    sorted_in_parts, batches = np.sort(draws.reshape(4, 50)).ravel(), np.repeat([0, 9, 2, 8, 1, 9, 4, 9], 25) + draws
    for y in frame.y, draws, np.sort(draws), sorted_in_parts, batches:
        assert list(load(frame.assign(y=y)).summary["ignored"]) == [name]


@pytest.mark.parametrize("gap", [1, 5, 5000])
@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize("y", [ROWS // 100, ROWS // 50 % 2, np.sort(np.random.default_rng(0).normal(size=200))])
def test_numbers_handed_out_to_sorted_rows_are_left_out(gap, is_shuffled, y):
    frame = with_first("Akte", 4711 + np.random.default_rng(0).integers(1, gap + 2, 200).cumsum()).assign(y=y)
    assert list(load(frame.sample(frac=1, random_state=0) if is_shuffled else frame).summary["ignored"]) == ["Akte"]


def test_whole_numbers_too_crowded_to_differ_by_chance_are_left_out_and_measurements_stay():
    rng = np.random.default_rng(0)
    crowded, spread = rng.choice(600, 200, replace=False) + 4711, rng.choice(10**5, 200, replace=False)
    for cells, left_out in (crowded, ["first"]), (spread, []), (1801 + ROWS, []):
        frame = with_first("first", cells).assign(y=cells / np.std(cells) + rng.normal(size=200))
        assert list(load(frame).summary["ignored"]) == left_out


@pytest.mark.parametrize("cells", [ROWS // 5, [f"P{row // 5}" for row in ROWS]])
def test_a_key_that_repeats_is_left_out_but_handed_on(cells):
    frame = with_first("patient_id", cells)
    dataset = load(frame)
    assert list(dataset.summary["ignored"]) == ["patient_id"] and "data.group" in dataset.warnings[0]
    np.testing.assert_array_equal(pd.factorize(dataset.repeating_keys["patient_id"])[0], ROWS // 5)
    assert load(frame, group="patient_id").repeating_keys == load(frame.assign(patient_id=ROWS)).repeating_keys == {}
