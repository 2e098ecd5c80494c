"""aclnn APIs and PyTorch calls, through the import, the commands, the pages and the API."""

import json
import re
import shutil
from html import unescape

import pytest

from dashboard.calls import ask_about_call
from dashboard.importing.importers import STARTER, Batch
from dashboard.importing.pipeline import import_paths
from ops_app.catalogue import storing
from ops_app.catalogue.engine import checkouts
from ops_app.catalogue.models import CitedFile, File, Release, StoredRepository, Text
from tests.ops_app.catalogue.checkout import API, CALLS, STARTER_FOLDER, WITHOUT_FLOAT64, edit
from tests.ops_app.catalogue.test_pages import listed, text
from tests.ops_app.catalogue.trees import write

CALL, NAME = "torch_npu.npu_scaled_softsign", "aclnnScaledSoftsign"


@pytest.fixture
def kit(imported, checkout):
    imported(checkout, release="1")
    return checkout


@pytest.fixture
def verdict(viewer):
    def get(name, query="chip=910b&dtypes=float64"):
        return viewer.get(f"/api/v1/operators/{name}/check?{query}").json()["verdict"]

    return get


def changes(report):
    [item] = report["items"] or report["questions"]
    return item["added"], item["updated"], item["removed"]


class TestImport:
    def test_op_plugin_may_come_later_and_as_an_archive(
        self, imported, checkout, tmp_path, verdict
    ):
        plugin = shutil.move(checkout / "plugin", tmp_path / "op-plugin")
        assert NAME in changes(imported(checkout, release="1"))[0]
        report = imported(
            tmp_path / shutil.make_archive(plugin, "zip", tmp_path, "op-plugin"), release="1"
        )
        assert changes(report)[0] == ["npu::npu_pick_rows", "npu::npu_scaled_softsign"]
        assert verdict(CALL) == "yes"
        storing.remove_tree(Release.objects.get(), "op-plugin")
        assert not Text.objects.filter(content__contains="EXEC_NPU_CMD").exists()

    def test_the_same_again_reads_nothing(self, kit, imported, monkeypatch):
        for reader in ("aclnn.reading.read_file", "api_docs.reading.read_doc"):
            monkeypatch.setattr(f"ops_app.catalogue.engine.{reader}", None)
        monkeypatch.setattr(checkouts.OpenRepository, "calls", property())
        assert not imported(kit, release="1")["changed"]

    @pytest.mark.parametrize("given", ["", API])
    def test_an_edit_updates_its_api(self, kit, imported, verdict, given):
        assert verdict(NAME) == "yes"
        report = imported(edit(kit, *WITHOUT_FLOAT64) / given, release="1")
        assert (changes(report), verdict(NAME)) == (([], [NAME], []), "no")

    def test_what_is_gone_is_removed(self, kit, imported):
        shutil.rmtree(kit / "plugin")
        assert len(changes(imported(kit, release="1"))[2]) == 2
        assert not CitedFile.objects.filter(path=CALLS).exists()

    def test_a_namesake_of_unknown_origin_asks_first(self, kit, verdict, tmp_path):
        File.objects.update(location="")
        StoredRepository.objects.update(location="")
        report = import_paths([edit(kit, *WITHOUT_FLOAT64)], Batch("1"))
        assert (report["questions"][0]["updated"], verdict(NAME)) == ([NAME], "yes")

    def test_a_broken_file_is_named_and_the_rest_go_in(self, imported, checkout, verdict, viewer):
        report = imported(edit(checkout, API, "auto own =", "auto own = ) ]"))
        [warning] = report["warnings"]
        assert (warning["file"], warning["line"]) == (API, 29)
        assert (verdict(NAME), verdict("aclnnPickRows")) == ("unknown", "yes")
        assert "api-not-evaluated" in text(viewer.get("/operators/lint/"))

    @pytest.mark.django_db
    def test_an_api_file_alone_says_what_to_import(self):
        [problem] = import_paths([STARTER_FOLDER / API], Batch())["problems"]
        assert "import the folder" in problem["message"]

    @pytest.mark.django_db
    def test_a_name_that_cannot_be_stored(self, checkout):
        shutil.copy(checkout / API, checkout / API.replace("aclnn_", "aclnn_\udcff"))
        report = import_paths([checkout], Batch())
        assert (report["operators"], "UTF-8" in report["problems"][-1]["message"]) == (3, True)

    def test_a_folder_of_several_checkouts(self, imported, checkout, tmp_path, viewer):
        write(checkout, {"CMakeLists.txt": "", "LICENSE": ""})
        imported(tmp_path)
        answer = viewer.get(f"/api/v1/operators/{NAME}/check?chip=950").json()
        file = answer["evidence"][0]["file"]
        assert file == f"kit/{API}"
        assert viewer.get(f"/api/v1/operator-source?tree={tmp_path.name}&file={file}").json()[
            "text"
        ]

    def test_a_release_of_0_2_0_asks_to_be_imported_again(self, kit, imported, viewer, verdict):
        StoredRepository.objects.all().delete()
        File.objects.update(predates_apis=True, location="")
        storing.summarise(Release.objects.get())
        for page in ("", "apis/", "op/RmsNorm/"):
            assert "Importing it again adds" in text(viewer.get(f"/operators/{page}"))
        assert viewer.get("/api/v1/operators/aclnnPickRows/check?chip=950").status_code == 404
        imported(kit, release="1")
        assert verdict(NAME) == "yes"
        assert "Importing it again" not in text(viewer.get("/operators/"))


