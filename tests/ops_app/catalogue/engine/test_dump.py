import gzip
import json

import pytest

from tests.ops_app.catalogue.engine.sources import definition


def test_the_form_of_a_line(opatlas, tmp_path):
    body = (
        'Input("x").ParamType(DYNAMIC).DataType({DT_BOOL}); Attr("n").Int();'
        'Attr("e").AttrType(OPTIONAL).ListFloat({1e-5, INFINITY});'
        'OpAICoreConfig config; AICore().AddConfig("ascend950", config.DynamicFormatFlag(false));'
    )
    (tmp_path / "a_def.cpp").write_text(definition(body))
    status, out, err = opatlas("ops", "dump", tmp_path)
    x = {"name": "x", "kind": "dynamic", "dtypes": ["DT_BOOL"], "formats": []}
    chip = {"inputs": [x | {"formats": ["ND"]}], "outputs": []}
    assert (status, err) == (0, "")
    assert json.loads(out) == {
        "file": "a_def.cpp",
        "name": "Op",
        "attrs": [
            {"name": "n", "type": "int", "required": True},
            {
                "name": "e",
                "type": "list_float",
                "required": False,
                "default": [9.99999975e-06, "inf"],
            },
        ],
        "inputs": [x],
        "outputs": [],
        "socs": {"ascend950": chip | {"config": {"dynamicFormat.flag": "false"}}},
    }


def test_a_bad_file_is_named_and_the_others_are_printed(opatlas, tmp_path):
    (tmp_path / "a_def.cpp").write_text(definition("Input(name_of_x);"))
    (tmp_path / "b_def.cpp").write_text(definition("", name="B"))
    (tmp_path / "c_def.cpp").write_text("/* " + definition(""))
    status, out, err = opatlas("ops", "dump", tmp_path)
    assert (status, json.loads(out)["name"]) == (2, "B")
    assert err.splitlines() == [
        "error: a_def.cpp:3: name_of_x is not defined",
        "error: c_def.cpp:1: /* is never closed",
    ]


def test_a_file_of_another_kind_does_not_stop_the_others(opatlas, tmp_path):
    (tmp_path / "rules.yaml").write_text("- id: 1")
    (tmp_path / "a_def.cpp").write_text(definition(""))
    status, out, err = opatlas("ops", "dump", tmp_path / "rules.yaml", tmp_path / "a_def.cpp")
    assert (status, json.loads(out)["name"]) == (2, "Op")
    assert err.endswith("rules.yaml: holds no operator definition\n")


def test_the_samples_as_they_were_pasted(opatlas, shared):
    status, out, _ = opatlas("ops", "dump", shared / "samples")
    operators = map(json.loads, out.splitlines())
    widths = {
        each["name"]: len(each["socs"]["ascend950"]["inputs"][0]["dtypes"]) for each in operators
    }
    assert (status, widths) == (0, {"AdamApplyOne": 3, "StridedSlice": 34, "SwigluGroupQuant": 15})


@pytest.mark.parametrize(("repository", "count"), [("ops-nn", 690), ("ops-math", 547)])
def test_the_corpus_equals_what_the_compiler_gives(opatlas, shared, corpus, repository, count):
    status, out, _ = opatlas("ops", "dump", corpus / repository)
    dumped = {(each["file"], each["name"]): each for each in map(json.loads, out.splitlines())}
    assert (status, len(dumped)) == (0, count)
    with gzip.open(shared / "ops" / "expected" / f"{repository}.jsonl.gz") as lines:
        for expected in map(json.loads, lines):
            assert dumped[expected["file"], expected["name"]].items() >= expected.items()
