import contextlib
import http.client
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from learners.core.errors import BestkError
from runner.cli.ui import main as ui
from runner.tracking import dashboard as dashboards
from runner.tracking.tracker import Mlflow
from tests.commands import start_bestk
from tests.runs import a_record, a_run, has_ended, hear_ctrl_c, log, unused_port, wait_until

pytestmark = pytest.mark.slow

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
REAL_ERRORS = {"middle": 0.2, "best": 0.1, "worst": 0.3}
LAST_ERRORS = {"middle": 0.6, "best": 0.7, "worst": 0.5}


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    """`bestk ui` in a project that was moved after its runs. Yields the address and the command."""
    project = tmp_path_factory.mktemp("project") / "before"
    for name, real_error in REAL_ERRORS.items():
        record = a_record()
        record["data"]["name"] = name
        record["real_error"]["estimate"] = real_error
        record["curve"][-1]["estimated"] = LAST_ERRORS[name]
        assert log(a_run(project / "outputs", record, experiment="study"), experiment="study").warning is None
    project = project.rename(project.with_name("after 100%"))
    # MLflow turns its telemetry off under these, which would hide whether we do.
    unset = dict.fromkeys(["CI", "PYTEST_CURRENT_TEST", "MLFLOW_DISABLE_TELEMETRY"], "")
    words = ["ui", "--no-browser", f"--port={unused_port()}"]
    with start_bestk(*words, cwd=project, env=unset, preexec_fn=hear_ctrl_c) as command:
        try:
            line = command.stdout.readline()
            assert line.startswith("Dashboard: "), command.stderr.read()
            processes = psutil.Process(command.pid).children(recursive=True)
            yield line.split()[1], processes
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 0 and "Traceback" not in command.stderr.read()
            wait_until(lambda: all(map(has_ended, processes)), seconds=30)
        finally:
            command.kill()
    assert [path.name for path in project.iterdir()] == ["outputs"]


@pytest.fixture(scope="module")
def chromium():
    sync_api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


def test_the_server_is_on_loopback_with_telemetry_off(dashboard):
    url, processes = dashboard
    listening = [c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert {process.environ()["MLFLOW_DISABLE_TELEMETRY"] for process in processes} == {"true"}
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", "/ajax-api/3.0/mlflow/ui-telemetry")
        assert json.load(connection.getresponse())["disable_ui_telemetry"] is True


def test_the_view_overlays_the_curves_ranks_by_real_error_and_shows_each_verdict(chromium, dashboard, tmp_path):
    url, _ = dashboard
    page = chromium.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(180_000)
    requested = []
    page.on("request", lambda request: requested.append(urlsplit(request.url)))
    page.goto(url)
    page.get_by_role("button", name="Close", exact=True).last.click()  # the Assistant panel of a first visit

    curves = "[...document.querySelectorAll('.js-plotly-plot')].slice(0, 2).map(plot => plot.data ?? [])"
    page.wait_for_function(f"{curves}.filter(traces => traces.filter(t => t.y?.length > 1).length >= 3).length == 2")
    page.screenshot(path=tmp_path / "curves.png")
    estimated = page.evaluate(f"{curves}[0].map(trace => [[...trace.x], [...trace.y]])")
    assert {y[-1] for _, y in estimated} == set(LAST_ERRORS.values())  # MLflow draws each run twice
    assert all(x == [point["k"] for point in a_record()["curve"]] for x, _ in estimated)

    page.goto(url.replace("CHART", "TABLE"))
    page.get_by_role("columnheader").filter(has_text="best/real_error").first.wait_for()
    names = page.get_by_role("link", name=re.compile("tree kfold"))
    names.nth(2).wait_for()
    by_height = sorted(names.all(), key=lambda link: link.bounding_box()["y"])
    assert [link.inner_text().split()[0] for link in by_height] == ["best", "middle", "worst"]

    by_height[0].click()
    page.wait_for_function("document.querySelector('img[src*=\"curve.png\"]')?.naturalWidth > 0")
    assert "real error" in page.locator("body").inner_text().lower()
    assert {address.hostname for address in requested if address.scheme.startswith("http")} == {"127.0.0.1"}


def test_a_port_that_is_taken_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BestkError, match="cannot be used"):
        ui([f"--port={taken.getsockname()[1]}"])


def test_a_team_server_that_is_down_is_named_without_its_password(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BestkError, match=r"Cannot open MLflow at http://\*\*\*@.*refused"):
        ui([f"tracking.uri=http://ann:hunter2@127.0.0.1:{unused_port()}"])


def test_the_store_of_the_latest_run_is_opened_where_there_is_no_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uri = f"http://127.0.0.1:{unused_port()}"
    a_run(tmp_path / "outputs", uri=uri)
    with pytest.raises(BestkError, match=f"Cannot open MLflow at {uri}"):
        ui([])


def test_a_misspelt_experiment_is_refused_and_not_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log(a_run(tmp_path / "outputs"), experiment="churn")
    with pytest.raises(BestkError, match=r"no experiment 'chrun'\. Did you mean 'churn'"):
        ui(["tracking.experiment=chrun", "--no-browser", f"--port={unused_port()}"])


def test_another_programs_server_on_the_port_is_not_taken_for_ours(tmp_path, monkeypatch):
    def losing_the_race(module, environment, **streams):
        script = "import sys, time; time.sleep(0.5); sys.exit('address already in use')"
        return subprocess.Popen([sys.executable, "-c", script], **streams)

    monkeypatch.setattr(dashboards, "spawn", losing_the_race)
    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        pytest.raises(BestkError, match=r"did not start\. It said:\naddress already in use"),
        dashboards.serving(Mlflow().destination(tmp_path), other.getsockname()[1]),
    ):
        pass
