import os

import pytest

from dashboard.importing import claims
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import find_entry
from ops_app.catalogue.storing import delete_release
from tests.dashboard.importing.samples import FILES, ONE_OF_EACH, counts
from tests.ops_app.catalogue.trees import source, write


@pytest.fixture
def sniffed(monkeypatch):
    names, kind_of = [], claims._kind_of
    monkeypatch.setattr(claims, "_kind_of", lambda file: names.append(file.name) or kind_of(file))
    return names


def edit_unseen(path, text):
    """Leaves the size, the inode and the modification time as they were."""
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text(text.ljust(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.mark.parametrize("release", ["", "8.5"])
@pytest.mark.parametrize("singly", [False, True])
def test_the_same_content_changes_no_row(imported, rows, settled, tmp_path, release, singly):
    write(tmp_path, ONE_OF_EACH)
    paths = sorted(tmp_path.iterdir()) if singly else [tmp_path]
    first, before = imported(*paths, release=release), rows()
    again = imported(*paths, release=release)
    assert (first["changed"], again["changed"]) == (True, False)
    assert counts(again) == dict.fromkeys(FILES, 1)
    assert rows() == before


def test_only_new_and_changed_files_are_sniffed_again(imported, settled, sniffed, tmp_path):
    imported(write(tmp_path, ONE_OF_EACH | {"notes.txt": "hello"}))
    sniffed.clear()
    imported(write(tmp_path, {"notes.txt": "hello again", "new.txt": ""}))
    assert sniffed == ["new.txt", "notes.txt"]


def test_a_file_just_written_is_not_remembered(imported, sniffed, monkeypatch, tmp_path):
    monkeypatch.setattr(claims, "SETTLED_AFTER_NS", 3600 * 10**9)
    imported(write(tmp_path, {"gelu.cpp": source("Gelu")}))
    imported(tmp_path)
    assert sniffed == ["gelu.cpp", "gelu.cpp"]


def test_an_edit_that_keeps_size_and_time_is_seen(imported, settled, tmp_path):
    imported(write(tmp_path, {"a.cpp": source("Gelu"), "b.cpp": " " * 1000}), release="1")
    edit_unseen(tmp_path / "a.cpp", source("Relu"))
    edit_unseen(tmp_path / "b.cpp", source("Silu"))
    imported(tmp_path, release="1")
    assert [bool(find_entry(name)) for name in ("Gelu", "Relu", "Silu")] == [False, True, True]


def test_a_removed_file_is_not_remembered(imported, settled, tmp_path):
    imported(write(tmp_path, ONE_OF_EACH))
    (tmp_path / "rules.yaml").unlink()
    assert imported(tmp_path)["rules"] == 0


def test_what_was_deleted_from_the_database_comes_back(imported, settled, tmp_path):
    imported(write(tmp_path, ONE_OF_EACH))
    delete_release(Release.objects.get())
    assert imported(tmp_path)["changed"]
    assert find_entry("Gelu")
