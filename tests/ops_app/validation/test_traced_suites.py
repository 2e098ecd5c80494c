import json

import pytest

from ops_app.validation.engine.case_files import read_cases
from ops_app.validation.models import Suite
from tests.traces_app.tracing import KERNELS, event, operators, shaped, write, write_rank
from traces_app.models import StoredTrace

SOFTMAX = {
    "Input type": ["c10::Half", "Scalar"],
    "Input Dims": [[4, 9], []],
    "Concrete Inputs": ["", "-1"],
}
EVENTS = [
    shaped("relu", 0, "float"),
    shaped("relu", 10, "float"),
    shaped("relu", 20, "c10::BFloat16", (5,)),
    event("aten::softmax", 30, 2, args=SOFTMAX),
    shaped("detach", 40, "float"),  # these two get no case
    shaped("uniform_", 50, "float"),
]


@pytest.fixture
def profile(tmp_path):
    write(write_rank(tmp_path / "run", 0, EVENTS).with_name("kernel_details.csv"), KERNELS)
    return tmp_path / "run"


@pytest.fixture
def tab(imported, profile):
    imported(profile)
    return f"/traces/{StoredTrace.objects.get().pk}/cases/"


def test_a_suite_has_a_case_for_each_distinct_call(tab, engineer):
    assert 'value="MatMulV2"' in engineer.get(tab).text
    first, again = (engineer.post(f"{tab}suite/", {"operator": "MatMulV2"}) for _ in range(2))
    suite = Suite.objects.get()
    assert first.url == again.url == suite.get_absolute_url()
    assert [row.name for row in suite.cases.all()] == [
        "MatMulV2_bfloat16_8x16_16x4",
        "MatMulV2_bfloat16_4x16_16x4",
    ]


def test_the_api_lists_operators_and_refuses_others(tab, engineer):
    listed = engineer.get(f"/api/v1{tab[:-1]}").json()["items"]
    assert [(each["name"], each["cases"], each["calls"]) for each in listed] == [
        ("MatMulV2", 2, 3),
        ("aten::relu", 2, 3),
        ("aten::softmax", 1, 1),
    ]
    url = f"/api/v1{tab}suite"
    assert engineer.post(url, {}, "application/json").json()["case_count"] == 5
    assert engineer.post(url, {"operators": ["Conv2D"]}, "application/json").status_code == 422


def test_the_command_writes_a_call_with_its_values(opatlas, profile, tmp_path):
    out = opatlas(
        "cases", profile, "--op", "aten::softmax", "--out", tmp_path / "c.csv", "--json"
    ).out
    assert json.loads(out) == {"operators": [{"name": "aten::softmax", "cases": 1, "calls": 1}]}
    [case] = read_cases((tmp_path / "c.csv").read_text(), "")
    assert (case.inputs[0].dtype, case.inputs[0].shape) == ("float16", (4, 9))
    assert case.arguments(["x"]) == (["x", -1], {})


def test_a_trace_without_shapes_says_how_to_get_them(opatlas, tmp_path):
    status, _out, err = opatlas("cases", write(tmp_path / "trace.json", operators("relu add")))
    assert status == 2
    assert "record_shapes=True" in err
