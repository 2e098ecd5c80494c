from uuid import uuid4

import pytest
from django.core.cache import caches

from ops_app.catalogue import overviews
from ops_app.catalogue.engine.diff import diff_catalogues
from ops_app.catalogue.models import StoredDefinitionQuerySet
from ops_app.catalogue.releases import catalogue_of, pick_release
from tests.ops_app.catalogue.trees import ops_info_json, repository, source, write

pytestmark = pytest.mark.django_db


@pytest.fixture
def fresh(tmp_path):
    """Content that no other test has left in the caches."""
    return repository(tmp_path / "ops", a=source("A") + f"// {uuid4()}")


def keep_reports_in(folder, settings):
    reports = settings.CACHES["reports"] | {"LOCATION": folder}
    settings.CACHES = settings.CACHES | {"reports": reports}
    return folder


def test_after_an_import_no_process_reads_the_definitions_again(
    imported, fresh, monkeypatch, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        imported(fresh)
    monkeypatch.delattr(StoredDefinitionQuerySet, "unpacked")
    overviews.recall.cache_clear()
    assert list(overviews.index_of(pick_release("")).keys) == ["A"]


def test_a_full_disk_does_not_stop_a_page(imported, fresh, monkeypatch):
    def refuse(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(caches["reports"], "set", refuse)
    imported(fresh)
    assert list(overviews.index_of(pick_release("")).keys) == ["A"]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: bytes(len(data))])
def test_a_damaged_report_is_worked_out_again(imported, fresh, settings, tmp_path, damage):
    folder = keep_reports_in(tmp_path / "reports", settings)
    imported(fresh)
    overviews.index_of(pick_release(""))
    [file] = folder.iterdir()
    file.write_bytes(damaged := damage(file.read_bytes()))
    overviews.recall.cache_clear()
    assert list(overviews.index_of(pick_release("")).keys) == ["A"]
    assert file.read_bytes() != damaged


def test_a_folder_that_cannot_be_made_does_not_stop_a_page(imported, fresh, settings, tmp_path):
    (tmp_path / "file").touch()
    keep_reports_in(tmp_path / "file" / "reports", settings)
    imported(fresh)
    assert list(overviews.index_of(pick_release("")).keys) == ["A"]


def test_what_was_read_during_an_import_is_not_kept(imported, fresh):
    def names(release):
        return list(overviews.index_of(release).keys)

    imported(fresh, release="r")
    earlier = pick_release("r")
    imported(repository(fresh, b=source("B")), release="r")
    assert names(earlier) == ["A", "B"]
    (fresh / "math/b/op_host/b_def.cpp").unlink()
    imported(fresh, release="r")
    assert names(pick_release("r")) == ["A"]


def test_a_diff_of_the_files_that_differ_is_the_whole_diff(imported, tmp_path, monkeypatch):
    monkeypatch.setattr(overviews, "ROWS_PER_STATEMENT", 2)
    kept = {"same": source("Same"), "twice": source("Twice")}
    old = repository(tmp_path / "1/ops", gone=source("Gone"), narrow=source("Narrow"), **kept)
    new = repository(
        tmp_path / "2/ops", new=source("New"), narrow=source("Narrow", "FLOAT"), **kept
    )
    imported(old, repository(tmp_path / "fork", twice=kept["twice"]), release="1")
    imported(write(new, {"aic-ascend310p-ops-info.json": ops_info_json("Same")}), release="2")
    releases = pick_release("1"), pick_release("2")
    changes = overviews.diff_releases(*releases)
    assert changes == diff_catalogues(*map(catalogue_of, releases))
    assert [each.operator for each in changes] == ["Gone", "Narrow", "Twice", "New", "Same"]
