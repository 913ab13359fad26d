import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from runner.report.curve import CurveArrays, curve_table
from tests.runner.report.records import record_of


@given(st.integers(1, 400), st.integers(10, 40), st.integers(0, 1000))
def test_thinning_fills_its_room_and_keeps_the_landmarks(size, room, seed):
    curve = CurveArrays.of(record_of(range(size, 0, -1), np.random.default_rng(seed).uniform(0.1, 0.9, size).tolist()))
    kept = curve.thinned(room)
    assert kept == sorted(set(kept))
    assert len(kept) == min(size, room)
    assert {0, size - 1, curve.chosen, *curve.flat} <= set(kept)


def test_remarks_tell_the_choice_from_the_least_and_the_unfitted():
    record = record_of((30, 25, 15, 9, 5, 1), (None, 0.3, 0.21, 0.215, 0.2, 0.4))
    record["chosen"]["k"] = 15
    table = curve_table(record, 14)
    assert [row[-1] for row in table.rows] == ["not fitted", "", "<- chosen", "flat", "flat, least", ""]
    assert table.rows[0] == ["30", "-", "-", "-", "not fitted"]
