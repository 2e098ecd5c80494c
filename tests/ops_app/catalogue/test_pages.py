import re
from datetime import timedelta
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from ops_app.catalogue.models import OperatorList
from ops_app.catalogue.tasks import delete_expired_lists
from tests.ops_app.catalogue.engine.sources import definition
from tests.ops_app.catalogue.trees import ops_info_json, repository, source, write

PAGES = [
    f"/operators/{page}"
    for page in ("", "?q=gelu", "op/Gelu/", "coverage/", "porting/", "diff/", "lint/", "releases/")
]


def text(response):
    """What a reader sees, on one line."""
    assert response.status_code == 200
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text.replace("<wbr>", ""))).split())


def listed(response):
    return re.findall(r'<a href="/operators/op/(\w+)/\?release[^>]*>\1', response.text)


@pytest.mark.parametrize("url", PAGES)
def test_an_empty_catalogue_says_what_to_do(viewer, url):
    assert "No operators yet" in text(viewer.get(url, follow=True))


@pytest.mark.usefixtures("two_releases")
class TestWithReleases:
    def test_the_list_narrows_and_exports(self, viewer):
        assert listed(viewer.get("/operators/")) == ["Gelu", "RmsNorm"]
        assert listed(viewer.get("/operators/?q=rms_nrom")) == ["RmsNorm"]
        assert listed(viewer.get("/operators/?chip=A2&dtype=bf16")) == ["RmsNorm"]
        assert listed(viewer.get("/operators/?chip=950&dtype=bf16")) == []
        assert listed(viewer.get("/operators/?sort=-name")) == ["RmsNorm", "Gelu"]
        exported = viewer.get("/operators/?release=9.0&export=csv").text.splitlines()
        assert exported[1:] == ['Gelu,math,Ascend 910B,"float32, int8",ops']

    def test_a_search_points_to_other_releases(self, viewer):
        assert "In other releases: RmsNorm" in text(viewer.get("/operators/?release=9.0&q=rms"))

    def test_the_operator_page(self, viewer):
        response = viewer.get("/operators/op/rms_norm/")
        for part in (
            "Column 1 2 x float16 bfloat16 → y float16 bfloat16 On Ascend 950 ✓ ✕ no",
            "to int 36 DT_FLOAT8_E4M3FN",
            "Ascend 310B Unknown, crossed out Ascend 910_93 Yes",
            "dynamicFormat.flag differs",
            "About it",
            "950 : One of these columns is missing. It lacks bfloat16.",
        ):
            assert part in text(response)
        assert '<a href="#L-3">x</a>' in response.text
        assert 'id="L-3"' in response.text

    def test_a_dtype_narrows_the_others(self, viewer):
        page = text(viewer.get("/operators/op/RmsNorm/?dtype.x=bf16"))
        assert "1 of 2 columns" in page
        assert "Ascend 910_93 Unknown Ascend 910B Yes Ascend 950 No" in page
        [_, output] = viewer.get("/operators/op/RmsNorm/?dtype.x=bf16").context["explorer"].pickers
        assert output.fitting == ["bfloat16"]

    def test_another_chip_or_release_gets_the_same_dtypes(self, viewer):
        page = viewer.get("/operators/op/RmsNorm/?dtype.x=bf16").text
        chip_form = page.partition('name="chip"')[2].partition("</form>")[0]
        assert '<input type="hidden" name="dtype.x" value="bfloat16">' in chip_form

    def test_a_search_counts_the_hits_that_it_does_not_show(self, viewer, imported, tmp_path):
        imported(repository(tmp_path / "more", **{f"g{i}": source(f"Gelu{i}") for i in range(7)}))
        assert "Gelu3 , Gelu4 and 2 more" in text(viewer.get("/operators/?q=gelu"))

    def test_a_no_comes_with_casts(self, viewer):
        page = text(viewer.get("/operators/op/RmsNorm/?chip=950&dtype.x=bf16"))
        assert "x bfloat16 → float16 lossy" in page

    def test_the_readers_own_chip_may_be_undeclared(self, viewer):
        viewer.user.chip = "Ascend950"
        viewer.user.save()
        page = text(viewer.get("/operators/op/Gelu/"))
        assert "On Ascend 950: Unknown" in page
        assert "The matrix is that of Ascend 910B" in page

    def test_a_name_that_is_not_there_becomes_a_search(self, viewer):
        assert viewer.get("/operators/op/Gleu/").url == "/operators/?q=Gleu"

    def test_all_evidence_leads_to_its_line(self, viewer):
        page = viewer.get("/operators/op/RmsNorm/?chip=A3").text.partition('id="grid"')[0]
        links = re.findall(r'href="(/operators/source/[^"]*)#(L-\d+)"', page)
        assert [line for _, line in links] == ["L-2", "L-5"]
        assert "| Atlas A3 | √ |" in text(viewer.get(unescape(links[1][0])))
        assert viewer.get("/operators/source/?file=none").status_code == 404

    def test_a_heatmap_cell_leads_to_as_many_operators(self, viewer):
        page = viewer.get("/operators/coverage/").text
        cells = re.findall(r'--heat:\d+"><a href="([^"]*)">(\d+)<', page)
        assert len(cells) == 7
        assert all(len(listed(viewer.get(unescape(url)))) == int(count) for url, count in cells)

    def test_porting_a_profile_gives_a_url(self, viewer):
        profile = SimpleUploadedFile("op.csv", b"OP Type,Total Time(us)\nRmsNorm,30\nMine,10\n")
        url = viewer.post("/operators/porting/", {"profile": profile}).url
        assert "RmsNorm 75.0% Loses dtypes bfloat16 (x, y)" in text(viewer.get(url))
        exported = viewer.get(f"{url}&outcome=loses&export=csv").text.splitlines()
        assert exported[1:] == ['RmsNorm,0.75,loses,"x, y: bfloat16",yes (aicore),yes (aicore)']

    def test_kernel_details_say_whether_a_loss_matters(self, viewer):
        def report(dtype):
            sheet = f"Type,Input Data Types,Output Data Types\nRmsNorm,{dtype},{dtype}\n"
            profile = SimpleUploadedFile("kernel_details.csv", sheet.encode())
            return text(viewer.post("/operators/porting/", {"profile": profile}, follow=True))

        assert "RmsNorm Keeps those you use float16 bfloat16 (x, y)" in report("FLOAT16")
        assert "RmsNorm Loses dtypes bfloat16 bfloat16 (x, y)" in report("DT_BF16")

    def test_a_bad_profile_says_why(self, viewer):
        profile = SimpleUploadedFile("op.csv", b"Add\nTime(us)\n")
        page = text(viewer.post("/operators/porting/", {"profile": profile}))
        assert "op.csv:2: 'Time(us)' is not an operator's name" in page

    def test_a_lost_dtype_leads_to_its_casts(self, viewer):
        page = viewer.get("/operators/porting/?operators=aclnnRmsNorm")
        assert "RmsNorm for aclnnRmsNorm Loses dtypes" in text(page)
        [url] = re.findall(r'href="([^"]*)">bfloat16<', page.text)
        assert "x bfloat16 → float16 lossy" in text(viewer.get(unescape(url)))

    def test_porting_points_to_a_release_that_has_what_this_one_lacks(self, viewer):
        page = viewer.get("/operators/porting/?release=9.0&operators=RmsNorm")
        assert "operators that this one lacks: 8.0" in text(page)

    def test_the_diff(self, viewer):
        url = "/operators/diff/?old=8.0&new=9.0"
        assert "Signatures added: 1. x=int8 y=int8" in text(viewer.get(url))
        only_breaking = text(viewer.get(f"{url}&breaking=on"))
        assert "The operator is removed" in only_breaking
        assert "Signatures added" not in only_breaking

    def test_lint(self, viewer):
        assert "Gelu On Ascend 910B, columns repeat: 2 = 1." in text(viewer.get("/operators/lint/"))

    def test_strangers_read_only_where_that_is_allowed(self, client, settings):
        assert {client.get(url).status_code for url in PAGES} == {302}
        settings.OPATLAS_PUBLIC_READ = True
        assert {client.get(url).status_code for url in PAGES} == {200}

    @pytest.mark.parametrize("url", ["?release=7", "?dtype=real", "porting/?source=z80"])
    def test_a_bad_address_says_why(self, viewer, url):
        assert viewer.get(f"/operators/{url}").status_code == 422

    @pytest.mark.slow
    def test_more_releases_and_operators_take_no_more_queries(self, viewer, imported, tmp_path):
        def count(url):
            viewer.get(url)
            with CaptureQueriesContext(connection) as queries:
                viewer.get(url)
            return len(queries)

        before = list(map(count, PAGES))
        more = {f"op{i}": source(f"Gelu{i or ''}") for i in range(8)}
        for number in range(8):
            imported(repository(tmp_path / "more", **more), release=str(number))
        assert list(map(count, PAGES)) == before


