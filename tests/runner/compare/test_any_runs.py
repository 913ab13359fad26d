"""Whatever has gathered in a folder can be compared."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.compare.leaderboard import rank_runs
from runner.compare.output.files import comparison_files
from runner.compare.output.latex import as_latex
from runner.compare.output.terminal import plain_lines
from tests.runner.compare.made_up import FLAT, run_of

CURVES = [
    {"measure": "leaves", "k": (1, 2, 40_000), "estimated": (0.5, 0.0, None)},
    {"measure": "shrinkage", "k": (1, 1e-4, 0), "estimated": (0.2, 0.3, 1e30)},
    {"measure": "rules", "k": (1,), "estimated": (0.0,)},
    {"measure": "alpha", "k": (-3, -1), "estimated": (0.4, 0.1)},
]


@st.composite
def runs(draw):
    def one_of(*values):
        return draw(st.sampled_from(values))

    table, size, seed = one_of("a", "b", "c", "drawn"), one_of(200, 100), one_of(0, 1)
    data = {"name": table, "rows": size, "whole_rows": 200}
    return run_of(
        one_of("tree", "knn"),
        FLAT,
        one_of(0.2, 0.0, 1.0, None),
        seed=seed,
        splits=one_of("kfold", "holdout"),
        rows=table,
        data=data | ({"digest": f"{table} {seed}"} if size < 200 else {}),
        config={"data": {"rows": size}},
        loss=one_of("zero_one", "auc", "squared"),
        baseline=one_of(0.5, 0.0),
        **one_of(*CURVES),
    )


@pytest.mark.slow
@settings(max_examples=10)
@given(st.lists(runs(), min_size=14, max_size=40))
def test_every_output_is_made_and_links_to_every_run(folder):
    board = rank_runs(folder)
    files, said = comparison_files(board, Path()), "\n".join(plain_lines(board))
    page = files["report.html"].decode()
    assert said.count("Recommendation") == page.count("Recommendation") == 1
    assert "nan" not in said.split() and r"\begin{tabular}" in as_latex(board)
    entries = [entry for group in json.loads(files["leaderboard.json"])["groups"] for entry in group["entries"]]
    assert all(f'href="{run["folder"]}/report.html"' in page for entry in entries for run in entry["runs"])
