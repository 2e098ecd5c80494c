from uuid import uuid4

import pytest

from ops_app.catalogue import caching, changes
from ops_app.catalogue.engine.diff import diff_catalogues
from ops_app.catalogue.models import StoredDefinitionQuerySet
from ops_app.catalogue.releases import catalogue_of, index_of, pick_release
from tests.ops_app.catalogue.trees import ops_info_json, repository, source, write

pytestmark = pytest.mark.django_db


@pytest.fixture
def fresh(tmp_path):
    """Content that no other test has left in the caches."""
    return repository(tmp_path / "ops", a=source("A") + f"// {uuid4()}")


def test_after_an_import_no_process_reads_the_definitions_again(
    imported, fresh, monkeypatch, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        imported(fresh)
    monkeypatch.delattr(StoredDefinitionQuerySet, "unpacked")
    caching.load.cache_clear()
    assert list(index_of(pick_release("")).keys) == ["A"]


def test_what_was_read_during_an_import_is_not_kept(imported, fresh):
    def names(release):
        return list(index_of(release).keys)

    imported(fresh, release="r")
    earlier = pick_release("r")
    imported(repository(fresh, b=source("B")), release="r")
    assert names(earlier) == ["A", "B"]
    (fresh / "math/b/op_host/b_def.cpp").unlink()
    imported(fresh, release="r")
    assert names(pick_release("r")) == ["A"]


def test_a_diff_of_the_files_that_differ_is_the_whole_diff(imported, tmp_path, monkeypatch):
    monkeypatch.setattr(changes, "ROWS_PER_STATEMENT", 2)
    kept = {"same": source("Same"), "twice": source("Twice")}
    old = repository(tmp_path / "1/ops", gone=source("Gone"), narrow=source("Narrow"), **kept)
    new = repository(
        tmp_path / "2/ops", new=source("New"), narrow=source("Narrow", "FLOAT"), **kept
    )
    imported(old, repository(tmp_path / "fork", twice=source("Twice", "INT8")), release="1")
    imported(write(new, {"aic-ascend310p-ops-info.json": ops_info_json("Same")}), release="2")
    releases = pick_release("1"), pick_release("2")
    found = changes.diff_releases(*releases)
    assert found == diff_catalogues(*map(catalogue_of, releases))
    assert [each.operator for each in found] == ["Gone", "Narrow", "Twice", "New", "Same"]
