import pytest

from tiling_app.engine.solver.kernel import loading


@pytest.fixture
def compilations(monkeypatch):
    calls = []
    monkeypatch.setattr(loading, "_compile", lambda: calls.append(1) or b"code")
    return calls


def test_the_code_is_kept_in_the_first_folder_that_can_be_written(
    tmp_path, monkeypatch, compilations
):
    (tmp_path / "file").touch()
    folders = [tmp_path / "file" / "unwritable", tmp_path / "cache"]
    monkeypatch.setattr(loading, "_cache_folders", lambda: folders)
    assert [loading._object_code(), loading._object_code()] == [b"code", b"code"]
    assert len(compilations) == 1

    folders.pop()
    assert loading._object_code() == b"code"
    assert len(compilations) == 2


def test_an_edit_to_the_source_is_compiled_anew(tmp_path, monkeypatch, compilations):
    monkeypatch.setattr(loading, "SOURCES", tmp_path)
    for text in ("one", "one", "two"):
        (tmp_path / "rounds.py").write_text(text)
        loading._object_code()
    assert len(compilations) == 2
