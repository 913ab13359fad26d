"""`bestk reproduce RUN`: the study again from its stored config, and whether the numbers match. Writes nothing."""

import argparse
import math
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.cli.changed_defaults import FIRST_RELEASE, changes_in_numbers, changes_in_reading
from runner.common.fingerprint import versions
from runner.config.build import DATA_FRAME
from runner.config.overrides import read_overrides
from runner.config.stored import stored_job
from runner.data.dataset import Dataset
from runner.data.sources import File
from runner.experiment import Experiment
from runner.job import Job
from runner.report.console import say, say_wrapped
from runner.report.terminal import TerminalProgress
from runner.results.lookup import find_run
from runner.results.record import Record
from runner.results.record_file import read_record
from runner.results.thinning import thinned

# Sums may be taken in another order on another processor.
TOLERANCE = 1e-9
LISTED_DIFFERENCES = 6


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bestk reproduce", description=__doc__)
    parser.add_argument("run", help='a run folder, an MLflow run id or its start, "latest" or "best"')
    parser.add_argument(
        "words",
        nargs="*",
        metavar="FILE | KEY=VALUE",
        help="the table, if it has moved or was a DataFrame; a secret that the stored config hides",
    )
    arguments = parser.parse_args(argv)
    overrides = read_overrides(arguments.words)
    file = next((override.text for override in overrides if override.key == "data.path"), None)
    folder = find_run(arguments.run, Path(OUTPUTS))
    stored = read_record(folder)
    job = stored_job(folder, stored["format"], [override for override in overrides if override.key != "data.path"])
    dataset = _same_data(job, stored, file, f"bestk reproduce {shlex.quote(arguments.run)} FILE")
    say(f"Run:      {folder}", f"Data:     {dataset.summary['name']}, with the same hash")
    then, now = stored["run"]["versions"], versions()
    updates = [f"{name} was {then[name]}, is {now[name]}" for name in then if now.get(name, then[name]) != then[name]]
    say(f"Versions: {'; '.join(updates) or 'the same'}")
    experiment = Experiment.prepare(job, dataset)
    with TerminalProgress() as progress:
        fresh = experiment.conduct(progress).record
    found = dict(differences(_numbers(stored), _numbers(fresh), ""))
    if not found:
        say(f"The numbers match: all {len(fresh['curve'])} points of the curve, the chosen k and its errors.")
        return 0
    lines = [f"  {key} {change}" for key, change in found.items()]
    say(f"The numbers differ ({len(found)} of them):", *lines[:LISTED_DIFFERENCES])
    changes, is_explained = changes_in_numbers(found, stored, experiment) if stored["format"] == 1 else ([], False)
    if changes:
        say(f"{'The cause is' if is_explained else 'Part of the cause is'} what has changed since {FIRST_RELEASE}:")
        for change in changes:
            say_wrapped(change, lead="  - ")
    if not is_explained:
        say("The versions above may be why." if updates else "The code or the stored files have changed since the run.")
    return 1


def differences(then: Any, now: Any, key: str) -> Iterator[tuple[str, str]]:
    """Each number's key and how it changed. Goes by what was stored, so that a field added since is no difference."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then:
            yield from differences(then[name], now.get(name), f"{key}.{name}".lstrip("."))
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield key, f"had {len(then)} points, has {len(now)}"
        else:
            for index, pair in enumerate(zip(then, now, strict=True)):
                yield from differences(*pair, f"{key}[{index}]")
    elif isinstance(then, int | float) and isinstance(now, int | float):
        if not math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE**2):
            yield key, f"was {then:.10g}, is {now:.10g}"
    elif then != now and not (then is None and isinstance(now, float) and not math.isfinite(now)):
        yield key, f"was {then}, is {now}"


def _numbers(record: Record) -> dict[str, Any]:
    """The chosen learner goes by its place among the candidates: a stored config keeps no name of the user's."""
    chosen = {key: value for key, value in record["chosen"].items() if key != "learner"}
    place = [candidate["status"] for candidate in record["search"]].index("chosen")
    return {
        "chosen": chosen | {"candidate": place + 1},
        "real_error": record["real_error"],
        "baseline": record["baseline"],
        "curve": thinned(record)["curve"],
    }


def _same_data(job: Job, stored: Record, file: str | None, cure: str) -> Dataset:
    source, was = job.source, stored["data"]
    sources = [source]
    if isinstance(source, File):
        # The path as it was typed still holds after the whole project has moved.
        paths = [file] if file else [path for path in (was["source"], source.path) if path and Path(path).exists()]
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
    if stored["format"] == 1 and (cause := changes_in_reading(stored, now)):
        raise BestkError(f"{cause} So only {FIRST_RELEASE} can reproduce the run. Its model still predicts as it did.")
    raise BestkError(
        f"The data has changed, so the run cannot be reproduced: {now['source'] or now['name']} has {now['rows']} "
        f"rows and the hash {now['digest'][:12]}, where the run had {was['rows']} rows and {was['digest'][:12]}."
        + (f" If you have the original: {cure}" if isinstance(source, File) else "")
    )