def test_files_that_were_not_evaluated_are_listed(viewer, opatlas, tmp_path):
    opatlas("import", repository(tmp_path, a=source(), b=definition("Missing();")))
    assert "One file of this release could not be evaluated" in text(viewer.get("/operators/"))
    page = text(viewer.get("/operators/lint/?code=not-evaluated"))
    assert "Missing" in page
    assert "math/b/op_host/b_def.cpp:3" in page


def test_markup_and_formulas_stay_text(viewer, imported, tmp_path):
    name = "=<i>Op"
    info = ops_info_json(name, input1={"name": "<i>"}, flag={"<i>": "<i>"})
    imported(write(tmp_path / "<i>", {"aic-<i>-ops-info.json": info}), release="<i>")
    for url in (*PAGES, f"/operators/op/{name}/", f"/search/?q={name}"):
        assert "<i>" not in viewer.get(url, follow=True).text.lower()
    assert viewer.get("/operators/?export=csv").text.splitlines()[1].startswith("'=<i>Op")


def test_with_no_chip_chosen_a_page_opens_on_a_usual_one(viewer, imported, tmp_path):
    imported(repository(tmp_path, a=source(chips="ascend310p ascend950")))
    assert "Signatures on Ascend 950" in text(viewer.get("/operators/op/Op/"))


