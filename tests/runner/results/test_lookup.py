import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from learners.core.errors import BestkError
from runner.results.lookup import all_runs, find_run, survey
from runner.results.record_file import read_record, store_run_id, write_record
from tests.format_1.project import unpacked
from tests.runs import a_record


@pytest.fixture
def outputs(tmp_path):
    """The order of the names is not the order in time."""
    for name, run_id, day in [("2027_c", "abc111", 1), ("2027_a", "abd222", 3), ("2027_b", None, 2)]:
        record = a_record(mlflow_run_id=run_id)
        record["run"]["started"] = f"2027-01-0{day}T00:00:00+00:00"
        (tmp_path / name).mkdir()
        write_record(tmp_path / name, record)
    return tmp_path


def test_a_run_is_found_by_folder_name_id_prefix_or_as_the_latest(outputs):
    assert [folder.name for folder in all_runs(outputs)] == ["2027_c", "2027_b", "2027_a"]
    references = {outputs / "2027_b": "b", "2027_b": "b", "abc111": "c", "ABD": "a", "latest": "a"}
    for reference, letter in references.items():
        assert find_run(reference, outputs) == outputs / f"2027_{letter}"


@pytest.mark.parametrize(
    ("reference", "message"),
    [("ab", "begins 2 MLflow run ids"), ("fff", "no run 'fff'.*2027_a"), ("", "no run ''"), (".", "no result.json")],
)
def test_a_wrong_reference_is_explained(outputs, reference, message):
    with pytest.raises(BestkError, match=message):
        find_run(reference, outputs)


def test_latest_without_runs(tmp_path):
    with pytest.raises(BestkError, match="no runs in"):
        find_run("latest", tmp_path / "outputs")


def test_an_older_run_never_stands_in_for_a_damaged_latest(outputs):
    (outputs / "2027_d").mkdir()
    (outputs / "2027_d" / "result.json").write_text("{")
    assert len(all_runs(outputs)) == 3 and list(survey(outputs)[1]) == [outputs / "2027_d"]
    with pytest.raises(BestkError, match=r"2027_d.*damaged"):
        find_run("latest", outputs)


def thirty_runs(outputs):
    """A minute apart, each written a second after it ended. The names are in the opposite order."""
    for minute in range(30):
        folder, record = outputs / str(99 - minute), a_record()
        started = datetime(2020, 1, 1, 0, minute, tzinfo=UTC)
        record["run"] |= {"started": started.isoformat(), "seconds": 5}
        folder.mkdir()
        write_record(folder, record)
        os.utime(folder / "result.json", (started.timestamp() + 6,) * 2)
    return folder


def test_latest_opens_one_record_even_after_older_runs_were_logged(tmp_path, monkeypatch):
    last, opened, real_open = thirty_runs(tmp_path), [], Path.open
    store_run_id(tmp_path / "99", "abc")
    monkeypatch.setattr(Path, "open", lambda path, *args, **more: opened.append(path) or real_open(path, *args, **more))
    assert find_run("latest", tmp_path) == last and opened == [last / "result.json"]


@pytest.mark.parametrize("first_time", [0, 2e9], ids=["unpacked without times", "copied"])
def test_latest_does_not_depend_on_the_times_of_the_files(tmp_path, first_time):
    last = thirty_runs(tmp_path)
    for turn, path in enumerate(sorted(tmp_path.glob("*/result.json"))):
        os.utime(path, (first_time + turn,) * 2)
    assert find_run("latest", tmp_path) == last


def write_leaderboard(outputs, sweep, *winners):
    groups = [{"data": "t.csv", "target": "y", "loss": "log", "winner": {"folder": folder}} for folder in winners]
    for folder in winners:
        record = read_record(outputs / folder)
        write_record(outputs / folder, record | {"run": record["run"] | {"sweep": sweep}})
    (outputs / "sweeps" / sweep).mkdir(parents=True)
    (outputs / "sweeps" / sweep / "leaderboard.json").write_text(json.dumps({"format": 2, "groups": groups}))


def test_best_is_the_winner_of_the_sweep_that_came_last(outputs):
    write_leaderboard(outputs, "1", str(outputs / "2027_c"))
    write_leaderboard(outputs, "2", "2027_b")
    assert find_run("best", outputs) == outputs / "2027_b"
    (outputs / "sweeps/.last").write_text("1")  # the first was taken up again
    assert find_run("best", outputs) == outputs / "2027_c"


def test_best_of_a_format_1_sweep_is_its_first_entry(tmp_path):
    assert "_tree_" in find_run("best", unpacked(tmp_path) / "outputs").name


def test_where_no_one_run_is_best_that_is_said(outputs):
    with pytest.raises(BestkError, match="there is no sweep"):
        find_run("best", outputs)
    write_leaderboard(outputs, "1", "2027_a", "2027_b")
    with pytest.raises(BestkError, match=r"(?s)2 tables or losses.*2027_a  \(t.csv, y, log\).*2027_b"):
        find_run("best", outputs)
    write_leaderboard(outputs, "2", "2027_a")
    for lose in (lambda folder: write_record(folder, a_record()), shutil.rmtree):
        lose(outputs / "2027_a")
        with pytest.raises(BestkError, match="2027_a, is gone"):
            find_run("best", outputs)
    (outputs / "sweeps/.last").write_text("3")
    with pytest.raises(BestkError, match="Finish the sweep"):
        find_run("best", outputs)


def test_finding_and_tracking_import_nothing_heavy():
    script = (
        "import sys, runner.results.lookup, runner.tracking.tracker\n"
        "assert not {'mlflow', 'pydantic', 'pandas', 'numba', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
