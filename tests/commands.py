"""Running the real command, in a process of its own."""

import os
import subprocess
import sys

BESTK = [sys.executable, "-P", "-m", "runner.cli"]


def start_bestk(*args, cwd, env=None, **options):
    """`env` is added to this process's environment."""
    return subprocess.Popen(
        [*BESTK, *map(str, args)],
        cwd=cwd,
        env=os.environ | {"COLUMNS": "200", "PYTHONUTF8": "1"} | (env or {}),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
    )


def run_bestk(*args, cwd, env=None, timeout=600, **options):
    with start_bestk(*args, cwd=cwd, env=env, **options) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
