import io
import os
import subprocess
import sys

from runner.report.terminal import show_data, show_error, show_files, show_findings
from tests.runner.report.records import (
    class_scores,
    known_population,
    labels_record,
    long_record,
    prices_record,
    record_of,
)

NASTY = "\x1b[2J[/red]:dog:é年"


def test_thirty_thousand_values_of_k_fit_one_screen(capsys):
    record = known_population(long_record())
    record["resampling"]["optimistic"] = True
    show_findings(record)
    output = capsys.readouterr().out
    table = output.strip().split("\n\n")[0].splitlines()
    assert len(table) <= 20
    assert max(map(len, output.splitlines())) <= 80
    shown = {line.split()[0] for line in table}
    assert {"1", "777", "30,000", *(f"{k:,}" for k in record["flat_region"].values())} <= shown
    assert "optimistic" in table[0]
    assert "optimistic" in table[1]


def test_a_wide_table_is_read_out_in_a_few_lines(capsys):
    classes = {f"class {index}": index + 1 for index in range(500)}
    data = {"numeric": [f"x{index}" for index in range(2000)], "classes": classes, "unlabelled_rows": 3}
    show_data(record_of(data=data | {"ignored": {"id": "an identifier"}})["data"])
    output = capsys.readouterr().out
    assert len(output.splitlines()) <= 8
    for fact in ("200 rows", "2,001 columns", "classification", "id (an identifier)", "3 rows with no label", "ward"):
        assert fact in output


def test_few_classes_get_their_matrix_and_regression_its_scores(capsys):
    show_findings(record_of())
    output = capsys.readouterr().out
    assert "AUC 0.789" in output
    assert ["ill", "70", "33", "62.5%", "87.5%"] in [line.split() for line in output.splitlines()]
    show_findings(prices_record())
    output = capsys.readouterr().out
    assert "RMSE 95,000, MAE 61,000, R2 0.850" in output
    assert ["4", "67,082", "94,868", "5,279", "<-", "chosen"] in [line.split() for line in output.splitlines()]
    assert "'age' (75%)" in output


def test_several_labels_get_a_line_each(capsys):
    show_findings(labels_record())
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["rash", "20.0%", "10.0%", "70.0%", "40.0%", "0.654", "-"] in lines


def test_weights_and_free_text_are_read_out(capsys):
    show_data(record_of(data={"text": ["notes"], "weight": "visits"})["data"])
    output = capsys.readouterr().out
    for fact in ("3 columns", "Text      notes", "Weights   visits"):
        assert fact in output


def test_a_finite_population_shows_what_each_rule_decides(capsys):
    show_findings(known_population(record_of()))
    assert ["ward", "=", "b", "well", "ill", "ill"] in [line.split() for line in capsys.readouterr().out.splitlines()]


def test_users_text_stays_text_in_an_ascii_pipe(monkeypatch, tmp_path):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", stream)
    data = {"name": NASTY, "target": NASTY, "numeric": [NASTY], "ignored": {NASTY: NASTY}, "notes": [NASTY]}
    record = record_of(data=data, diagnostics=class_scores([NASTY, "b"]), warnings=[NASTY], measure=NASTY)
    show_data(record["data"])
    show_findings(record)
    show_files(tmp_path / NASTY, None)
    show_error(f"{NASTY}\n{NASTY}")
    output = stream.buffer.getvalue().decode()
    assert "\x1b" not in output
    assert output.count(r"\x1b[2J[/red]:dog:\xe9\u5e74") >= 10


def test_a_long_path_is_not_wrapped(capsys, tmp_path):
    folder = tmp_path / ("a long name " * 10).strip()
    show_files(folder, "abc123")
    assert str(folder) in capsys.readouterr().out


def test_a_closed_pipe_does_not_end_the_program():
    reader, writer = os.pipe()
    os.close(reader)
    code = "from runner.report.console import say; say('one'); say('two'); say('went on', stderr=True)"
    done = subprocess.run([sys.executable, "-c", code], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "went on\n")
