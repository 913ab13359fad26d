"""format_1_run was written by the first release. Never write it again: every later release must open it as it is."""

import shutil
from pathlib import Path

import pandas as pd

import bestk
from runner.cli.main import dispatch
from runner.results.record_file import read_record

RUN = Path(__file__).with_name("format_1_run")


def test_a_run_of_the_first_release_opens_wherever_it_is(tmp_path):
    run = shutil.copytree(RUN, tmp_path / "moved")
    labels = pd.read_csv(run / "patients.csv", sep=";", keep_default_na=False).y.tolist()
    assert read_record(run)["chosen"]["k"] == 4
    assert bestk.load(run).predict(run / "patients.csv").tolist() == labels
    assert dispatch(["predict", str(run), str(run / "patients.csv"), "-o", str(tmp_path / "out.csv")]) == 0
    assert pd.read_csv(tmp_path / "out.csv", keep_default_na=False).prediction.tolist() == labels
