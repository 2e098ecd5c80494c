import os
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboard.importing.importers import STARTER, Batch
from dashboard.importing.pipeline import import_paths
from dashboard.jobs.models import Job
from ops_app.catalogue.engine import trees
from ops_app.catalogue.engine.support import will_it_run
from ops_app.catalogue.models import File, Release, StoredDefinition, Text
from ops_app.catalogue.releases import catalogue_of, find_entry, pick_release
from tests.ops_app.catalogue.engine.sources import definition
from tests.ops_app.catalogue.trees import aicpu_json, ops_info_json, repository, source, write

pytestmark = pytest.mark.django_db


def contents():
    return {release.name: list(catalogue_of(release).entries) for release in Release.objects.all()}


def rows():
    return [list(model.objects.values()) for model in (Release, File, StoredDefinition, Text)]


def dtypes(name):
    return find_entry(name).main.operator.inputs[0].dtypes


def test_the_same_content_again_changes_nothing(imported, old_tree, tmp_path):
    assert imported(old_tree)["operators"] == 2
    before = rows()
    archive = shutil.make_archive(tmp_path / "ops-1.0", "zip", old_tree.parent)
    for again in (old_tree, tmp_path / archive, *old_tree.rglob("*.cpp")):
        assert not imported(again)["changed"]
    assert rows() == before


def test_only_what_changed_is_evaluated_again_and_a_header_counts(imported, tmp_path, monkeypatch):
    including = '#include "../../../kind.h"\n' + source("A", "KIND")
    root = repository(tmp_path, a=including, b=source("B"))
    imported(write(root, {"kind.h": "#define DT_KIND DT_INT8"}), release="r")
    evaluated, read = [], trees.read_definitions
    monkeypatch.setattr(trees, "read_definitions", lambda *a: evaluated.extend(a[1]) or read(*a))
    imported(write(root, {"kind.h": "#define DT_KIND DT_BOOL"}), release="r")
    assert [path.name for path in evaluated] == ["a_def.cpp"]
    assert dtypes("A") == ("DT_BOOL",)


def test_two_folders_or_files_of_one_name_both_go_in(imported, old_tree, new_tree):
    assert imported(old_tree, new_tree, release="folders")["operators"] == 3
    assert [each.tree for each in find_entry("Gelu").definitions] == ["ops", "ops-2"]
    imported(*(next(root.rglob("gelu_def.cpp")) for root in (old_tree, new_tree)), release="files")
    assert len(catalogue_of(pick_release("files")).get("Gelu").definitions) == 2


def test_every_place_that_defines_a_name_is_kept(imported, tmp_path):
    files = {
        "math/op/op_host/op_def.cpp": source(chips="ascend950"),
        "math/op/op_kernel_aicpu/op_def.cpp": source(
            chips="", more='AICPU().ExtendCfgInfo("a", "b");'
        ),
        "experimental/math/op/op_host/op_def.cpp": source(chips="ascend910b"),
        "config/aic-ascend310p-ops-info.json": ops_info_json(),
        "config/dsa-ascend310p-ops-info.json": ops_info_json("Other"),
    }
    assert imported(write(tmp_path, files))["operators"] == 4
    roles = [each.role for each in find_entry("op").definitions]
    assert roles == ["aicore", "installed", "experimental", "aicpu"]


def test_a_file_that_cannot_be_evaluated_is_listed_and_the_rest_go_in(tmp_path):
    gbk = "// 算子\n".encode("gbk") + source("A").encode()
    report = import_paths([repository(tmp_path, a=gbk, b=definition("Missing();"))], Batch())
    [problem] = report["problems"]
    assert (problem["file"], problem["line"]) == ("math/b/op_host/b_def.cpp", 3)
    assert contents() == {"imported": ["A"]}
    assert File.objects.get(has_problem=True).reading().problem.line == 3


@pytest.mark.parametrize(
    "text", [definition("Missing();"), "", source().replace("OP_ADD(Op);", "")], ids=range(3)
)
@pytest.mark.parametrize("name", ["op_def.cpp", ""], ids=["file", "folder"])
def test_bad_input_alone_replaces_nothing(imported, tmp_path, text, name):
    file = write(tmp_path, {"op_def.cpp": source()}) / "op_def.cpp"
    imported(tmp_path / name, release="r")
    before = rows()
    file.write_text(text)
    for path in (file, tmp_path / name):
        assert import_paths([path], Batch("r"))["problems"]
    assert rows() == before


