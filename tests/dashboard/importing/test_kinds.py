import shutil

import pytest

from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from tests.dashboard.importing.samples import FILES, ONE_OF_EACH, counts
from tests.ops_app.catalogue.trees import source, write

ALL = dict.fromkeys(FILES, 1)


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("name", ["download", "pasted.txt", "wrong.json"])
def test_a_file_by_itself_is_told_by_its_content(imported, tmp_path, kind, name):
    write(tmp_path, {name: FILES[kind][1]})
    assert counts(imported(tmp_path / name)) == {kind: 1}


def test_a_folder_gives_each_kind_and_passes_over_the_rest(imported, tmp_path):
    others = {"notes.txt": "hello", "ci.yaml": "on: push", "empty.cpp": "", "a.json": b"\xff\0"}
    write(tmp_path / "deep" / "er", ONE_OF_EACH | others)
    assert counts(imported(tmp_path)) == ALL


def test_hidden_files_and_links_are_passed_over(imported, tmp_path):
    outside = write(tmp_path / "outside", {"secret_def.cpp": source("Secret")})
    hidden = {".git/a_def.cpp": source("A"), "__MACOSX/b_def.cpp": source("B")}
    root = write(tmp_path / "tree", hidden | {"c_def.cpp": source("C")})
    (root / "folder").symlink_to(outside)
    (root / "file_def.cpp").symlink_to(outside / "secret_def.cpp")
    assert counts(imported(root)) == {"operators": 1}


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_gives_what_its_folder_gives(imported, rows, tmp_path, form):
    folder = write(tmp_path / "ops", ONE_OF_EACH)
    archive = shutil.make_archive(str(folder), form, tmp_path, "ops")
    assert counts(imported(tmp_path / archive)) == ALL
    before = rows()
    assert not imported(folder)["changed"]
    assert rows() == before


def test_a_path_given_twice_counts_once(imported, tmp_path):
    write(tmp_path, ONE_OF_EACH)
    assert counts(imported(tmp_path, tmp_path / ".." / tmp_path.name)) == ALL


def test_a_header_given_with_its_definition_is_no_unknown_file(db, tmp_path):
    files = {
        "op_def.cpp": '#include "chips.h"\n' + source(chips="", more="AICore().AddConfig(CHIP);"),
        "chips.h": '#define CHIP "ascend950"\n',
        "unused.h": "#define OTHER 1\n",
    }
    write(tmp_path, files)
    report = import_paths([tmp_path / name for name in files], Batch())
    assert report["operators"] == 1
    assert [problem["file"] for problem in report["problems"]] == [str(tmp_path / "unused.h")]
