import io
import os
import subprocess
import sys
import time

import pytest

from runner.report import progress as module
from runner.report.progress import TerminalProgress


class Screen(io.StringIO):
    def isatty(self):
        return True

    def lines(self):
        """What is left once each carriage return has had its effect."""
        lines = []
        for line in self.getvalue().split("\n"):
            visible = ""
            for part in line.split("\r"):
                visible = part + visible[len(part) :]
            lines.append(visible.rstrip())
        return lines

    def wait_for(self, text):
        deadline = time.monotonic() + 20
        while text not in self.getvalue():
            assert time.monotonic() < deadline
            time.sleep(0.005)


@pytest.fixture
def watch(monkeypatch):
    def watch(quiet_seconds, stream):
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setenv("TERM", "dumb")
        monkeypatch.setattr(module, "QUIET_SECONDS", quiet_seconds)
        monkeypatch.setattr(module, "REDRAW_SECONDS", 0.005)
        return stream

    return watch


def test_short_work_shows_nothing(watch):
    screen = watch(60, Screen())
    with TerminalProgress() as progress:
        progress.start("Resampling", 10)
        progress.advance(5)
    assert screen.getvalue() == ""


def test_long_work_shows_a_bar_that_makes_way_for_notes_and_leaves_nothing(watch):
    screen = watch(0, Screen())
    with pytest.raises(KeyboardInterrupt), TerminalProgress() as progress:
        progress.start("Resampling", 10)
        screen.wait_for("0/10")
        progress.note("A note")
        progress.advance(5)
        screen.wait_for("[##########----------] 5/10")
        raise KeyboardInterrupt
    assert screen.lines() == ["A note", ""]


def test_a_pipe_gets_notes_but_no_bar(watch):
    pipe = watch(0, io.StringIO())
    with TerminalProgress() as progress:
        progress.start("Resampling", 10)
        time.sleep(0.05)
        progress.note("A note")
    assert pipe.getvalue() == "A note\n"


@pytest.mark.slow
def test_compiling_is_mentioned_once_and_loading_from_the_cache_is_not(tmp_path):
    (tmp_path / "twice.py").write_text(
        "import sys\n"
        "from runner.report.terminal import TerminalProgress\n"
        "with TerminalProgress():\n"
        "    assert 'numba' not in sys.modules\n"
        "    from learners.core.compiled import kernel\n"
        "    double = kernel(lambda x: 2 * x)\n"
        "    assert (double(1), double(1.5)) == (2, 3)\n"
    )
    runs = [subprocess.run([sys.executable, tmp_path / "twice.py"], capture_output=True, text=True) for _ in range(2)]
    assert [(run.returncode, run.stderr) for run in runs] == [(0, f"{module.COMPILING}\n"), (0, "")]


@pytest.mark.slow
def test_where_kernels_cannot_be_kept_the_notice_names_a_cure_that_works(tmp_path):
    (tmp_path / "twice.py").write_text(
        "from runner.report.terminal import TerminalProgress\n"
        "with TerminalProgress():\n"
        "    from learners.core.compiled import kernel\n"
        "    assert kernel(lambda x: 2 * x)(1) == 2\n"
    )
    # A file in place of each folder, since permissions do not stop every user.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    homeless = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    homeless |= {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}

    def notice(**variables):
        command = [sys.executable, tmp_path / "twice.py"]
        run = subprocess.run(command, capture_output=True, text=True, env=homeless | variables, check=True)
        return " ".join(run.stderr.split())

    assert notice() == module.COMPILING_EVERY_TIME
    assert [notice(NUMBA_CACHE_DIR=str(tmp_path / "kept")) for _ in range(2)] == [module.COMPILING, ""]