@pytest.mark.parametrize(
    "name",
    [
        "op_impl/aicpu/tf_kernel/config/tf_kernel.json",
        "op_impl/cpu/config/cust_aicpu_kernel.json",
        "math/op/op_kernel_aicpu/op.json",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_dtype_that_an_ai_cpu_list_has_is_not_refused(imported, tmp_path, name, encoding):
    files = {"aic-ascend910b-ops-info.json": ops_info_json(), name: aicpu_json().encode(encoding)}
    imported(write(tmp_path, files))
    answers = [will_it_run(find_entry("Op"), "910b", {"x": d}) for d in ("DT_DOUBLE", "DT_INT8")]
    assert [answer.verdict for answer in answers] == ["unknown", "no"]


def test_real_ai_cpu_lists(imported, corpus):
    folder = corpus / "runtime/tests/ut/aicpu_sched/aicpu_schedule/config/aicpu_kernels"
    if not folder.exists():
        pytest.skip("outside data: the corpus has no runtime/")
    assert imported(folder)["operators"] == 7
    assert "DT_DOUBLE" in find_entry("Add").offers["aicpu"].dtypes


def test_a_readme_in_gbk_keeps_its_table(imported, tmp_path):
    readme = "| 产品 | 是否支持 |\n|-|-|\n| Atlas 推理系列产品 | √ |\n".encode("gbk")
    imported(write(repository(tmp_path, a=source("A")), {"math/a/README.md": readme}))
    assert find_entry("A").main.readme.products["ascend310p"].supported


def test_a_readme_that_is_a_link_is_left_out(imported, tmp_path):
    root = repository(tmp_path / "ops", a=source("A"))
    (root / "math/a/README.md").symlink_to(write(tmp_path, {"notes": "private"}) / "notes")
    imported(root)
    assert not File.objects.exclude(readme=None).exists()


def test_a_custom_operator_project_has_an_ini_for_each_operator(imported, tmp_path):
    text = "[Blend]\ninput0.name=x\ninput0.dtype=float\n"
    folders = ("ai_core/ascend310p", "ai_core/sd3403", "vector_core/ascend310p")
    imported(write(tmp_path, {f"tbe/op_info_cfg/{each}/blend.ini": text for each in folders}))
    assert [each.chips.keys() for each in find_entry("Blend").definitions] == [
        {"ascend310p"},
        {"sd3403"},
    ]


def test_a_name_that_is_not_utf8_is_a_problem(tmp_path):
    root = repository(tmp_path, a=source("A"))
    write(root, {os.fsdecode("算子_def.cpp".encode("gbk")): source("B")})
    [problem] = import_paths([root], Batch())["problems"]
    assert "rename it" in problem["message"]
    assert contents() == {"imported": ["A"]}


def test_a_local_file_finds_its_checkouts_headers_and_an_upload_does_not(
    imported, engineer, run_jobs, tmp_path, settings
):
    text = '#include "../kind.h"\n' + source("A", "KIND")
    checkout = {"CMakeLists.txt": "", "LICENSE": "", "kind.h": "#define DT_KIND DT_INT8"}
    imported(write(tmp_path, checkout | {"a/a_def.cpp": text}) / "a/a_def.cpp")
    assert dtypes("A") == ("DT_INT8",)
    settings.MEDIA_ROOT = tmp_path / "files"
    engineer.post("/import/", {"uploads": SimpleUploadedFile("a_def.cpp", text.encode())})
    run_jobs()
    assert "points outside" in str(Job.objects.values().get())


def test_the_starter_set_gives_way_to_real_data(imported, old_tree, pytestconfig):
    imported(old_tree)
    starter = imported(pytestconfig.rootpath / "ops_app/starter", release=STARTER)
    assert (starter["operators"], starter["warnings"]) == (3, [])
    assert pick_release("").name == "imported"
    assert find_entry("rms_norm").main.tree == "ops"


def test_the_vendors_samples(imported, shared):
    assert imported(shared / "samples")["operators"] == 3
    assert not imported(shared / "samples")["changed"]
    entries = catalogue_of(pick_release("")).entries
    widths = {name: entry.matrices("950")[0].width for name, entry in entries.items()}
    assert widths == {"AdamApplyOne": 3, "StridedSlice": 34, "SwigluGroupQuant": 15}
