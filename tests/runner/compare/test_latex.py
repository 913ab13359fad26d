import shutil
import subprocess

import pytest

from runner.compare.leaderboard import rank_runs
from runner.compare.output.latex import as_latex
from tests.commands import call_bestk
from tests.runner.compare.made_up import on_tables, run_of, save

NAMES = [r"\input{x}", "[50%]&#$", "*a--b<c>|d", "^^5cstop~", "Zoë!`"]
DOCUMENT = r"\documentclass{article}\pdfpagewidth=60cm\begin{document}\input{table}\end{document}"


def test_the_table_has_a_row_for_each_table_and_the_best_in_bold(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for number, run in enumerate(on_tables({"naive_bayes": [0.1, 0.2, 0.3], "knn": [0.2, 0.2, 0.4]})):
        save(run, tmp_path / "outputs", str(number))
    assert call_bestk(capsys, "compare", "-o", "x.tex")[0] == 0
    rows = [line for line in (tmp_path / "x.tex").read_text().splitlines() if " & " in line]
    assert rows == [
        r"table & naive\_bayes & knn \\",
        r"t0.csv & \textbf{10.0\%} & 20.0\% \\",
        r"t1.csv & \textbf{20.0\%} & \textbf{20.0\%} \\",
        r"t2.csv & \textbf{30.0\%} & 40.0\% \\",
        r"mean rank & \textbf{1.17} & 1.83 \\",
        r"Holm p &  & 0.500 \\",
    ]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no pdflatex or pdftotext")
@pytest.mark.parametrize("tables", [NAMES, NAMES[:1]], ids=["across tables", "a leaderboard"])
def test_it_compiles_and_users_text_stays_text(tmp_path, tables):
    runs = [run_of(learner, rows=table, data={"name": table}) for learner in NAMES for table in tables]
    (tmp_path / "table.tex").write_text(as_latex(rank_runs(runs)), encoding="utf-8")
    (tmp_path / "main.tex").write_text(DOCUMENT)
    done = subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", "main"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
    text = subprocess.check_output(["pdftotext", "-raw", "main.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    assert all(name in text for name in [*NAMES[:3], "5cstop", "!`"]), text
