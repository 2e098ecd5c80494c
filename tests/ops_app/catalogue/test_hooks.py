import re

import pytest
from django.template import RequestContext, Template

from dashboard.importing.importers import STARTER
from tests.ops_app.catalogue.test_pages import text
from tests.ops_app.catalogue.trees import repository, source

pytestmark = pytest.mark.usefixtures("two_releases")


@pytest.fixture
def panel(viewer, rf):
    def render(api, query=""):
        request = rf.get(f"/?{query}")
        request.user = viewer.user
        template = Template('{% panels "fused_apis" apis=apis chip="" %}')
        return template.render(RequestContext(request, {"apis": [api]}))

    return render


@pytest.mark.parametrize(
    ("chip", "verdict"), [("A2", "Yes"), ("310b", "Unknown, crossed out"), ("310p", "Unknown")]
)
def test_a_fused_api_leads_to_its_operator_on_the_readers_chip(panel, chip, verdict):
    shown = panel("torch_npu.npu_rms_norm", f"chip={chip}&step=3")
    assert f">{verdict}</span>" in shown
    assert 'href="/operators/op/RmsNorm/?release=8.0&amp;chip=ascend' in shown
    assert 'name="step" value="3"' in shown


def test_a_starter_operator_does_not_answer_for_a_real_api(panel, imported, tmp_path):
    imported(repository(tmp_path / "starter", silu=source("Silu")), release=STARTER)
    assert "No such operator is imported" in panel("torch_npu.npu_silu", "chip=950")


def test_the_search_box_and_the_home_page(viewer):
    assert 'href="/operators/op/RmsNorm/"' in viewer.get("/search/?q=rms_nrom").text
    home = text(viewer.get("/"))
    assert "Operators in 8.0 2" in home
    assert "Operator release 9.0" in home


def test_the_home_page_does_not_cite_a_name_that_nobody_gave(viewer, imported, old_tree):
    imported(old_tree)
    home = text(viewer.get("/"))
    assert "Operators imported" in home
    assert not re.search("(in|into|release) imported", home)


def test_an_api_takes_the_latest_version_of_its_operator(viewer, imported, tmp_path):
    imported(repository(tmp_path / "more", a=source("MixV2"), b=source("MixV3")))
    apis = "api=torch_npu.npu_mix&api=torch_npu.npu_gelu&api=torch_npu.npu_none"
    found = viewer.get(f"/api/v1/operator-implementations?{apis}&chip=950").json()
    assert [(each["operator"], each["release"], each["verdict"]) for each in found] == [
        ("MixV3", "imported", "yes"),
        ("Gelu", "8.0", "unknown"),
        (None, None, None),
    ]
