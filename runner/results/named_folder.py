"""A run in a folder that the user names. It may hold other files, and `outputs` keeps a note of where it is."""

import hashlib
import os
from pathlib import Path

from learners.core.errors import BestkError
from runner.atomic import write_file
from runner.results.layout import RECORD_FILE, RUN_FILES

NOTES_FOLDER = ".elsewhere"


def check_named_folder(folder: Path) -> None:
    """Refuse a folder where a run would replace anything but an earlier run. Quick, so call it before the study."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise BestkError(f"No run can be saved in {folder}: {existing} is not a folder that you can write to.")
    in_the_way = [name for name in RUN_FILES if os.path.lexists(folder / name)]
    if in_the_way and RECORD_FILE not in in_the_way:
        raise BestkError(
            f"A run in {folder} would replace {', '.join(in_the_way)}. Move that away, or name another folder."
        )


def note_folder(folder: Path, outputs: Path) -> None:
    """A folder within the project is noted by a relative path, so that the project can be moved."""
    folder, project = folder.resolve(), outputs.parent.resolve()
    path = os.fsencode(folder.relative_to(project) if folder.is_relative_to(project) else folder)
    write_file(outputs / NOTES_FOLDER / hashlib.sha256(path).hexdigest()[:16], path)


def noted_folders(outputs: Path) -> list[Path]:
    return [outputs.parent / os.fsdecode(note.read_bytes()) for note in (outputs / NOTES_FOLDER).glob("[!.]*")]
