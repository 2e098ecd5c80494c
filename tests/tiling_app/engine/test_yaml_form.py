import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.small_models import COPY, MULTICORE, STARTER, model_of
from tiling_app.engine.expressions import minimum, symbol
from tiling_app.engine.model import (
    AtMost,
    Divides,
    SearchedAxis,
    ShapeAxis,
)
from tiling_app.engine.reading import is_model, read_models
from tiling_app.engine.yaml_writer import write_yaml

NESTED = """\
description: "on: two\\nlines"
shape:
  N: {alias: n_axis}
  K: {default: 64}
  cores: {default: CORENUM}
tiles:
  outer: {within: N, max: 512}
  inner: {within: outer, align: 16}
  loose: {parent: outer}
  on: {max: 2}
constraints:
  - 1 <= on == loose
  - inner divides K
pipes: {P: late + 1}
terms:
  late: early * 2
  early: N / inner
"""


def test_axes_and_the_constraints_they_imply():
    model = model_of(NESTED)
    outer, inner, loose, on = map(symbol, model.searched_names)
    assert model.name == "model"
    assert model.shape == (
        ShapeAxis("N", alias="n_axis"),
        ShapeAxis("K", 64),
        ShapeAxis("cores", "CORENUM"),
    )
    assert model.searched[1] == SearchedAxis("inner", minimum(symbol("N"), 512), 16, "outer")
    assert model.constraints[0] == AtMost(inner, outer)
    assert model.constraints[2:] == (
        AtMost(on, loose),
        AtMost(loose, on),
        Divides(inner, symbol("K")),
    )
    assert model.pipes == {"P": symbol("N") / inner * 2 + 1}


@pytest.mark.parametrize("source", [COPY, NESTED, STARTER], ids=["copy", "nested", "starter"])
def test_round_trip(source):
    model = model_of(source)
    again = model_of(write_yaml(model))
    assert again.terms.items() >= model.terms.items()
    assert write_yaml(again) == write_yaml(model)
    for field in set(model.__struct_fields__) - {"terms"}:
        assert getattr(again, field) == getattr(model, field)


def test_line_ends_and_the_case_of_keys_do_not_matter():
    saved = COPY.replace("\n", "\r\n").replace("pipes:", "Pipes:").replace("align", "Align")
    assert is_model(saved)
    assert model_of(saved) == model_of(COPY)


def test_a_list_of_shape_axes_may_give_some_of_them_options():
    model = model_of(COPY.replace("[rows, columns]", "[rows, columns: {default: 8}]"))
    assert model.shape == (ShapeAxis("rows"), ShapeAxis("columns", 8))


def test_content_test():
    assert is_model(MULTICORE.read_text())
    assert is_model("ModelInfo Gen() { ModelInfo info; info.objects[PipeType::AIC_MAC] = x; }")
    assert not is_model("class Add : public OpDef {};")
    assert not is_model("- unique_id: 0\n  pipes: 2\n")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("rows / block", "rows / blok", 9, "blok is neither an axis nor a constant"),
        ("rows / block", "rows / blocks", 9, "depend on themselves"),
        ("align: 8", "align: 0", 6, "whole number from 1"),
        ("align: 8", "allign: 8", 6, "'allign' is not one of"),
        ("align: 8", "max: min(rows, 9)", 6, "quote a formula"),
        ("align: 8", "max: slice", 6, "make that a constraint"),
        ("within: rows", "within: slice", 7, "chain of parents"),
        ("within: rows", "within: row", 6, "row is neither"),
        ("within: rows", "within: rows, divides: rows", 6, "only one of"),
        ("setup: 100", "setup: 2 * 50", 4, "expected a number"),
        ("setup: 100", "setup: 1e999", 4, "not finite"),
        ("setup: 100", "setup: 1\n  rows: 2", 5, "rows is declared twice"),
        ("  UB:", "  L1:", 12, "L1 is given twice"),
        ("2 * block *", "2 * * block *", 11, "found '*'"),
        ("2 * block * columns", "[1]", 11, "expected a single value"),
        ("pipes:", "constraints: [block < 9]\npipes:", 13, "expected <=, >=, == or divides"),
        ("pipes:", "constraints: [x <= 9]\npipes:", 13, "x is neither"),
        ("  UB:", "\tUB:", 12, "not valid YAML"),
    ],
)
def test_faults_name_their_line(old, new, line, cause):
    with pytest.raises(InputError) as raised:
        model_of(COPY.replace(old, new))
    problem = raised.value.problems[0]
    assert (problem.file, problem.line) == ("model.yaml", line)
    assert cause in problem.message


@pytest.mark.parametrize("text", ["", "just words", "name: x", "- 1"])
def test_other_files_are_refused(text):
    with pytest.raises(InputError, match="model"):
        model_of(text)


def test_a_model_can_be_chosen_by_name():
    assert read_models(COPY, "copy.yaml").pick("copy", "copy.yaml").name == "Copy"
    with pytest.raises(InputError, match="no model named Paste; it has Copy"):
        read_models(COPY, "copy.yaml").pick("Paste", "copy.yaml")
