"""Which sweep ran last, and picking one up where it stopped."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from runner.results.record import Record

SWEEPS_FOLDER = "sweeps"
# A sweep whose jobs were all skipped leaves no newer run to tell that it came last.
LAST_SWEEP = ".last"


def new_sweep_name() -> str:
    return f"{datetime.now():%Y-%m-%d_%H%M%S}_{secrets.token_hex(3)}"


def resume(fingerprints: Sequence[str], runs: dict[Path, Record]) -> tuple[str, list[Path | None]]:
    """The sweep's name, and for each job the folder that answers it already, if any.

    A sweep continues an earlier one if it asks for every run that the earlier one finished. So one name never
    covers runs from before and after a change of data, config or code.
    """
    sweeps: defaultdict[str, list[tuple[str, Path]]] = defaultdict(list)
    for folder, record in runs.items():
        if name := record["run"]["sweep"]:
            sweeps[name].append((record["run"]["fingerprint"], folder))
    wanted = set(fingerprints)
    begun = [name for name, finished in sweeps.items() if all(fingerprint in wanted for fingerprint, _ in finished)]
    name = max(reversed(begun), key=lambda name: len(sweeps[name]), default=None) or new_sweep_name()
    folders = defaultdict(list)
    for fingerprint, folder in reversed(sweeps[name]):
        folders[fingerprint].append(folder)
    return name, [folders[fingerprint].pop() if folders[fingerprint] else None for fingerprint in fingerprints]


def note_as_last(name: str, outputs: Path) -> None:
    with suppress(OSError):  # the runs' own times will do
        (outputs / SWEEPS_FOLDER / LAST_SWEEP).write_text(name, "utf-8")


def last_sweep(runs: dict[Path, Record], outputs: Path) -> str | None:
    """`runs` are in the order in which they ended."""
    names = [name for record in runs.values() if (name := record["run"]["sweep"])]
    with suppress(OSError, ValueError):
        if (noted := (outputs / SWEEPS_FOLDER / LAST_SWEEP).read_text("utf-8")) in names:
            return noted
    return names[-1] if names else None
