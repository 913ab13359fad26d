"""`bestk reproduce RUN`: the study again from its stored config, and whether the numbers match. Writes nothing."""

import argparse
import math
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.config.build import DATA_FRAME, build_job
from runner.config.schema import Builder
from runner.config.yaml_files import read_yaml
from runner.data.dataset import Dataset
from runner.data.sources import File
from runner.experiment import Experiment
from runner.fingerprint import versions
from runner.job import Job
from runner.report.console import say
from runner.report.terminal import TerminalProgress
from runner.results.folder import read_record
from runner.results.layout import CONFIG_FILE
from runner.results.lookup import find_run
from runner.results.record import Record

COMPARED = ("chosen", "real_error", "baseline", "curve")
# Sums may be taken in another order on another processor.
TOLERANCE = 1e-9
LISTED_DIFFERENCES = 6
# The same numbers come from any workers, and the stored cluster or server may be gone.
HERE = {"executor": "threads", "tracking": "none", "n_jobs": None}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bestk reproduce", description=__doc__)
    parser.add_argument("run", help='a run folder, an MLflow run id or its start, or "latest"')
    parser.add_argument("file", nargs="?", help="the table, if it has moved or was a DataFrame")
    arguments = parser.parse_args(argv)
    folder = find_run(arguments.run, Path("outputs"))
    stored = read_record(folder)
    job = build_job(read_yaml(folder / CONFIG_FILE) | HERE, {}, Builder())
    dataset = _same_data(job, stored, arguments.file, f"bestk reproduce {shlex.quote(arguments.run)} FILE")
    say(f"Run:      {folder}", f"Data:     {dataset.summary['name']}, with the same hash")
    then, now = stored["run"]["versions"], versions()
    changes = [f"{name} was {then[name]}, is {now[name]}" for name in then if now.get(name, then[name]) != then[name]]
    say(f"Versions: {'; '.join(changes) or 'the same'}")
    with TerminalProgress() as progress:
        fresh = Experiment.prepare(job, dataset).conduct(progress).record
    stored["chosen"]["learner"] = fresh["chosen"]["learner"]  # the stored config does not keep an option's own name
    found = [line for key in COMPARED for line in differences(dict(stored)[key], dict(fresh)[key], key)]
    if not found:
        say(f"The numbers match: all {len(fresh['curve'])} points of the curve, the chosen k and its errors.")
        return 0
    say(f"The numbers differ ({len(found)} of them):", *(f"  {line}" for line in found[:LISTED_DIFFERENCES]))
    say("The versions above may be why." if changes else "The code or the stored files have changed since the run.")
    return 1


def differences(then: Any, now: Any, where: str) -> Iterator[str]:
    """Goes by what was stored, so that a field added since is no difference."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then:
            yield from differences(then[key], now.get(key), f"{where}.{key}")
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield f"{where} had {len(then)} points, has {len(now)}"
        else:
            for index, pair in enumerate(zip(then, now, strict=True)):
                yield from differences(*pair, f"{where}[{index}]")
    elif isinstance(then, int | float) and isinstance(now, int | float):
        if not math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE**2):
            yield f"{where} was {then:.10g}, is {now:.10g}"
    elif then != now and not (then is None and isinstance(now, float) and not math.isfinite(now)):
        yield f"{where} was {then}, is {now}"


def _same_data(job: Job, stored: Record, file: str | None, cure: str) -> Dataset:
    source, was = job.source, stored["data"]
    sources = [source]
    if isinstance(source, File):
        # The path as it was typed still holds after the whole project has moved.
        paths = [file] if file else [path for path in (was["source"], source.path) if path and Path(path).is_file()]
        if not paths and source.path == DATA_FRAME:
            raise BestkError(
                f"This run read a DataFrame, and a run folder holds no data. Save it with to_parquet, then: {cure}"
            )
        if not paths:
            raise BestkError(f"The run read {was['source']}, which is no longer there. Say where it is now: {cure}")
        sources = [replace(source, path=str(path)) for path in dict.fromkeys(Path(path).resolve() for path in paths)]
    elif file:
        raise BestkError(f"This run used data={was['name']}, which is read from no file. Leave out {file}.")
    for candidate in sources:
        dataset = candidate.load(job.design.seed)
        if dataset.summary["digest"] == was["digest"]:
            return dataset
    now = dataset.summary
    raise BestkError(
        f"The data has changed, so the run cannot be reproduced: {now['source'] or now['name']} has {now['rows']} "
        f"rows and the hash {now['digest'][:12]}, where the run had {was['rows']} rows and {was['digest'][:12]}."
        + (f" If you have the original: {cure}" if isinstance(source, File) else "")
    )
