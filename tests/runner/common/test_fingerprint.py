import sys
import types

from runner.common import fingerprint as module
from runner.common.fingerprint import fingerprint

CONFIG = {"learner": {"estimator": {"_target_": "own_model.Model"}}, "tracking": {"uri": None}, "seed": 0, "n_jobs": 1}


def test_data_config_and_code_count_but_the_place_does_not(monkeypatch):
    before = fingerprint(CONFIG, "rows")
    assert fingerprint(CONFIG | {"n_jobs": 2, "tracking": {"uri": "sqlite:///a.db"}}, "rows") == before
    assert fingerprint(CONFIG, "other rows") != before
    assert fingerprint(CONFIG | {"seed": 1}, "rows") != before
    monkeypatch.setattr(module, "own_code", lambda: "edited")
    assert fingerprint(CONFIG, "rows") != before


def test_the_users_python_files_count_but_not_their_data_or_environments(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    write("own_model.py", "def fit():\n    from own_parts.inner import SCALE\n")
    write("own_parts/inner.py", "SCALE = 1\n")
    before = fingerprint(CONFIG, "rows")
    for name in ("notes.txt", ".venv/a.py", "venv/lib/a.py", "outputs/2027-01-01/a.py"):
        write(name, "x = 1")
    assert fingerprint(CONFIG, "rows") == before
    write("own_parts/inner.py", "SCALE = 2\n")
    assert fingerprint(CONFIG, "rows") != before


def test_a_class_from_a_notebook_is_never_taken_to_be_unchanged(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", types.ModuleType("__main__"))
    config = CONFIG | {"learner": {"_target_": "__main__.Mine"}}
    assert fingerprint(config, "rows") != fingerprint(config, "rows")
