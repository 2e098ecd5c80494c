import json
import re
from html import unescape

import pytest

from ops_app.catalogue.engine.device_log import read_log, write_log
from tests.ops_app.catalogue.test_pages import text

REFUSAL = """\
[rank1]: RuntimeError: call aclnnScaledSoftsign failed, detail:EZ1001: [PID: 7] 2026-01-02
[rank1]: Tensor x not implemented for DT_BFLOAT16, should be in dtype support list [DT_FLOAT16,DT_FLOAT,].
"""  # noqa: E501
FALLBACK = "The operator 'aten::isin.out' is not currently supported on the NPU backend\n"
LOG = "step 1 of secret-project\n" * 50 + REFUSAL + FALLBACK


@pytest.fixture
def explain(opatlas, tmp_path):
    def run(log, *options):
        (tmp_path / "device.log").write_text(log)
        return opatlas("ops", "explain", tmp_path / "device.log", *options)

    return run


def test_it_gives_the_parameter_the_cast_the_chips_and_the_calls(explain, checkout):
    refusal, fallback = json.loads(explain(LOG, "--path", checkout, "--json").out)["errors"]
    assert (refusal["name"], refusal["parameter"], refusal["line"]) == (
        "aclnnScaledSoftsign",
        "x",
        52,
    )
    assert (refusal["cast"]["target"], refusal["cast"]["lossless"]) == ("DT_FLOAT", True)
    assert "ascend910b" in refusal["chips"]
    assert "ascend310p" in [each["chip"] for each in refusal["refusals"]]
    assert refusal["calls"] == ["torch_npu.npu_scaled_softsign"]
    assert (fallback["kind"], fallback["name"]) == ("fallback", "aten::isin")


def test_with_nothing_imported_the_logs_own_list_gives_the_cast(explain, db):
    done = explain(REFUSAL)
    assert "Cast x: bfloat16 → float32" in done.out
    assert "Import ops-nn" in done.err


def test_a_log_with_no_error_is_bad_input(explain):
    done = explain("all is well")
    assert (done.status, "has no refused dtype" in done.err) == (2, True)


@pytest.mark.parametrize(
    "log",
    [
        LOG,
        REFUSAL.partition("\n")[2] + "call aclnnMm failed\n",
        REFUSAL.partition("DT_FLOAT16")[0],
        "call aclnnAdd failed: promoted DT_BF16, should be in dtype support list [DT_FLOAT,]",
    ],
)
def test_a_link_keeps_what_the_log_says(log):
    def told(errors):
        refusals = [(e.api, e.parameter, e.dtype, e.supported) for e in errors.refusals]
        return refusals, errors.names

    errors = read_log(log)
    assert errors.refusals
    assert told(read_log(write_log(errors, 5))) == told(errors)


def test_the_search_box_takes_a_log(viewer, imported, checkout):
    imported(checkout)
    pasted = {"q": LOG.replace("\n", " ")}  # as a one-line field pastes it
    hits = viewer.post("/search/", pasted, headers={"HX-Request": "true"}).text
    (url,) = map(unescape, re.findall(r'href="([^"]+)"', hits))
    assert "secret" not in url
    page = text(viewer.get(url))
    assert "x bfloat16 → float32" in page
    assert "Ascend 910B" in page


def test_the_page_and_the_api_take_a_log(viewer, imported, checkout):
    imported(checkout)
    page = viewer.post("/operators/explain/", {"log": LOG}, follow=True)
    assert "npu_scaled_softsign" in text(page)
    assert "has no refused dtype" in viewer.post("/operators/explain/", {"log": "fine"}).text
    answer = viewer.post("/api/v1/operator-errors", {"log": LOG}, "application/json").json()
    assert [each["kind"] for each in answer["errors"]] == ["refusal", "fallback"]
