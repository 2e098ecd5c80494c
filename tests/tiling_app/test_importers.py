from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from tests.tiling_app.stored import COPY, store
from tiling_app.library import known_chips
from tiling_app.models import CostModel, ImportedChip, ModelVersion

PLATFORM = "[version]\nSoC_version=Ascend950\n[AICoreSpec]\nub_size=4096\n"


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def test_the_same_model_again_changes_nothing_even_after_an_edit(imported, tmp_path):
    path = written(tmp_path, "copy.yaml", COPY)
    assert imported(path)["models"] == 1
    store(COPY.replace("setup: 100", "setup: 50"))
    path.write_bytes(COPY.replace("\n", "\r\n").encode("utf-8-sig"))
    again = imported(path)
    assert (again["models"], again["changed"]) == (1, False)
    assert CostModel.objects.get().latest_number == 2


def test_a_changed_file_adds_a_version(imported, tmp_path):
    imported(written(tmp_path, "copy.yaml", COPY))
    imported(written(tmp_path, "copy.yaml", COPY.replace("setup: 100", "setup: 50")))
    assert ModelVersion.objects.first().model.coefficients["setup"] == 50


def test_namesakes_in_one_import_stay_apart(imported, tmp_path):
    written(tmp_path, "a.yaml", COPY)
    written(tmp_path, "b.yaml", COPY.replace("setup: 100", "setup: 50"))
    assert len(imported(tmp_path)["warnings"]) == 1
    assert not imported(tmp_path)["changed"]
    assert [model.name for model in CostModel.objects.all()] == ["Copy", "Copy (b.yaml)"]


def test_a_namesake_with_other_sizes_is_no_version_of_it(imported, tmp_path):
    store()
    written(tmp_path, "other.yaml", COPY.replace("tile_", "block_"))
    assert imported(tmp_path)["items"][0]["title"] == "Copy (other.yaml) v1"
    assert not imported(tmp_path)["changed"]


def test_a_model_named_after_its_file_keeps_that_name_in_the_editor(imported, tmp_path):
    imported(written(tmp_path, "mover.yaml", COPY.replace("name: Copy\n", "")))
    assert ModelVersion.objects.get().yaml.startswith("name: mover\n")


def test_a_malformed_model_is_reported_by_line(db, tmp_path):
    written(tmp_path, "bad.yaml", COPY.replace("2 * tile_r", "2 * * tile_r"))
    (problem,) = import_paths([tmp_path], Batch())["problems"]
    assert (problem["file"], problem["line"]) == ("bad.yaml", 11)
    assert not CostModel.objects.exists()


def test_a_platform_file_stands_in_for_a_built_in_chip_until_removed(imported, engineer, tmp_path):
    path = written(tmp_path, "Ascend950.ini", PLATFORM)
    assert imported(path)["chips"] == 1
    assert not imported(path)["changed"]
    assert known_chips()[2].limits == {"UB": 4096}
    assert "4,096" in engineer.get("/tiling/chips/").text
    assert "Ascend950,,,,,,,4096" in engineer.get("/tiling/chips/?export=csv").text
    engineer.post(f"/tiling/chips/{ImportedChip.objects.get().pk}/delete/")
    assert known_chips()[2].limits["UB"] == 253952


def test_the_vendor_s_sample_is_one_model(imported, shared):
    assert imported(shared / "samples" / "ffn_modelinfo.cpp")["models"] == 1
    version = ModelVersion.objects.get()
    assert version.language == "cpp"
    assert len(version.model.searched) == 5
