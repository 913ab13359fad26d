"""A date also offers its weekday, month and hour."""

import numpy as np
import pandas as pd
import pytest

import bestk
from runner.data.sources import Frame

QUICK = ("assessment=none", "n_jobs=1")


def frame_of(dates):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"at": dates, "x": rng.random(len(dates)), "y": rng.random(len(dates))})


@pytest.mark.parametrize(
    ("step", "n_rows", "parts"),
    [
        ("D", 800, ["weekday", "month"]),
        ("D", 300, ["weekday"]),
        ("D", 7, []),
        ("7D", 200, ["month"]),
        ("MS", 60, ["month"]),
        ("YS", 40, []),
        ("h", 100, ["hour"]),
        ("29h", 600, ["weekday", "month", "hour"]),
    ],
)
def test_only_parts_that_vary_and_recur_are_offered(step, n_rows, parts):
    frame = frame_of(pd.date_range("1969-03-01", periods=n_rows, freq=step))
    for options in {}, {"time": "at"}:
        summary = Frame(frame, target="y", **options).load(0).summary
        assert summary["date_parts"] == [f"at ({part})" for part in parts]
    for options in {"date_parts": False}, {"time": "at", "ignore": ("at",)}:
        assert not Frame(frame, target="y", **options).load(0).summary["date_parts"]


@pytest.mark.parametrize("zone", [None, "Asia/Kolkata", "America/New_York"])
def test_parts_follow_the_clock_that_the_date_was_written_in(read, zone):
    dates = pd.Series(pd.date_range("2019-03-01", periods=600, freq="29h", tz=zone)).where(np.arange(600) != 9)
    frame = frame_of(dates)
    for dataset in Frame(frame, target="y").load(0), read(frame.to_csv(index=False)):
        expected = np.column_stack([dates.dt.day_of_week, dates.dt.month - 1, dates.dt.hour])
        np.testing.assert_array_equal(dataset.table.x[:, 1:4], expected)
        assert dataset.summary["missing_cells"] == 1


@pytest.mark.parametrize("words", [(), ("data.time=at",)])
def test_a_stored_model_knows_the_weekend_of_a_later_year(tmp_path, words):
    frame = frame_of(pd.date_range("2022-01-01", periods=200))
    frame["y"] = np.where(frame["at"].dt.day_of_week >= 5, "shut", "open")
    model = bestk.run(*QUICK, *words, data=frame, target="y", record=False).model
    model.save(tmp_path)
    model = type(model).load(tmp_path)
    assert model.column_names == ["at", "x"]
    assert list(model.predict([["2023-01-06", 0.5], ["7 Jan 2023", 0.5]])) == ["open", "shut"]
