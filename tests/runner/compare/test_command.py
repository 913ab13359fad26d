import csv
import io
import json
import re

import pytest
from PIL import Image

from runner.cli.main import dispatch
from tests.commands import call_bestk, write_table
from tests.runner.compare.made_up import DIFFERENCES, FLAT, run_of, save

FILES = {"leaderboard.csv", "leaderboard.json", "curves.png", "report.html"}


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    """Two sweeps and a later run of its own."""
    monkeypatch.chdir(tmp_path)
    outputs = tmp_path / "outputs"
    tracked = {"options": {"tracking": "mlflow"}, "config": {"tracking": {"experiment": "churn"}}}
    save(run_of("lda", FLAT / 2, options={"experiment": "study"}), outputs, sweep="early")
    save(run_of("tree"), outputs, sweep="late", seconds=2)
    save(run_of("knn", FLAT + DIFFERENCES, mlflow_run_id="abc123", **tracked), outputs, sweep="late", seconds=3)
    save(run_of("svm", FLAT * 2), outputs, seconds=4)
    return outputs


def printed(capsys, *arguments):
    assert dispatch(["compare", *arguments]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ([], ["tree", "knn"]),
        (["--all"], ["lda", "tree", "knn", "svm"]),
        (["outputs"], ["lda", "tree", "knn", "svm"]),
        (["outputs/tree-folds-0", "abc", "latest", "tree-folds-0"], ["tree", "knn", "svm"]),
        (["outputs/sweeps/early"], ["lda"]),
        (["churn", "experiment=study"], ["lda", "knn"]),
        (["--experiment", "churn"], ["knn"]),
    ],
)
def test_which_runs_are_compared(outputs, capsys, arguments, names):
    (group,) = json.loads(printed(capsys, "--json", *arguments))["groups"]
    assert [entry["name"] for entry in group["entries"]] == names


def test_the_last_sweep_is_shown_and_saved(outputs, capsys):
    status, text = call_bestk(capsys, "compare")
    assert status == 0
    assert "2 runs of the sweep late. For the 2 others too: bestk compare --all" in text
    assert re.search(r"1 tree 4 leaves 20.0% 16.0% to 28.0% .*best 2 knn 4 leaves 22.0% .* worse 0.004", text)
    assert {path.name for path in (outputs / "sweeps" / "late").iterdir()} == FILES


def test_csv_holds_the_same_as_json(outputs, capsys):
    best, worse = csv.DictReader(io.StringIO(printed(capsys, "--csv")))
    printed(capsys, "-o", "new/board.json")
    entry = json.loads((outputs.parent / "new/board.json").read_text())["groups"][0]["entries"][1]
    assert (best["rank"], best["standing"], best["simplest"], best["p"]) == ("1", "best", "False", "")
    assert float(worse["p_adjusted"]) == entry["paired"]["p_adjusted"]
    assert [float(worse[name]) for name in ("real_error", "low", "high")] == list(entry["real_error"].values())
    assert entry["runs"] == [{"folder": worse["runs"], "seed": 0, "mlflow_run_id": "abc123"}]


def test_users_text_stays_text_in_every_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = "=1+1<script>$\\frac$\x1b[31m"
    for index, loss in enumerate(["zero_one", "log"]):
        run = run_of(text, loss=loss, measure=text, warnings=[text], data={"name": text, "target": text})
        save(run, tmp_path / "outputs", str(index), command=text)
    assert "\x1b" not in printed(capsys, "-o", "board")
    assert "<script>" not in (page := (tmp_path / "board/report.html").read_text())
    assert (page.count('<svg class="plot"'), page.count("src=")) == (2, 0)
    rows = list(csv.reader((tmp_path / "board/leaderboard.csv").read_text().splitlines()))
    assert not [cell for row in rows for cell in row if cell.startswith("=")]
    assert Image.open(tmp_path / "board/curves.png").width == 2 * 640


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chrun"], r"There is no run 'chrun'.*Did you mean 'churn'"),
        (["experiment=stdy"], "Did you mean 'study'"),
        (["-o", "board.pdf"], "writes no .pdf file"),
        (["-o", "board.parquet"], "writes no .parquet file"),
        (["-o", "outputs/tree-folds-0"], "would replace a run's own files"),
        (["-o", "outputs/tree-folds-0/config.yaml/board.csv"], "Cannot write"),
    ],
)
def test_mistakes_are_named(outputs, capsys, arguments, message):
    status, text = call_bestk(capsys, "compare", *arguments)
    assert status == 1
    assert re.search(message, text)


def test_a_runs_table_is_not_written_over(outputs, capsys):
    table = outputs.parent / "patients.csv"
    table.write_text("a,y")
    save(run_of("mlp", data={"source": str(table)}), outputs)
    status, text = call_bestk(capsys, "compare", "-o", "patients.csv")
    assert (status, "is the table" in text, table.read_text()) == (1, True, "a,y")


def test_a_damaged_run_is_left_out_and_named(outputs, capsys):
    (outputs / "knn-folds-0" / "result.json").write_text("{")
    status, text = call_bestk(capsys, "compare", "--csv")
    assert (status, text.count("knn-folds-0"), "damaged" in text) == (0, 1, True)


def test_with_no_runs_nothing_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    status, text = call_bestk(capsys, "compare")
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert "There are no runs" in text


def test_a_real_sweep_ends_in_the_leaderboard_that_compare_gives(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    quick = ["estimator=holdout", "assessment=bbc", "tracking=none"]
    status, text = call_bestk(capsys, "-m", "learner=tree,majority", "seed=0,1", *quick)
    assert (status, "Best: tree" in text) == (0, True)
    (saved,) = tmp_path.glob("outputs/sweeps/*/leaderboard.json")
    assert printed(capsys, "--json") == saved.read_text()
    (group,) = json.loads(saved.read_text())["groups"]
    assert [(entry["name"], entry["standing"], len(entry["runs"])) for entry in group["entries"]] == [
        ("tree", "best", 2),
        ("majority", "worse", 2),
    ]


def test_failed_jobs_are_named_by_every_later_comparison_until_they_succeed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_table("a.csv")
    sweep = ["-m", "data=file", "data.path=a.csv,b.csv", "data.target=y", "assessment=bbc", "tracking=none"]
    assert call_bestk(capsys, *sweep)[0] == 1
    (page,) = tmp_path.glob("outputs/sweeps/*/report.html")
    assert "data.path=b.csv" in page.read_text()
    assert re.search(r"1 of 2 jobs failed.\s+data.path=b.csv: ", printed(capsys))
    assert "data.path=b.csv" in page.read_text()
    assert [job["label"] for job in json.loads(printed(capsys, "--all", "--json"))["failures"]] == ["data.path=b.csv"]
    write_table("b.csv", seed=1)
    assert call_bestk(capsys, *sweep)[0] == 0
    assert "failed" not in printed(capsys) + page.read_text()


def test_rows_that_cannot_be_read_do_not_stop_a_comparison(outputs, capsys):
    (save(run_of("id3", FLAT + DIFFERENCES - 0.019), outputs, sweep="late") / "out_of_sample.npz").write_text("PK")
    assert json.loads(printed(capsys, "--json"))["best"]["real_error"]["estimate"] > 0.2
