"""Which sweep ran last, and picking one up where it stopped."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from runner.common.atomic import write_file
from runner.results.layout import LAST_SWEEP_FILE, SWEEPS_FOLDER
from runner.results.lookup import identities, read_runs
from runner.results.record import Record
from runner.results.record_file import Identity


def new_sweep_name() -> str:
    return f"{datetime.now():%Y-%m-%d_%H%M%S}_{secrets.token_hex(3)}"


def runs_to_resume(fingerprints: Collection[str], outputs: Path) -> dict[Path, Record]:
    """All that `resume` needs. One run that is not asked for rules out its sweep, so the others are left unread."""
    sweeps: defaultdict[str, list[Path]] = defaultdict(list)
    for folder, run in identities(outputs).items():
        if run.sweep:
            sweeps[run.sweep].append(folder)
    candidates = []
    for folders in sweeps.values():
        if all(record["run"]["fingerprint"] in fingerprints for record in read_runs(folders[:1]).values()):
            candidates += folders
    return read_runs(candidates)


def resume(jobs: Sequence[tuple[str, Path | None]], runs: dict[Path, Record]) -> tuple[str, list[Path | None]]:
    """The sweep's name, and for each job the folder that answers it already, if any.

    A job is given as its fingerprint and the folder, if any, that the user named for it. A sweep continues an earlier
    one if it asks for every run that the earlier one finished. So one name never covers runs from before and after
    a change of data, config or code.
    """
    wanted = [(fingerprint, folder and folder.resolve()) for fingerprint, folder in jobs]
    distinct = set(wanted)
    sweeps: defaultdict[str, defaultdict[tuple[str, Path | None], list[Path]]] = defaultdict(lambda: defaultdict(list))
    for folder, record in runs.items():
        if name := record["run"]["sweep"]:
            in_place = (record["run"]["fingerprint"], folder.resolve())
            sweeps[name][in_place if in_place in distinct else (in_place[0], None)].append(folder)
    begun = [name for name, finished in sweeps.items() if finished.keys() <= distinct]
    name = max(reversed(begun), key=lambda name: len(sweeps[name]), default=None) or new_sweep_name()
    return name, [sweeps[name][job].pop(0) if sweeps[name][job] else None for job in wanted]


def find_sweep(reference: str, outputs: Path) -> dict[Path, Identity]:
    """The runs, if any, of the sweep with this name or this folder, in the order in which they ended."""
    name = Path(reference).name
    return {folder: run for folder, run in identities(outputs).items() if run.sweep == name}


def note_as_last(name: str, outputs: Path) -> None:
    """A sweep whose jobs were all skipped leaves no newer run to tell that it came last."""
    with suppress(OSError):  # the runs' own times will do
        write_file(outputs / SWEEPS_FOLDER / LAST_SWEEP_FILE, name.encode())


def last_sweep(runs: dict[Path, Record], outputs: Path) -> str | None:
    """`runs` are in the order in which they ended."""
    names = [name for record in runs.values() if (name := record["run"]["sweep"])]
    with suppress(OSError, ValueError):
        if (noted := (outputs / SWEEPS_FOLDER / LAST_SWEEP_FILE).read_text("utf-8")) in names:
            return noted
    return names[-1] if names else None
