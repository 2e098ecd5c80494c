import os
import resource

import pytest

from dashboard.files.problems import InputError
from dashboard.files.writing import write_whole


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "tilings.h"
    path.write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(InputError, match=r"tilings\.h: cannot be written: File too large"):
            write_whole(path, bytes(101))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


def test_a_link_and_a_files_mode_stay(tmp_path):
    target, link = tmp_path / "private.xml", tmp_path / "link"
    write_whole(target, b"one")
    target.chmod(0o600)
    link.symlink_to(target)
    write_whole(link, b"two")
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"two", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_whole(tmp_path / "pipe", b"through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)
