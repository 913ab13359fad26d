from pathlib import Path

from runner.results import lookup
from runner.results.record_file import read_record, write_record
from runner.results.sweeps import find_sweep, resume, runs_to_resume
from tests.runs import a_record


def runs(*pairs):
    return {Path(f"{sweep}-{mark}"): {"run": {"sweep": sweep, "fingerprint": mark}} for sweep, mark in pairs}


def anywhere(*fingerprints):
    return [(fingerprint, None) for fingerprint in fingerprints]


def test_a_run_answers_a_job_with_a_named_folder_only_from_that_folder():
    earlier = runs(("old", "a"))
    assert resume([("a", Path("old-a"))], earlier) == ("old", [Path("old-a")])
    name, folders = resume([("a", Path("elsewhere")), ("b", Path("old-a"))], earlier)
    assert (name == "old", folders) == (False, [None, None])


def test_a_sweep_continues_the_one_that_got_furthest():
    earlier = runs(("short", "a"), ("long", "a"), ("long", "b"))
    assert resume(anywhere("a", "b", "c"), earlier) == ("long", [Path("long-a"), Path("long-b"), None])


def test_a_sweep_with_a_stale_run_is_not_continued_and_neither_is_a_single_run():
    name, folders = resume(anywhere("a", "new"), runs(("old", "a"), ("old", "stale"), (None, "new")))
    assert name != "old"
    assert folders == [None, None]


def test_one_run_answers_one_job():
    assert resume(anywhere("a", "a"), runs(("old", "a"))) == ("old", [Path("old-a"), None])


def test_of_a_sweep_that_cannot_be_continued_only_one_run_is_read(tmp_path, monkeypatch):
    for number, sweep in enumerate([*["other"] * 5, "ours", "ours", None]):
        record = a_record()
        record["run"] |= {"sweep": sweep, "fingerprint": str(number)}
        (tmp_path / str(number)).mkdir()
        write_record(tmp_path / str(number), record)
    read = []
    monkeypatch.setattr(lookup, "read_record", lambda folder: read.append(folder.name) or read_record(folder))
    assert [folder.name for folder in runs_to_resume({"5", "6", "7"}, tmp_path)] == ["5", "6"]
    assert set(read) == {"0", "5", "6"}
    assert [folder.name for folder in find_sweep("outputs/sweeps/ours/", tmp_path)] == ["5", "6"] and len(read) == 4
