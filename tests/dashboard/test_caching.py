import pytest

from dashboard.caching import cached, peek


@pytest.fixture
def folder(settings, tmp_path):
    reports = settings.CACHES["reports"] | {"LOCATION": tmp_path / "cache"}
    settings.CACHES = settings.CACHES | {"reports": reports}
    return tmp_path / "cache"


def test_a_result_is_computed_once_for_its_key(folder):
    assert [cached(("a", 1), lambda: 5), cached(("a", 1), lambda: 6)] == [5, 5]
    assert peek(("a", 2)) is None


@pytest.mark.parametrize("damage", [b"", b"not what was written"])
def test_a_damaged_entry_is_computed_again(folder, damage):
    cached(("a",), lambda: 5)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage)
    assert cached(("a",), lambda: 6) == 6


def test_a_cache_that_cannot_be_written_only_costs_time(folder):
    folder.write_text("a file is in the way")
    assert cached(("a",), lambda: 5) == 5
