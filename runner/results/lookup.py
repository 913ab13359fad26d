"""Finding runs by what people call them. The folders are the index, so MLflow is not needed."""

from pathlib import Path

from learners.core.errors import BestkError
from runner.results.folder import RECORD_FILE, ended_at, read_record
from runner.results.named_folder import noted_folders
from runner.results.record import Record

LATEST = "latest"
LISTED_RUNS = 5


def all_runs(outputs: Path) -> dict[Path, Record]:
    """Every readable run, in the order in which they ended."""
    return _survey(outputs)[0]


def unreadable_runs(outputs: Path) -> dict[Path, BestkError]:
    """The folders that `all_runs` leaves out, each with the reason."""
    return _survey(outputs)[1]


def find_run(reference: str | Path, outputs: Path) -> Path:
    """`reference` is a run folder, its name in `outputs`, an MLflow run id or its prefix, or "latest"."""
    text = str(reference)
    for folder in (Path(text).expanduser(), outputs / text):
        if text and (folder / RECORD_FILE).is_file():
            return folder
    runs, unreadable = _survey(outputs)
    if text == LATEST:
        return _latest(runs, unreadable, outputs)
    ids = {record["mlflow_run_id"]: folder for folder, record in runs.items() if record["mlflow_run_id"]}
    matches = {run_id: folder for run_id, folder in ids.items() if text and run_id.startswith(text.lower())}
    if len(matches) == 1:
        return matches.popitem()[1]
    if matches:
        listed = ", ".join(list(matches)[:LISTED_RUNS])
        raise BestkError(f"'{text}' begins {len(matches)} MLflow run ids, such as {listed}. Give more of the id.")
    if text and Path(text).is_dir():
        raise BestkError(f"{text} is not a run folder: it has no {RECORD_FILE}. {_what_there_is(runs, outputs)}")
    raise BestkError(
        f"There is no run '{text}'. Give a run folder, an MLflow run id or its first characters, or '{LATEST}'. "
        + _what_there_is(runs, outputs)
    )


def _survey(outputs: Path) -> tuple[dict[Path, Record], dict[Path, BestkError]]:
    runs, unreadable = {}, {}
    named = [folder / RECORD_FILE for folder in noted_folders(outputs) if (folder / RECORD_FILE).is_file()]
    found = [*named, *outputs.glob(f"[!.]*/{RECORD_FILE}")]  # drafts are hidden
    for path in sorted({path.resolve(): path for path in found}.values()):
        try:
            runs[path.parent] = read_record(path.parent)
        except BestkError as error:
            unreadable[path.parent] = error
    return dict(sorted(runs.items(), key=lambda run: ended_at(run[1]))), unreadable


def _latest(runs: dict[Path, Record], unreadable: dict[Path, BestkError], outputs: Path) -> Path:
    latest = next(reversed(runs), None)
    for folder, error in unreadable.items():
        # Names begin with the time. Answering with an older run in its place would be silently wrong.
        if latest is None or (folder.name[:1].isdigit() and folder.name > latest.name):
            raise error
    if latest is None:
        raise BestkError(_what_there_is(runs, outputs))
    return latest


def _what_there_is(runs: dict[Path, Record], outputs: Path) -> str:
    if not runs:
        return f"There are no runs in {outputs} yet. Make one with `bestk`, or go to the folder where you ran it."
    return f"The newest in {outputs}: {', '.join(folder.name for folder in list(runs)[::-1][:LISTED_RUNS])}."
