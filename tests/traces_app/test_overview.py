"""The starter set's model, whose overview has a panel from every area."""

import re

import pytest

from dashboard.importing.starter import load_starter_set
from tests.ops_app.catalogue.test_pages import text
from traces_app.models import StoredTrace

ANSWERS = (
    "Fails npu::npu_scaled_softsign(int64)",
    "model.py:44",
    "torch_npu.npu_rms_norm(x, weight",
    "estimated at best",
    "Make a suite from them",
)


@pytest.fixture
def model(db):
    assert load_starter_set() == []
    return StoredTrace.objects.get(name="synthetic_model")


def test_it_has_all_four_answers_and_the_home_page_leads_there(admin, model):
    home = admin.get("/").text
    assert f'href="{model.get_absolute_url()}"' in home
    assert 'action="/import/vendor/"' in home
    page = text(admin.get(model.get_absolute_url()))
    assert [each for each in ANSWERS if each not in page] == []
    assert "What fails on Ascend 310P" in admin.get(model.get_absolute_url(), {"chip": "310p"}).text


def test_its_file_stands_alone(engineer, model):
    StoredTrace.objects.filter(pk=model.pk).update(name="<script>a</script>")
    file = engineer.get(model.get_absolute_url(), {"export": "html"})
    assert "attachment" in file["Content-Disposition"]
    assert [each for each in ANSWERS if each not in text(file)] == []
    assert "--accent:" in file.text
    assert re.findall(r"<(?:script|link|img|form)\b|csrf", file.text) == []


def test_it_names_the_unknown_calls_and_why_nothing_is_advised(admin, model):
    page = text(admin.get(model.get_absolute_url(), {"chip": "310p"}))
    assert "not checked on this family" in page
    assert "does not mean unsupported: aten::mul(bfloat16)" in page
    assert re.search(r"advised for this chip\. torch_npu\.\w+ .*310P", page)
