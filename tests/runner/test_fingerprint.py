from runner import fingerprint as module
from runner.fingerprint import fingerprint

CONFIG = {"learner": {"estimator": {"_target_": "own_model.Model"}}, "tracking": {"uri": None}, "seed": 0, "n_jobs": 1}


def test_data_config_and_code_count_but_the_place_does_not(monkeypatch):
    before = fingerprint(CONFIG, "rows")
    assert fingerprint(CONFIG | {"n_jobs": 2, "tracking": {"uri": "sqlite:///a.db"}}, "rows") == before
    assert fingerprint(CONFIG, "other rows") != before
    assert fingerprint(CONFIG | {"seed": 1}, "rows") != before
    monkeypatch.setattr(module, "own_code", lambda: "edited")
    assert fingerprint(CONFIG, "rows") != before


def test_the_users_files_count_and_so_do_those_that_they_import(tmp_path, monkeypatch):
    (tmp_path / "own_model.py").write_text("import numpy\ndef fit():\n    from own_parts.inner import SCALE\n")
    (tmp_path / "own_parts").mkdir()
    (tmp_path / "own_parts" / "inner.py").write_text("import own_model\nSCALE = 1\n")
    (tmp_path / "unrelated.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    before = fingerprint(CONFIG, "rows")
    (tmp_path / "unrelated.py").write_text("x = 1")
    assert fingerprint(CONFIG, "rows") == before
    (tmp_path / "own_parts" / "inner.py").write_text("import own_model\nSCALE = 2\n")
    assert fingerprint(CONFIG, "rows") != before