def test_operators_without_columns_show_their_parameters(viewer, imported, tmp_path):
    files = {
        "a_def.cpp": source("A", chips="", more='AICPU().ExtendCfgInfo("a", "b");'),
        "aic-ascend910b-ops-info.json": ops_info_json("B", ""),
    }
    imported(write(tmp_path, files))
    assert "forms no columns. x float32, float16" in text(viewer.get("/operators/op/A/"))
    assert "chooses them when a graph is compiled" in text(viewer.get("/operators/op/B/"))


def test_a_dtype_counts_though_the_shown_definition_lacks_its_parameter(viewer, imported, tmp_path):
    info = ops_info_json(input1={"name": "bias", "dtype": "float16,float"})
    files = {"a_def.cpp": source(chips="ascend950"), "aic-ascend910b-ops-info.json": info}
    imported(write(tmp_path, files))
    assert "On Ascend 950: No" in text(viewer.get("/operators/op/Op/?chip=950&dtype.bias=fp16"))


def test_a_strangers_long_list_expires(client, viewer, imported, tmp_path, settings):
    settings.OPATLAS_PUBLIC_READ = True
    imported(repository(tmp_path, a=source()))
    urls = [
        author.post("/operators/porting/", {"operators": letter * 7000}).url
        for author, letter in ((client, "A"), (viewer, "B"))
    ]
    OperatorList.objects.update(expires_at=F("expires_at") - timedelta(days=15))
    delete_expired_lists()
    assert [client.get(url).status_code for url in urls] == [422, 200]


def test_a_chosen_dtype_follows_to_a_definition_with_other_names(viewer, imported, tmp_path):
    info = ops_info_json(dtypes="int8", input0={"name": "data", "dtype": "int8"})
    files = {"a_def.cpp": source(chips="ascend950"), "aic-ascend910b-ops-info.json": info}
    imported(write(tmp_path, files))
    assert "On Ascend 950: No" in text(viewer.get("/operators/op/Op/?chip=950&dtype.data=int8"))
    assert "has no parameter what" in viewer.get("/operators/op/Op/?dtype.what=int8").text
