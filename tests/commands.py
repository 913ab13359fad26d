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


def call_bestk(capsys, *args):
    """The command inside this process, in its working folder: (status, stdout and stderr on one line)."""
    from runner.cli.main import dispatch

    capsys.readouterr()
    status = dispatch([*map(str, args)])
    return status, " ".join("".join(capsys.readouterr()).split())


def results_in(folder):
    """The content of each result.json under `folder`/outputs, oldest first."""
    from runner.results.lookup import all_runs

    return list(all_runs(folder / "outputs").values())


def write_table(path, rows=60, target="y", seed=0):
    """A CSV file with two numeric columns and a learnable target of yes and no."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(3), columns=["a", "b"])
    frame[target] = np.where(frame["a"] + 0.5 * rng.normal(size=rows) > 0, "yes", "no")
    frame.to_csv(path, index=False)
    return frame
