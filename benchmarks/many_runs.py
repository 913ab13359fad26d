"""Does a new run slow down as its folder fills? Usage: python benchmarks/many_runs.py [RUNS] [REPEATS]

One real run is copied, in outputs/ and in MLflow's tables, since making 1,000 would take many minutes. The copies are
of the new run's own problem, which is the worst case. The least time of each command is shown.
"""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

RUN = ["data=wine", "estimator.repeats=1", "n_jobs=1"]
COMMANDS = {"a run": [*RUN, "seed={0}"], "a sweep of two": ["-m", *RUN, "seed={0}1,{0}2"]}
ID = re.compile(r"\b[0-9a-f]{32}\b")  # of a run, a logged model or a link between them
SHARED_IDS = "SELECT dataset_uuid, digest FROM datasets UNION SELECT key, value FROM experiment_tags"


def seconds_for(words: list[str], project: Path) -> tuple[float, float]:
    """On the clock and on the CPU, the logging process included."""
    before, start = os.times(), time.perf_counter()
    subprocess.run([sys.executable, "-P", "-m", "runner.cli", *words], cwd=project, check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, cpu


def multiply(outputs: Path, count: int) -> None:
    (folder,) = outputs.glob("2*")
    record = json.loads((folder / "result.json").read_bytes())
    with contextlib.closing(sqlite3.connect(outputs / "mlflow.db")) as database, database:
        shared = {name for row in database.execute(SHARED_IDS) for name in row}
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = [(table, json.dumps(row)) for table in tables for row in database.execute(f"SELECT * FROM {table}")]
        rows = [(table, row) for table, row in rows if set(ID.findall(row)) - shared]
        ids = {name for _, row in rows for name in ID.findall(row)} - shared
        for number in range(1, count):
            new = {name: uuid.uuid4().hex for name in ids}
            for table, row in rows:
                values = json.loads(ID.sub(lambda name, new=new: new.get(name[0], name[0]), row))
                database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
            copy = shutil.copytree(folder, folder.with_name(f"{folder.name}-{number}"), copy_function=os.link)
            run = record["run"] | {"seed": -number, "fingerprint": uuid.uuid4().hex, "sweep": f"sweep-{number // 10}"}
            (copy / "result.json").unlink()
            changes = {"mlflow_run_id": new[record["mlflow_run_id"]], "run": run}
            (copy / "result.json").write_text(json.dumps(record | changes, indent=2))


def main(runs: int = 1000, repeats: int = 3) -> None:
    with tempfile.TemporaryDirectory() as few, tempfile.TemporaryDirectory() as many:
        projects = [Path(few), Path(many)]
        for project in projects:
            seconds_for(RUN, project)
        multiply(Path(many, "outputs"), runs)
        for name, words in COMMANDS.items():
            times = [
                [seconds_for([word.format(seed) for word in words], project) for project in projects]
                for seed in range(1, repeats + 1)
            ]
            for at, kind in enumerate(["clock", "CPU"]):
                alone, among = (min(pair[side][at] for pair in times) for side in (0, 1))
                print(f"{name}, {kind}: {alone:.2f} s after 1 run, {among:.2f} s after {runs:,} ({among / alone:.2f}x)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
