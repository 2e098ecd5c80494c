import io
import tarfile
import zipfile

import pytest

from dashboard.files import archives
from dashboard.files.problems import InputError


def make_zip(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)


def make_tar(path, entries):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in entries.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))


@pytest.fixture(params=[make_zip, make_tar])
def unpacked(request, tmp_path):
    def run(entries, keep=None):
        path = tmp_path / "archive"
        request.param(path, entries)
        assert archives.is_archive(path)
        path.write_bytes(path.read_bytes()[:keep])
        archives.unpack(path, tmp_path / "out", "given.zip")
        return tmp_path / "out"

    return run


def test_files_are_unpacked(unpacked):
    assert (unpacked({"./a/b.txt": b"text"}) / "a/b.txt").read_text() == "text"


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "/escaped"])
def test_an_entry_that_points_outside_is_refused(unpacked, tmp_path, name):
    with pytest.raises(InputError, match="points outside"):
        unpacked({name: b""})
    assert not (tmp_path / "escaped").exists()


def test_a_link_that_points_outside_is_refused(tmp_path):
    link = tarfile.TarInfo("a/link")
    link.type, link.linkname = tarfile.SYMTYPE, "../../elsewhere"
    with tarfile.open(tmp_path / "archive", "w") as archive:
        archive.addfile(link)
    with pytest.raises(InputError, match="points outside it: a/link"):
        archives.unpack(tmp_path / "archive", tmp_path / "out", "given.tar")


def test_a_bomb_is_refused_before_it_is_written(unpacked, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "FREE_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to more than its limit"):
        unpacked({"zeros": bytes(2_000_000)})
    assert not (tmp_path / "out").exists()


def test_too_many_entries_are_refused(unpacked, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 2)
    with pytest.raises(InputError, match="limit of 2 entries"):
        unpacked(dict.fromkeys("abc", b""))


def test_a_cut_archive_is_refused(unpacked):
    with pytest.raises(InputError, match=r"given\.zip: cannot be unpacked"):
        unpacked({"numbers": str(list(range(9999))).encode()}, keep=5000)
