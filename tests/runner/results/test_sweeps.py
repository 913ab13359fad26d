from pathlib import Path

from runner.results.sweeps import resume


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
