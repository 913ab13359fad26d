import os
import stat

import pytest

from runner.common.atomic import clear_abandoned_drafts, write_file, writing_file, writing_folder


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    write_file(tmp_path / "file", b"old")
    with pytest.raises(KeyboardInterrupt), writing_file(tmp_path / "file") as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with writing_file(tmp_path / "file") as slower:
        slower.write_bytes(b"slower")
        write_file(tmp_path / "file", b"quicker")
    assert (tmp_path / "file").read_bytes() == b"slower"


@pytest.mark.skipif(os.name != "posix", reason="links, modes and devices are those of Unix")
def test_a_link_stays_a_link_a_private_file_private_and_a_pipe_a_pipe(tmp_path):
    file, link, pipe = tmp_path / "file", tmp_path / "link", tmp_path / "pipe"
    file.touch(0o600)
    link.symlink_to(file)
    write_file(link, b"new")
    assert link.is_symlink() and file.read_bytes() == b"new" and stat.S_IMODE(file.stat().st_mode) == 0o600
    os.mkfifo(pipe)
    with writing_file(pipe) as draft:
        assert draft == pipe


def test_a_folder_that_only_looks_like_a_draft_is_kept(tmp_path):
    (tmp_path / ".partial-results").mkdir()
    clear_abandoned_drafts(tmp_path)
    with writing_folder(tmp_path / "run"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == [".partial-results", "run"]
