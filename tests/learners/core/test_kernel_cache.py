import errno
import math
import runpy
from collections import namedtuple

from numba.core.caching import IndexDataCacheFile

from learners.core.compiled import kernel


def kernel_of_file(tmp_path, factor):
    """As a new process would meet it."""
    source, names = tmp_path / "scaling.py", {"__name__": "math"}
    text = f"FACTOR = {factor}\ndef scaled(x):\n    return FACTOR * x\n"
    if not source.exists() or source.read_text() != text:
        source.write_text(text)
    exec(compile(text, source, "exec"), names)
    return kernel(names["scaled"])


def test_a_kernel_runs_when_the_disk_has_no_room_for_it_and_no_older_one_takes_its_place(tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert kernel_of_file(tmp_path, 2)(1) == 2
    cached = kernel_of_file(tmp_path, 2)
    assert cached(1) == 2 and cached.stats.cache_hits
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", no_room)
        assert kernel_of_file(tmp_path, 30)(1) == 30
    assert kernel_of_file(tmp_path, 30)(1) == 30


def test_a_change_in_any_other_source_file_makes_a_kernel_compile_again(tmp_path, monkeypatch):
    kernel_of_file(tmp_path, 2)(1)
    monkeypatch.setattr("learners.core.kernel_cache.learners_digest", lambda: "after an update")
    updated = kernel_of_file(tmp_path, 2)
    assert updated(1) == 2 and not updated.stats.cache_hits


def test_an_index_that_names_a_type_which_is_gone_is_replaced(tmp_path, monkeypatch):
    old_type = namedtuple("Gone", "x", module="math")
    with monkeypatch.context() as patch:
        patch.setattr(math, "Gone", old_type, raising=False)
        source = tmp_path / "first.py"
        source.write_text("def first(values):\n    return values[0]\n")
        names = runpy.run_path(str(source), run_name="math")
        assert kernel(names["first"])(old_type(1)) == 1
    assert kernel(names["first"])((2,)) == 2
    again = kernel(names["first"])
    assert again((2,)) == 2 and again.stats.cache_hits
