"""A run in a folder that the user names. It may hold other files, and `outputs` keeps a note of where it is."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from learners.core.errors import BestkError
from runner.common.atomic import draft_folder, flush_folder, write_file, writing_folder
from runner.results.layout import RUN_FILES, new_folder_name
from runner.results.record_file import ended_at, locked, read_record

NOTES_FOLDER = ".elsewhere"


def check_named_folder(folder: Path) -> None:
    """Refuse a folder where a run would replace anything but an earlier run. Quick, so call it before the study."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise BestkError(f"No run can be saved in {folder}: {existing} is not a folder that you can write to.")
    if (in_the_way := _run_files_in(folder)) and not _is_a_run(folder):
        raise BestkError(
            f"A run in {folder} would replace {', '.join(in_the_way)}. Move that away, or name another folder."
        )


@contextlib.contextmanager
def writing_named_folder(folder: Path, outputs: Path, tell: Callable[[str], None]) -> Iterator[Path]:
    """Yield an empty draft, whose files move into `folder` if the block ends well."""
    with draft_folder(folder) as draft:
        yield draft
        flush_folder(draft)
        _note_folder(folder, outputs)
        with locked(folder, wait=-1):
            check_named_folder(folder)
            if earlier := _run_files_in(folder):
                tell(f"{folder} held an earlier run, which is now in {_copy_run(folder, outputs)}.")
            # The record leaves first and arrives last, so no reader sees one run's record with another's model.
            for name in reversed(earlier):
                (folder / name).rename(draft / f"earlier-{name}")
            for name in _run_files_in(draft):
                (draft / name).rename(folder / name)


def noted_folders(outputs: Path) -> list[Path]:
    return [outputs.parent / os.fsdecode(note.read_bytes()) for note in (outputs / NOTES_FOLDER).glob("[!.]*")]


def _note_folder(folder: Path, outputs: Path) -> None:
    """A folder within the project is noted by a relative path, so that the project can be moved."""
    folder, project = folder.resolve(), outputs.parent.resolve()
    path = os.fsencode(folder.relative_to(project) if folder.is_relative_to(project) else folder)
    write_file(outputs / NOTES_FOLDER / hashlib.sha256(path).hexdigest()[:16], path)


def _run_files_in(folder: Path) -> list[str]:
    return [name for name in RUN_FILES if os.path.lexists(folder / name)]


def _is_a_run(folder: Path) -> bool:
    """Another program may call its own file result.json."""
    try:
        read_record(folder)
    except BestkError:
        return False
    return True


def _copy_run(folder: Path, outputs: Path) -> Path:
    record = read_record(folder)
    copy = outputs / new_folder_name(record, ended_at(record))
    with writing_folder(copy) as draft:
        for name in _run_files_in(folder):
            (shutil.copytree if (folder / name).is_dir() else shutil.copy2)(folder / name, draft / name)
    return copy
