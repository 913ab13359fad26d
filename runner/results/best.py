"""The run that won the last sweep, as the sweep's leaderboard names it."""

import json
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.results.layout import LAST_SWEEP_FILE, LEADERBOARD_FILE, RECORD_FILE, SWEEPS_FOLDER
from runner.results.record_file import read_identity


def best_run(outputs: Path) -> Path:
    sweep = _last_sweep(outputs)
    try:
        board = json.loads((sweep / LEADERBOARD_FILE).read_bytes())
        # A learning curve has a group for each number of rows, and names the winner of one as the best.
        groups = [group for group in board["groups"] if not board.get("best") or group["winner"] == board["best"]]
        winners = [
            (_winner(group, outputs), f"{group['data']}, {group['target']}, {group['loss']}") for group in groups
        ]
        folder, _ = winners[0]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        # An earlier sweep's winner in its place would be silently wrong.
        raise BestkError(
            f"The last sweep, {sweep.name}, has no readable {LEADERBOARD_FILE}, so there is no 'best' run. "
            "Finish the sweep, or rank its runs with `bestk compare`."
        ) from error
    if len(winners) > 1:
        listed = "".join(f"\n  {folder}  ({contest})" for folder, contest in winners)
        raise BestkError(
            f"The last sweep had {len(winners)} tables or losses, whose errors cannot be compared, so no one run is "
            f"'best'. Name one of the winners:{listed}"
        )
    # A later run may have been given the winner's folder.
    if not (folder / RECORD_FILE).is_file() or read_identity(folder).sweep != sweep.name:
        raise BestkError(
            f"The winner of the last sweep, {folder}, is gone. `bestk compare` ranks the runs that remain."
        )
    return folder


def _last_sweep(outputs: Path) -> Path:
    sweeps = outputs / SWEEPS_FOLDER
    if (note := sweeps / LAST_SWEEP_FILE).is_file():
        return sweeps / note.read_text("utf-8", "replace").strip()
    newest = max(sweeps.glob("[!.]*/"), default=None)  # their names begin with the time
    if newest is None:
        raise BestkError(
            f"'best' is the winner of the last sweep, and there is no sweep in {outputs}. Make one, as with "
            "`bestk -m learner=tree,knn`, or name the run 'latest'."
        )
    return newest


def _winner(group: dict[str, Any], outputs: Path) -> Path:
    """A leaderboard of format 1 names no winner, but lists the best entry first."""
    run = group.get("winner") or group["entries"][0]["runs"][0]
    named = Path(run["folder"])
    places = [outputs / named, outputs.parent / named]  # a name in outputs, or a path from the project
    return next((place for place in places if (place / RECORD_FILE).is_file()), places[0])
