"""Requests to a real `mlflow models serve`."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bestk
from runner.tracking.processes import SETTINGS
from tests.runs import QUICK, unused_port, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The label rests on codes that pandas would merge or take for gaps."""
    folder, rng = tmp_path_factory.mktemp("project"), np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "code": rng.choice(["07", "7", "08"], 300),
            "country": rng.choice(["NA", "FR", "DE"], 300),
            "dose": rng.uniform(0, 9, 300).round(2),
        }
    )
    rows["y"] = np.select([rows.code == "07", rows.country == "NA", rows.dose > 5], ["a", "b", "c"], "d")
    rows.to_csv(folder / "rows.csv", index=False)
    with contextlib.chdir(folder):
        result = bestk.run(*QUICK, "data.nominal=[code]", data="rows.csv", target="y")
    assert list(result.model.predict(folder / "rows.csv")) == list(rows.y)
    return rows, result.model, next(folder.rglob("MLmodel")).parent


@pytest.fixture(scope="module")
def ask(project):
    port = unused_port()
    command = [sys.executable, "-m", "mlflow", "models", "serve", "--env-manager=local", "--host=127.0.0.1"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def post(body, kind="application/json"):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("POST", "/invocations", body.encode(), {"Content-Type": kind})
            response = connection.getresponse()
            body = json.load(response)
            return body["predictions"] if response.status == 200 else (response.status, body["message"])

    def answers():
        assert server.poll() is None, "the server ended"
        with contextlib.suppress(ConnectionError):
            return post("{}")

    with subprocess.Popen(
        [*command, f"--port={port}", "-m", project[2]],
        env=os.environ | SETTINGS | {"PATH": path},
        start_new_session=True,
    ) as server:
        try:
            wait_until(answers, step=0.2)
            yield post
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@pytest.mark.parametrize("saving", [{}, {"sep": ";", "decimal": ","}, {"index": True}])
def test_a_csv_request_is_read_as_a_file_would_be(project, ask, saving):
    rows = project[0]
    assert ask(rows.to_csv(**{"index": False} | saving), "text/csv") == list(rows.y)


def test_a_comma_at_the_end_of_each_row_shifts_no_column(project, ask):
    rows = project[0]
    header, *lines = rows.to_csv(index=False).splitlines()
    assert ask("\n".join([header, *(f"{line}," for line in lines)]), "text/csv") == list(rows.y)


def test_a_refusal_tells_the_client_why(project, ask):
    status, message = ask(project[0][["code", "dose"]].to_csv(), "text/csv")
    assert status == 400 and "lacks 1 column that the model needs: 'country'" in message
    status, message = ask(json.dumps({"inputs": project[0][:1].to_dict("records"), "params": {"output": "interval"}}))
    assert status == 400 and "Intervals are for amounts" in message


@pytest.mark.filterwarnings("ignore:.*has gaps")
@pytest.mark.parametrize(("key", "orient"), [("dataframe_records", "records"), ("dataframe_split", "split")])
def test_json_may_have_whole_numbers_extra_columns_and_missing_cells(project, ask, key, orient):
    rows, model, _ = project
    rows = rows.assign(dose=rows.dose.astype(int), country=rows.country.where(rows.index % 3 > 0), extra=1)
    assert ask(json.dumps({key: json.loads(rows.to_json(orient=orient))})) == list(model.predict(rows))


def test_a_request_may_ask_for_probabilities(project, ask):
    rows, model, _ = project
    body = {"dataframe_records": rows.to_dict("records"), "params": {"output": "probabilities"}}
    assert ask(json.dumps(body)) == model.predict_proba(rows).to_dict("records")
