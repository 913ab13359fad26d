import io
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bestk
from runner.cli.main import dispatch
from runner.data import limits
from tests.commands import call_bestk, run_bestk
from tests.models import grown_model, patients


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds rows.csv, and a run that has learnt its labels by heart."""
    monkeypatch.chdir(tmp_path)
    patients().drop(columns="y").to_csv("rows.csv", index=False)
    store(grown_model(patients()))
    return tmp_path


def store(model):
    model.save(Path("run/model"))
    Path("run/result.json").write_text("{}")


def as_text(source, **options):
    return pd.read_csv(source, dtype=str, keep_default_na=False, **options)


def test_the_files_columns_come_back_with_the_predictions(capsys):
    status, said = call_bestk(capsys, "predict", "run", "rows.csv", "-o", "new/out.csv", "--proba", "--rank")
    assert (status, said) == (0, "Wrote 90 predictions of 'y' to new/out.csv.")
    written, model = as_text("new/out.csv"), grown_model(patients())
    pd.testing.assert_frame_equal(written.iloc[:, :5], as_text("rows.csv"))
    assert written.prediction.tolist() == written.rank_1.tolist() == patients().y.tolist()
    probabilities = written[["probability_Mild", "probability_None", "probability_Severe"]].astype(float)
    np.testing.assert_array_equal(probabilities, model.predict_proba(patients()))


@pytest.mark.slow
def test_the_real_command_prints_csv_and_imports_little(folder):
    done = run_bestk("predict", "run", "rows.csv", cwd=folder, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert as_text(io.StringIO(done.stdout)).prediction.tolist() == patients().y.tolist()
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pyarrow" in imported
    assert not imported & {"pandas", "hydra", "mlflow", "sklearn", "matplotlib", "clevercsv"}


@pytest.mark.parametrize("source", ["rows.csv", "rows.parquet"])
@pytest.mark.parametrize("name", ["out.tsv", "out.csv.gz", "out.parquet", "out.xlsx"])
def test_formats(source, name):
    patients().to_parquet("rows.parquet")
    assert dispatch(["predict", "run", source, "-o", name]) == 0
    readers = {
        "tsv": lambda: as_text(name, sep="\t"),
        "gz": lambda: as_text(name),
        "parquet": lambda: pd.read_parquet(name),
        "xlsx": lambda: pd.read_excel(name, engine="openpyxl", dtype=str, keep_default_na=False),
    }
    written = readers[name.rpartition(".")[2]]()
    assert (written.id.tolist(), written.prediction.tolist()) == (patients().id.tolist(), patients().y.tolist())


def test_chunks_keep_every_row_in_order_even_past_an_uneven_line(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 256)  # also the size of a chunk
    lines = Path("rows.csv").read_text().splitlines()
    lines[60] += ",,"
    Path("rows.csv").write_text("\n".join([*lines[:20], "", *lines[20:]]))
    assert dispatch(["predict", "run", "rows.csv", "-o", "out.csv"]) == 0
    assert as_text("out.csv")[["id", "prediction"]].values.tolist() == patients()[["id", "y"]].values.tolist()


def test_text_never_becomes_a_formula():
    formulas = ["=1+1", "@SUM(A1)", "+cmd|x", " -2+3", "a\r=1"]
    frame = patients().assign(**{"=note": formulas * 18, "debt": -1.5})
    store(grown_model(patients().assign(y="=" + patients().y)))
    frame.to_parquet("rows.parquet")
    for name in "out.csv", "out.xlsx":
        assert dispatch(["predict", "run", "rows.parquet", "-o", name, "--proba"]) == 0
    written = as_text("out.csv")
    assert written["'=note"][:5].tolist() == [*(f"'{text}" for text in formulas[:4]), "a\n=1"]
    assert (written.prediction.tolist(), written.debt[0]) == (("'=" + frame.y).tolist(), "-1.5")
    cells = [cell for row in openpyxl.load_workbook("out.xlsx").active.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert {"=1+1", "=Mild", "=note", -1.5} <= {cell.value for cell in cells}


def test_what_training_settled_holds_for_a_file_too_short_to_tell(capsys):
    Path("train.csv").write_text("x;when;y\n1,5;31/01/2020;a\n9,5;20/02/2020;a\n1,5;20/04/2020;b\n99;21/04/2020;a\n")
    store(grown_model("train.csv"))
    Path("rows.csv").write_text("x;when\n1,250;01/05/2020\n")
    assert call_bestk(capsys, "predict", "run", "rows.csv")[1].endswith(",b")
    assert call_bestk(capsys, "predict", "run", "rows.csv", "--dates", "month_first")[1].endswith(",a")
    assert call_bestk(capsys, "predict", "run", "rows.csv", "--decimal", "point")[1].startswith(
        'x,when,prediction "1,250",01/05/2020,a'
    )


def test_a_file_with_no_header_goes_by_place(capsys):
    patients().to_csv("train.csv", index=False, header=False)
    store(grown_model("train.csv", target="col6"))
    patients().drop(columns="y").to_csv("rows.csv", index=False, header=False)
    assert dispatch(["predict", "run", "rows.csv", "-o", "out.csv"]) == 0
    assert as_text("out.csv").prediction.tolist() == patients().y.tolist()
    store(grown_model("train.csv", target="col4", ignore=("col6",)))
    patients().drop(columns="smokes").to_csv("rows.csv", index=False, header=False)
    assert "Keep every column in its place" in call_bestk(capsys, "predict", "run", "rows.csv")[1]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_the_blank_heading_of_row_names_stays_blank(name):
    patients().to_csv("rows.csv")
    assert dispatch(["predict", "run", "rows.csv", "-o", name]) == 0
    assert dispatch(["predict", "run", name, "-o", "again.csv"]) == 0
    assert Path("again.csv").read_text().startswith(Path("rows.csv").read_text().splitlines()[0])


def test_a_column_named_like_an_answer_gives_way():
    patients().assign(prediction="old").to_csv("rows.csv", index=False)
    assert dispatch(["predict", "run", "rows.csv", "-o", "out.csv"]) == 0
    assert as_text("out.csv").iloc[0, -2:].to_dict() == {"input_prediction": "old", "prediction": patients().y[0]}


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("lacking.csv", "out.csv", "'ward'"),
        ("lacking.csv", "out.xlsx", "'ward'"),
        ("absent.csv", "out.csv", "No such file"),
        ("rows.csv", "rows.csv", "the file being read"),
        ("rows.csv", "out.xls", ".xlsx"),
        ("rows.csv", "run", "cannot be written"),
    ],
)
def test_a_refusal_loses_nothing(capsys, folder, source, output, message):
    patients().drop(columns="ward").to_csv("lacking.csv")
    Path("out.csv").write_text("earlier work")
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    status, said = call_bestk(capsys, "predict", "run", source, "-o", output)
    assert status == 1 and message in said
    assert {path: path.read_bytes() for path in folder.iterdir() if path.is_file()} == before


def test_a_lone_column_may_have_decimal_commas(capsys):
    store(grown_model(pd.DataFrame({"x": [1.2, 1.3, 1.7, 1.8], "y": list("aabb")})))
    Path("rows.csv").write_text("x\n1,1\n1,9\n")
    assert call_bestk(capsys, "predict", "run", "rows.csv")[1] == 'x,prediction "1,1",a "1,9",b'


def test_typed_columns_come_back_as_they_went_in():
    extras = {
        "account": pa.array([Decimal(10**18 + row) for row in range(90)]),
        "fee": pa.array([Decimal("1.50")] * 90),
        "single": pa.array([0.1] * 90, pa.float32()),
        "section": pa.array(["1.10", "1.1"] * 45).dictionary_encode(),
        "tags": pa.array([["a", "b"]] * 90),
    }
    table = pa.table(dict(zip(patients(), pa.table(patients()).columns, strict=True)) | extras)
    pq.write_table(table, "rows.parquet")
    for name in "out.parquet", "out.csv", "out.xlsx":
        assert dispatch(["predict", "run", "rows.parquet", "-o", name]) == 0
    assert pq.read_table("out.parquet").select(list(extras)).equals(pq.read_table("rows.parquet").select(list(extras)))
    assert as_text("out.csv").loc[0, list(extras)].tolist() == [str(10**18), "1.50", "0.1", "1.10", "['a', 'b']"]
    sheet = pd.read_excel("out.xlsx", engine="openpyxl", dtype=object)
    assert sheet.loc[0, list(extras)].tolist() == [str(10**18), 1.5, 0.1, "1.10", "['a', 'b']"]


def test_any_script_reaches_an_output_with_a_narrow_code_page(monkeypatch):
    patients().assign(town="Łódź").to_csv("rows.csv", index=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert dispatch(["predict", "run", "rows.csv"]) == 0
    assert set(as_text(io.BytesIO(sys.stdout.buffer.getvalue())).town) == {"Łódź"}
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert dispatch(["predict", "run", "rows.csv", "-o", "Łódź.csv"]) == 0


@pytest.mark.slow
def test_a_run_that_was_not_named_is_named(capsys):
    folder = bestk.run("assessment=none", "tracking=none", data=patients(), target="y").folder
    capsys.readouterr()
    assert dispatch(["predict", "latest", "rows.csv"]) == 0
    said = capsys.readouterr()
    assert folder.name in said.err and folder.name not in said.out