class TestCommands:
    def test_check_on_an_archive_with_no_home(self, opatlas, checkout):
        archive = shutil.make_archive(checkout, "zip", checkout)
        outcome = opatlas("ops", "check", CALL, "bf16", "--chip", "310p", "--path", archive)
        assert outcome.status == 1
        assert f"{API}:17: {NAME}: It refuses bfloat16 for x" in outcome.out
        assert "x: bfloat16 → float32" in outcome.out

    @pytest.mark.parametrize(
        ("words", "printed"),
        [
            ("aclnnScaledSoftsing --chip 950", f"is it {NAME}"),
            (f"{CALL} --chip 950 --torch 1.0", "has no torch 1.0; it has 2.7, 2.8"),
            (NAME, "give NAME and --chip"),
        ],
    )
    def test_bad_input(self, opatlas, words, printed):
        outcome = opatlas("ops", "check", *words.split(), "--path", STARTER_FOLDER)
        assert (outcome.status, printed in outcome.err) == (2, True)

    @pytest.mark.usefixtures("kit")
    def test_a_file_gets_a_line_for_each_question(self, opatlas, tmp_path):
        questions = [
            {"name": CALL, "chip": "A2", "dtypes": {"x": "float64"}, "note": "ignored"},
            {"name": "aclnnNothing", "chip": "ascend910b", "dtypes": {"x": "float16"}},
            {"name": NAME, "chip": "ascend310p", "dtypes": {"x": "bfloat16"}},
            {"name": NAME, "chip": "ascend310p", "dtypes": {"gamma": "bfloat16"}},
            {"name": "RmsNorm", "chip": "ascend910b"},
        ]
        file = tmp_path / "questions.jsonl"
        file.write_text("\r\n\r\n".join(map(json.dumps, questions)), "utf-16", newline="")
        outcome = opatlas("ops", "check", "--file", file, "--json")
        answers = map(json.loads, outcome.out.splitlines())
        assert [(each["verdict"], each["accepts"], each["runs_on"]) for each in answers] == [
            ("yes", True, "ai_cpu"),
            ("unknown", None, None),
            ("no", False, None),
            ("unknown", None, None),
            ("yes", None, "ai_core"),
        ]
        assert (outcome.status, "questions.jsonl:7: " in outcome.err) == (1, True)
        assert "Yes: 2. No: 1. Unknown: 2." in opatlas("ops", "check", "--file", file).out

    @pytest.mark.parametrize(
        ("line", "cause"),
        [
            ('{"name": "A"}', "missing required field `chip`"),
            ("[" * 100_000, "is not an object"),
            ('{"name": "A", "chip": "z80"}', "not a known chip"),
            ('{"name": "A", "chip": "950", "dtypes": {"x": "fp17"}}', "not a dtype"),
        ],
        ids=["field", "nested", "chip", "dtype"],
    )
    def test_a_line_that_is_no_question(self, opatlas, tmp_path, line, cause):
        file = write(tmp_path, {"q": f"\n{line}"}) / "q"
        outcome = opatlas("ops", "check", "--file", file, "--path", STARTER_FOLDER / "norm")
        assert (outcome.status, outcome.out) == (2, "")
        assert re.search(f"q:2: .*{cause}", outcome.err)

    def test_lint_and_diff(self, opatlas, checkout):
        edit(checkout, *WITHOUT_FLOAT64)
        assert "[doc-lists-refused]" in opatlas("ops", "lint", checkout).out
        assert "Warnings: 0" in opatlas("ops", "lint", checkout, "--definitions-only").out
        diff = "ops", "diff", STARTER_FOLDER, checkout
        assert [opatlas(*diff, *more).status for more in ([], ["--definitions-only"])] == [1, 0]


