import pytest

from dashboard.importing import pipeline
from dashboard.importing.importers import Batch, OnClash, SourceFile
from dashboard.importing.pipeline import import_paths
from tests.tiling_app.engine.att.test_read_att import source
from tests.tiling_app.stored import COPY, store
from tiling_app.engine.chips import find_chip
from tiling_app.library import known_chips
from tiling_app.models import CostModel, ImportedChip, ModelVersion

PLATFORM = "[version]\nSoC_version=Ascend910B2\n[AICoreSpec]\nub_size=4096\n"


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def uploaded(path, on_clash=OnClash.ASK):
    batch = Batch(on_clash=on_clash)
    return pipeline.store(pipeline.parse([SourceFile(path, path.name, path.parent)], batch), batch)


def versions():
    return [str(version) for version in ModelVersion.objects.order_by("pk")]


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


def test_a_file_that_is_changed_back_is_the_latest_again(imported, tmp_path):
    for setup in (100, 50, 100):
        report = imported(written(tmp_path, "copy.yaml", COPY.replace("100", str(setup))))
    assert versions() == ["Copy v1", "Copy v2", "Copy v3"]
    assert report["items"][0]["updated"] == ["coefficients: setup"]


def test_a_namesake_from_another_path_is_added_beside_it_and_keeps_its_place(imported, tmp_path):
    imported(written(tmp_path, "a.yaml", COPY))
    for setup in ("50", "50", "60"):
        imported(written(tmp_path, "b.yaml", COPY.replace("100", setup)))
    assert versions() == ["Copy v1", "Copy-2 v1", "Copy-2 v2"]


@pytest.mark.parametrize("on_clash", OnClash)
def test_namesakes_in_one_import_stay_apart(imported, tmp_path, on_clash):
    written(tmp_path, "a.yaml", COPY)
    written(tmp_path, "b.yaml", COPY.replace("setup: 100", "setup: 50"))
    imported(tmp_path, on_clash=on_clash)
    assert not imported(tmp_path, on_clash=on_clash)["changed"]
    assert versions() == ["Copy v1", "Copy-2 v1"]


@pytest.mark.parametrize(
    ("on_clash", "added"), [(OnClash.REPLACE, "Copy v2"), (OnClash.KEEP_BOTH, "Copy-2 v1")]
)
def test_an_uploaded_namesake_waits_for_the_user_s_answer(db, tmp_path, on_clash, added):
    store()
    path = written(tmp_path, "other.yaml", COPY.replace("VEC", "CUBE"))
    (question,) = uploaded(path)["questions"]
    assert (question["added"], question["removed"]) == (["pipes: CUBE"], ["pipes: VEC"])
    assert versions() == ["Copy v1"]
    uploaded(path, on_clash)
    again = uploaded(path)
    assert (again["changed"], again["questions"], versions()) == (False, [], ["Copy v1", added])


def test_cpp_is_read_with_its_header_and_without_its_broken_function(db, tmp_path):
    header = written(tmp_path, "a.h", "constexpr int kAlign = 32;")
    text = source("t->align = ge::Symbol(kAlign);") + "ModelInfo Other() { return Unknown(); }"
    report = import_paths([header, written(tmp_path, "a.cpp", f'#include "a.h"\n{text}')], Batch())
    assert [problem["line"] for problem in report["problems"]] == [15]
    assert ModelVersion.objects.get().model.searched[0].align == 32


def test_a_chip_is_updated_only_from_its_own_file_or_with_consent(imported, tmp_path):
    def stored():
        return {chip.name: chip.limits["UB"] for chip in ImportedChip.objects.all()}

    for name, size in (("a.ini", "1"), ("a.ini", "2"), ("b.ini", "3"), ("b.ini", "4")):
        imported(written(tmp_path, name, PLATFORM.replace("4096", size)))
    path = written(tmp_path, "c.ini", PLATFORM)
    assert uploaded(path)["questions"][0]["updated"] == ["UB"]
    assert stored() == {"Ascend910B2": 2, "Ascend910B2 copy 2": 4}
    uploaded(path, OnClash.REPLACE)
    assert stored() == {"Ascend910B2": 4096, "Ascend910B2 copy 2": 4}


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
    assert find_chip("910B", known_chips()).limits == {"UB": 4096}
    assert "4,096" in engineer.get("/tiling/chips/").text
    assert "Ascend910B2,,,,,,,4096" in engineer.get("/tiling/chips/?export=csv").text
    engineer.post(f"/tiling/chips/{ImportedChip.objects.get().pk}/delete/")
    assert find_chip("910B", known_chips()).limits["UB"] == 196608


def test_the_vendor_s_sample_is_one_model(imported, shared):
    assert imported(shared / "samples" / "ffn_modelinfo.cpp")["models"] == 1
    version = ModelVersion.objects.get()
    assert version.language == "cpp"
    assert len(version.model.searched) == 5
