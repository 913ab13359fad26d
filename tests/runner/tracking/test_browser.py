"""The dashboard in Chromium. Much of what makes it readable rests on formats that are internal to MLflow."""

import contextlib
import http.client
import json
import re
import shutil
import signal
from urllib.parse import urlsplit

import psutil
import pytest

from runner.results.lookup import all_runs
from runner.tracking.view import own_page
from tests.commands import start_bestk
from tests.format_1.project import unpacked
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
# By seed: what k counts, its values, the estimated errors and the real error.
RUNS = {
    1: ("leaves", [1, 2, 7], [0.5, 0.2, 0.6], 0.2),
    2: ("leaves", [1, 3, 9], [0.5, 0.1, 0.7], 0.1),
    3: ("shrinkage", [0, 0.25, 1], [0.4, 0.3, 0.5], 0.3),
}
LEAVES = {"k/leaves": [list(RUNS[seed][1:3]) for seed in (1, 2)]}
PREPARED = LEAVES | {"k/shrinkage": [list(RUNS[3][1:3])]}
LINE_CHARTS = """() => [...document.querySelectorAll('.js-plotly-plot')].map(plot => ({
    axis: plot.querySelector('.xtitle')?.textContent,
    lines: (plot.data ?? []).filter(trace => trace.type !== 'bar' && trace.y?.length > 1)
        .map(trace => [[...trace.x], [...trace.y]]),
}))"""


def record_for(seed, table):
    measure, ks, errors, real_error = RUNS[seed]
    curve = [
        {"k": k, "apparent": 0.0, "estimated": e, "se": 0.0, "true": None} for k, e in zip(ks, errors, strict=True)
    ]
    record = a_record(measure=measure, curve=curve)
    record["data"]["name"], record["chosen"]["k"], record["real_error"]["estimate"] = table, ks[1], real_error
    record["flat_region"] = {"simplest": ks[1], "most_complex": ks[1]}
    record["run"] |= {"overrides": [f"seed={seed}"], "swept": ["seed"], "sweep": "odd" if seed % 2 else "even"}
    return record


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    """`bestk ui` on the first release's store, with two more problems, in a project that was then moved."""
    project = unpacked(tmp_path_factory.mktemp("project") / "before")
    for seed, table in [(3, "earlier"), *((seed, "latest") for seed in RUNS)]:
        assert log(a_run(project / "outputs", record_for(seed, table))).warning is None
    project = project.rename(project.with_name("after 100%"))
    files = set(project.iterdir())
    # MLflow turns its telemetry off under these, which would hide whether we do.
    unset = dict.fromkeys(["CI", "PYTEST_CURRENT_TEST", "MLFLOW_DISABLE_TELEMETRY"], "")
    words = ["ui", "--no-browser", f"--port={unused_port()}"]
    with start_bestk(*words, cwd=project, env=unset, preexec_fn=hear_ctrl_c) as command:
        try:
            line = command.stdout.readline()
            assert line.startswith("Dashboard: "), command.stderr.read()
            processes = psutil.Process(command.pid).children(recursive=True)
            yield line.split()[1], processes, project / "outputs"
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 0 and "Traceback" not in command.stderr.read()
            wait_until(lambda: all(map(has_ended, processes)), seconds=30)
        finally:
            command.kill()
    assert set(project.iterdir()) == files


@pytest.fixture(scope="module")
def chromium():
    sync_api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(chromium):
    """In a browser that has never seen MLflow. Nothing may be asked of another machine."""
    with chromium.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce") as context:
        context.set_default_timeout(90_000)
        requested = []
        context.on("request", lambda request: requested.append(urlsplit(request.url)))
        yield context.new_page()
    assert {address.hostname for address in requested if address.scheme.startswith("http")} == {"127.0.0.1"}


def expect_curves(page, expected):
    """By the title of the x axis, the lines of the first chart that has it. MLflow draws each line twice."""
    for _ in range(200):
        charts = {chart["axis"]: chart["lines"] for chart in reversed(page.evaluate(LINE_CHARTS))}
        found = {axis: sorted(map(json.loads, set(map(json.dumps, charts.get(axis, []))))) for axis in expected}
        if found == expected:
            return
        page.wait_for_timeout(300)
    assert found == expected


def run_links(page, count):
    links = page.get_by_role("link", name=re.compile(r"^seed=\d tree"))
    links.nth(count - 1).wait_for()
    return sorted(links.all(), key=lambda link: link.bounding_box()["y"])


