"""The manual's links lead somewhere, and its first page and worked examples run as written."""

import contextlib
import io
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.commands import run_bestk
from tests.runs import unused_port

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


@pytest.mark.slow
def test_the_first_page_runs_and_prints_what_it_shows(tmp_path):
    page, printed = ROOT / "docs" / "start.md", ""
    subprocess.run([sys.executable, "-c", blocks(page, "python")[0]], cwd=tmp_path, check=True)
    for command in blocks(page, "sh"):
        done = run_bestk(*shlex.split(command)[1:], cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        printed += done.stdout
    for shown in blocks(page, "text"):
        assert " ".join(shown.split()) in " ".join(printed.split())
    assert pd.read_csv(tmp_path / "predictions.csv").prediction.tolist() == ["class_0", "class_1", "class_2"]


def run_page(name, folder):
    """Its blocks in order, as one shell script. Only the port is changed, to a free one. Returns what was printed."""
    text = (ROOT / "docs" / name).read_text(encoding="utf-8").replace("5001", str(unused_port()))
    found = re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)
    script = "".join(code if language == "sh" else f"python - <<'END'\n{code}END\n" for language, code in found)
    path, log = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]), folder / "printed.txt"
    with log.open("w") as printed:
        options = {"cwd": folder, "env": os.environ | {"PATH": path}, "stdout": printed, "start_new_session": True}
        with subprocess.Popen(["bash", "-ec", script], **options) as shell:
            try:
                assert shell.wait(timeout=300) == 0
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
    return log.read_text()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_served_model_answers_as_the_command_does(tmp_path):
    answers = re.findall(r'{"predictions": (\[.*?\])}', run_page("example-serving.md", tmp_path))
    (tmp_path / "one.csv").write_text("age,bmi,bp,s5\n59,32.1,101,4.86")
    row = pd.read_csv(io.StringIO(run_bestk("predict", "latest", "one.csv", "--interval", cwd=tmp_path).stdout)).iloc[0]
    (prediction,), (ends,) = map(json.loads, answers)
    assert [prediction, ends["lower"], ends["upper"]] == pytest.approx([row.prediction, row.lower, row.upper])


@pytest.mark.slow
def test_the_rare_class_is_found_once_it_is_asked_for(tmp_path):
    run_page("example-rare-class.md", tmp_path)
    plain, *asked = (json.loads(path.read_text()) for path in sorted(tmp_path.glob("outputs/2*/result.json")))
    assert not plain["beats_baseline"] and [record["beats_baseline"] for record in asked] == [True] * 3
    ranked, flagged = (pd.read_csv(tmp_path / name) for name in ("ranked.csv", "flagged.csv"))
    assert 0.03 < (ranked.fraud == "yes").mean() < 0.05
    assert (ranked.nlargest(100, "probability_yes").fraud == "yes").mean() > 0.2
    assert (flagged.prediction[flagged.fraud == "yes"] == "yes").mean() > 0.5
