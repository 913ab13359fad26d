import subprocess
import sys

import pytest

from learners.core.errors import BestkError
from runner.results.folder import write_record
from runner.results.lookup import all_runs, find_run, unreadable_runs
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
    assert len(all_runs(outputs)) == 3 and list(unreadable_runs(outputs)) == [outputs / "2027_d"]
    with pytest.raises(BestkError, match=r"2027_d.*damaged"):
        find_run("latest", outputs)


def test_finding_and_tracking_import_nothing_heavy():
    script = (
        "import sys, runner.results.lookup, runner.tracking.tracker\n"
        "assert not {'mlflow', 'pandas', 'numba', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