@pytest.mark.usefixtures("kit")
class TestPages:
    def test_a_call_answers_and_every_cell_leads_to_its_line(self, viewer):
        page = viewer.get(f"/operators/calls/{CALL}/?chip=310p&dtype.x=bf16")
        shown = text(page)
        assert "On Ascend 310P: No" in shown
        assert "x bfloat16 → float32" in shown
        assert "float64 Fails Fails Fails AI CPU AI CPU Fails" in shown
        cells = re.findall(r'<td class="(?:good|bad|warn|plain)"(?:><a href="([^"]*)")?', page.text)
        assert len(cells) == 66
        for url, _, line in {each.partition("#") for each in cells}:
            assert f'id="{line}"' in viewer.get(unescape(url)).text

    def test_links_up_and_down(self, viewer):
        pages = ["calls/npu::npu_scaled_softsign/", f"apis/{NAME}/", "op/ScaledSoftsign/"]
        for page in pages:
            shown = viewer.get(f"/operators/{page}").text
            assert all(f'href="/operators/{each}?' in shown for each in pages if each != page)

    def test_a_call_that_is_being_retired(self, viewer):
        shown = text(viewer.get("/operators/calls/npu_pick_rows/"))
        assert "no backward" in shown
        assert "It is being retired. Use torch.index_select" in shown

    def test_an_unknown_name_leads_to_a_search(self, viewer):
        assert "aclnnPickRows" in text(viewer.get("/operators/apis/aclnnPickRow/", follow=True))

    def test_the_lists(self, viewer):
        failing = text(viewer.get("/operators/calls/?chip=310p&dtype=bf16&outcome=fails"))
        assert (f"{CALL} Fails" in failing, "npu_pick_rows" in failing) == (True, False)
        exported = viewer.get("/operators/apis/?chip=950&export=csv").text
        assert f"{NAME},unknown," in exported

    def test_the_list_opens_on_the_readers_chip(self, viewer):
        viewer.user.chip = "ascend310p"
        viewer.user.save()
        assert listed(viewer.get("/operators/")) == ["RmsNorm", "ScaledSoftsign"]
        assert listed(viewer.get("/operators/?chip=310p&dtype=fp16"))[-1] == "ScaledSoftsign"
        assert len(listed(viewer.get("/operators/?chip="))) == 3

    @pytest.mark.parametrize("query", [CALL, "npu::npu_scaled_softsign", NAME, "scaled_softsing"])
    def test_search(self, viewer, query):
        page = viewer.get("/search/", {"q": query}).text
        assert f'href="/operators/apis/{NAME}/"' in page or "npu" in query
        assert 'href="/operators/calls/npu::npu_scaled_softsign/"' in page

    def test_the_release_diff(self, viewer, kit, imported):
        imported(edit(kit, *WITHOUT_FLOAT64), release="2")
        page = viewer.get("/operators/diff/")
        assert "no longer accepts some dtypes" in text(page)
        assert f'href="/operators/apis/{NAME}/?release=2' in page.text

    def test_the_api(self, viewer):
        api = viewer.get(f"/api/v1/aclnn-apis/{NAME}?parameter=out").json()
        assert [each["name"] for each in api["calls"] + api["operators"]] == [
            "npu::npu_scaled_softsign",
            "ScaledSoftsign",
        ]
        assert api["matrix"]["parameter"] == "out"
        call = viewer.get(f"/api/v1/pytorch-calls/{CALL}").json()
        assert (call["has_backward"], call["implementations"][0]["apis"]) == (True, [NAME])
        failing = viewer.get("/api/v1/aclnn-apis?chip=950&dtype=float64&outcome=fails").json()
        assert failing["count"] == 2
        assert viewer.get("/api/v1/pytorch-calls?chip=950&q=pick_rows").json()["count"] == 1
        assert viewer.get("/api/v1/pytorch-calls/nothing").status_code == 404

    def test_what_other_apps_can_ask(self):
        facts = ask_about_call(CALL, "310p", ["DT_BF16"])
        assert (facts.verdict, facts.has_backward, facts.is_retiring) == ("no", True, False)
        facts = ask_about_call("torch_npu.npu_pick_rows", "950", {"rows": "DT_INT32"})
        assert facts[2:5] == (False, True, "torch.index_select")
        assert ask_about_call("torch_npu.npu_nothing", "950") is None


def test_a_question_about_a_call_opens_one_release_of_many(imported, django_assert_max_num_queries):
    imported(STARTER_FOLDER, release="calls")
    for name in "abcdef":
        Release.objects.create(name=name, digest=name, operator_count=1)
    storing.pin_release(Release.objects.get(name="a"))
    assert "release=calls" in ask_about_call(CALL, "950").url
    with django_assert_max_num_queries(2):
        assert ask_about_call("torch_npu.npu_nothing", "950") is None


def test_a_question_about_a_call_is_judged_once(imported, monkeypatch):
    imported(STARTER_FOLDER, release="a")
    first = ask_about_call(CALL, "310p", ["DT_BF16"])
    monkeypatch.setattr("ops_app.catalogue.fused.Judge", None)
    assert ask_about_call(CALL, "310p", ["DT_BF16"]) == first


def test_the_starter_set_never_passes_for_the_vendors_data(imported, viewer, opatlas):
    imported(STARTER_FOLDER, release=STARTER)
    assert "made up" in text(viewer.get(f"/operators/calls/{CALL}/"))
    assert "made up" in opatlas("ops", "check", NAME, "--chip", "910b").err
    assert ask_about_call(CALL, "910b") is None
    for name in ("aten::view", "aclnnRmsNorm"):
        assert opatlas("ops", "check", name, "--chip", "910b").status == 2