def details_are_in_sight(page):
    status = page.get_by_text("Finished", exact=True).bounding_box()
    return status["x"] + status["width"] < 1200


def test_the_server_is_on_loopback_with_telemetry_off_and_refuses_other_sites(dashboard):
    url, processes, _ = dashboard
    listening = [c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert {process.environ()["MLFLOW_DISABLE_TELEMETRY"] for process in processes} == {"true"}
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", "/ajax-api/3.0/mlflow/ui-telemetry")
        assert json.load(connection.getresponse())["disable_ui_telemetry"] is True
        connection.request("GET", "/", headers={"Host": "elsewhere.invalid"})  # only a header
        assert connection.getresponse().status == 403


def test_the_curves_outlast_a_visit_to_a_run_its_report_and_its_model_and_a_reload(page, dashboard):
    page.goto(dashboard[0])
    expect_curves(page, PREPARED)
    assert [link.inner_text()[:6] for link in run_links(page, 3)] == ["seed=2", "seed=1", "seed=3"]
    assert page.get_by_text("(By shrinkage/estimated").locator("visible=true").count() == 1  # in the legend

    run_links(page, 3)[0].click()
    assert details_are_in_sight(page) and page.get_by_text("Agent versions").count() == 0  # of GenAI
    page.get_by_text(re.compile(r"10\.0%")).first.wait_for()
    page.get_by_role("link", name="model", exact=True).first.wait_for()
    page.go_back()
    expect_curves(page, PREPARED)
    page.reload()
    expect_curves(page, PREPARED)

    page.get_by_role("link", name="Models", exact=True).click()
    run_links(page, 3)
    assert page.get_by_text("Ready", exact=True).count() == 3
    page.goto(page.get_by_role("link", name="seed=2 tree").evaluate("link => link.href"))
    page.goto(page.get_by_role("link", name="This run's report").evaluate("link => link.href"))
    report = page.frame_locator("iframe")
    report.get_by_role("heading", name="latest").first.wait_for()
    assert "10.0%" in report.locator("body").inner_text() and not report.locator("a:not([href^='#'])").count()
    assert report.locator("svg").first.bounding_box()["width"] > 200


def test_a_sweep_the_first_releases_runs_and_a_new_kind_of_k_among_the_users_own_changes(page, dashboard):
    url, _, outputs = dashboard
    server = url.partition("#")[0]
    page.goto(server + own_page("3", "tags.`bestk.sweep` = 'even'"))
    expect_curves(page, {"k/leaves": LEAVES["k/leaves"][1:]})
    page.goto(server + own_page("1"))
    old = [
        record["curve"] for record in all_runs(outputs).values() if record["format"] == 1 and record["mlflow_run_id"]
    ]
    lines = [[[point[name] for point in curve] for name in ("k", "estimated")] for curve in old]
    expect_curves(page, {"curve/k": sorted(lines)})
    page.get_by_role("link", name="patients tree").first.click()
    page.wait_for_function("document.querySelector('img[src*=\"curve.png\"]')?.naturalWidth > 1000")
    assert details_are_in_sight(page)

    page.goto(server + own_page("2"))
    expect_curves(page, {"k/shrinkage": PREPARED["k/shrinkage"]})
    page.get_by_text("On the training rows").click()  # folds it
    log(a_run(outputs, record_for(1, "earlier")))
    page.reload()
    expect_curves(page, PREPARED | {"k/leaves": LEAVES["k/leaves"][:1]})
    assert not page.get_by_text("By shrinkage/apparent").first.is_visible()


def test_on_a_plain_mlflow_server_the_default_charts_are_right_and_a_run_links_back(page, dashboard):
    url = dashboard[0]
    server = url.partition("#")[0]
    plain = f"{server}static-files/index.html"
    page.context.route(server, lambda route: route.fulfill(response=route.fetch(url=plain)))
    page.goto(url)
    page.get_by_role("button", name="Close", exact=True).last.click()  # the Assistant's panel, so no script of ours ran
    expect_curves(page, {"Step": [[ks, [0, 0, 0]] for ks, _ in LEAVES["k/leaves"]]})  # apparent errors come first
    assert page.get_by_text("By leaves").first.bounding_box()["y"] < 400

    run_links(page, 3)[0].click()
    with page.context.expect_page() as tab:
        page.get_by_role("link", name="Back to the curves").click()
    expect_curves(tab.value, PREPARED)
