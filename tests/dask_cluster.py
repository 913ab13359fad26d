"""A real Dask scheduler and worker processes on 127.0.0.1, and jobs that those processes can import."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from learners.core.errors import BestkError
from tests.runs import wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PROJECT = Path(__file__).resolve().parents[1]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        address_file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", str(address_file))
        wait_until(lambda: address_file.exists() and address_file.read_text().rstrip().endswith("}"))
        self.address = json.loads(address_file.read_text())["address"]

    def add_worker(self):
        return self._start("worker", self.address, "--nthreads", "2", "--no-nanny")

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(PROJECT), "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            self.processes.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=self.folder))
        return self.processes[-1]


def _new_mark(table):
    return os.urandom(8)


def describe_worker(table, job):
    """The mark stands for the sort: it is made once for each copy of the table."""
    time.sleep(0.03)
    return job, os.getpid(), table.shared(_new_mark)


def refuse(table, job):
    raise BestkError(f"Job {job} cannot be done.")
