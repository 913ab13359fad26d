import importlib.util
import signal
import socket
import subprocess
import sys
import types

import psutil
import pytest
from distributed import Client

from learners.core.errors import BestkError
from runner.common.progress import Progress
from runner.config.call import plan_call
from runner.execution import dask_plugins
from runner.execution.dask import Dask
from runner.experiment import Experiment
from tests.dask_cluster import PROJECT, Cluster, describe_worker, refuse
from tests.runs import wait_until
from tests.tables import mixed_table

pytestmark = pytest.mark.slow

TABLE = mixed_table()
PATIENT = {"timeout": 60}


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        with Client(cluster.address, set_as_default=False, **PATIENT) as cluster.client:
            yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def cluster(shared_cluster):
    """With two live workers, whatever earlier tests killed."""
    for _ in range(2 - len(live_workers(shared_cluster))):
        shared_cluster.add_worker()
    pids = {worker.pid for worker in live_workers(shared_cluster)}
    wait_until(lambda: len(shared_cluster.client.nthreads()) == len(pids))
    return shared_cluster


def live_workers(cluster):
    return [process for process in cluster.processes[1:] if process.poll() is None]


def tables_held(cluster):
    on_workers = cluster.client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    on_scheduler = cluster.client.run_on_scheduler(
        lambda dask_scheduler: [*dask_scheduler.worker_plugins, *dask_scheduler.plugins]
    )
    return [name for names in (on_scheduler, *on_workers) for name in names if name.startswith("bestk")]


def test_each_worker_gets_the_table_once_and_shares_its_sort(cluster):
    with Dask(address=cluster.address, **PATIENT).open(TABLE, 1) as workers:
        answers = [*workers.map(describe_worker, range(30)), *workers.map(describe_worker, range(30, 60))]
    assert [job for job, _, _ in answers] == list(range(60))
    assert {pid for _, pid, _ in answers} == {worker.pid for worker in live_workers(cluster)}
    assert len({mark for _, _, mark in answers}) == 2
    wait_until(lambda: not tables_held(cluster))


def test_only_a_few_jobs_are_taken_ahead(cluster):
    jobs = iter(range(10_000))
    with Dask(address=cluster.address, **PATIENT).open(TABLE, 1) as workers:
        next(workers.map(describe_worker, jobs))
    assert next(jobs) <= 32


def test_a_job_s_own_refusal_reaches_the_user(cluster):
    opened = Dask(address=cluster.address, **PATIENT).open(TABLE, 1)
    with opened as workers, pytest.raises(BestkError, match="Job 0 cannot be done"):
        list(workers.map(refuse, range(3)))


def test_a_module_that_the_workers_lack_is_named(cluster, monkeypatch):
    module = types.ModuleType("only_on_the_client")
    exec("def work(table, job): return job", vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    opened = Dask(address=cluster.address, **PATIENT).open(TABLE, 1)
    with opened as workers, pytest.raises(BestkError, match="cannot import only_on_the_client"):
        list(workers.map(module.work, range(3)))


def test_workers_with_other_software_are_refused(cluster, monkeypatch):
    ours = dask_plugins.software() | {"numpy": "1.0"}
    monkeypatch.setattr(dask_plugins, "software", lambda: ours)
    opened = Dask(address=cluster.address, **PATIENT).open(TABLE, 1)
    with opened as workers, pytest.raises(BestkError, match=r"has numpy .* and this machine has 1\.0"):
        list(workers.map(describe_worker, range(3)))


def test_a_killed_client_leaves_no_table_on_the_cluster(cluster):
    script = (
        "import sys; from runner.execution.dask import Dask; from tests.tables import mixed_table\n"
        "with Dask(address=sys.argv[1], timeout=60).open(mixed_table(), 1): print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, cluster.address], cwd=PROJECT, **pipes) as client:
        client.stdout.readline()
        assert tables_held(cluster)
        client.kill()
    wait_until(lambda: not tables_held(cluster))


class KillingMidway(Progress):
    def __init__(self, worker):
        self.worker, self.steps = worker, 0

    def advance(self, steps=1):
        self.steps += steps
        if self.steps >= 10:
            self.worker.kill()


def test_a_worker_killed_midway_changes_no_number(cluster):
    def study(progress, *overrides):
        job = plan_call(("estimator.repeats=4", "assessment=bbc", "tracking=none", *overrides), None, None, None)
        record = Experiment.prepare(job).conduct(progress).record
        return {key: value for key, value in record.items() if key not in ("run", "fit_seconds")}

    killer = KillingMidway(live_workers(cluster)[0])
    remote = study(killer, "executor=dask", f"executor.address={cluster.address}", "executor.timeout=60")
    assert killer.steps >= 40
    assert killer.worker.wait() == -signal.SIGKILL
    assert remote == study(Progress())


def test_a_worker_that_replaces_all_the_others_gets_the_table(cluster):
    with Dask(address=cluster.address, **PATIENT).open(TABLE, 1) as workers:
        answers = workers.map(describe_worker, range(40))
        next(answers)
        for worker in live_workers(cluster):
            worker.kill()
            worker.wait()
        replacement = cluster.add_worker()
        rest = list(answers)
    assert [job for job, _, _ in rest] == list(range(1, 40))
    assert rest[-1][1] == replacement.pid


def test_a_cluster_without_workers_and_then_without_a_scheduler(tmp_path):
    cluster = Cluster(tmp_path)
    try:
        opened = Dask(address=cluster.address, worker_timeout=1, **PATIENT).open(TABLE, 1)
        with opened as workers, pytest.raises(BestkError, match=r"no worker for 1 s.*`dask worker tcp"):
            list(workers.map(describe_worker, range(3)))

        def jobs():
            yield 0
            cluster.scheduler.kill()

        with pytest.raises(BestkError, match="stopped answering"):  # noqa: SIM117
            with Dask(address=cluster.address, timeout=5).open(TABLE, 1) as workers:
                list(workers.map(describe_worker, jobs()))
    finally:
        cluster.stop()


def test_a_scheduler_that_is_down():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        refusal = pytest.raises(BestkError, match=f"No Dask scheduler answered at {address} within 0.3 s")
        with refusal, Dask(address=address, timeout=0.3).open(TABLE, 1):
            pass


@pytest.mark.parametrize("address", ["tcp://127.0.0.1", "nonsense://127.0.0.1:1"])
def test_an_address_that_is_none(address):
    with pytest.raises(BestkError, match="no Dask address"), Dask(address=address, timeout=0.3).open(TABLE, 1):
        pass


def test_without_dask_the_config_is_refused(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(BestkError, match=r"not installed.*pip install"):
        Dask()


def test_the_local_cluster_stays_on_loopback_and_leaves_no_worker():
    with Dask(**PATIENT).open(TABLE, 2) as workers:
        processes = [psutil.Process(pid) for pid in {pid for _, pid, _ in workers.map(describe_worker, range(20))}]
        sockets = [each for process in (psutil.Process(), *processes) for each in process.net_connections()]
    assert len(processes) == 2
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    wait_until(lambda: not any(process.is_running() for process in processes))
