import pytest

from dashboard.files.problems import InputError
from tiling_app.engine.att import reading
from tiling_app.engine.expressions import ceil, maximum, symbol
from tiling_app.engine.model import AtMost, Divides, SearchedAxis, ShapeAxis

HELPERS = """using namespace att; template <class Info = SymVarInfo>
std::shared_ptr<Info> Axis(ModelInfo& info, const char* name, Expr size, int from = -1) {
    auto axis = std::make_shared<AttAxis>(); auto symbol = std::make_shared<Info>(size);
    axis->name = name; axis->size = symbol;
    axis->axis_pos = from < 0 ? AxisPosition::ORIGIN : AxisPosition::INNER;
    if (from >= 0) { axis->orig_axis = {info.arg_list[0].get()};
                     axis->from_axis.push_back(info.arg_list[from].get()); }
    info.arg_list.emplace_back(axis); return symbol; }
"""
m, tile, base = map(symbol, ("m_size", "tile", "base"))


def read_att(text, file):
    return reading.read_att(text, file).models


def source(body="", head="ModelInfo Build()"):
    """`body` is on line 12."""
    return (
        f'{HELPERS}{head} {{ ModelInfo info; Expr m = CreateExpr("m_size"), tile("tile");\n'
        'Axis(info, "m", m); auto t = Axis(info, "tile", tile, 0);\n'
        "info.objects[PipeType::AIV_VEC] = m / tile;\n"
        f"{body}\nreturn info; }}\n"
    )


def test_a_model():
    (model,) = read_att(
        source(
            'Expr base = ge::Symbol("base"), k = CreateExpr("k"); t->align = ge::Symbol(16);'
            'Axis(info, "base", base, 1)->max_value = CreateExpr(64);'
            'Axis<SymConstInfo>(info, "k", k)->const_value = 128u;'
            'Axis(info, "cores", CreateExpr("block_dim"));'
            "Expr count = ge::sym::Ceiling(m / ge::sym::Max(ge::sym::kSymbolOne, tile));"
            "info.objects[PipeType::AIC_MAC] = count * CreateExpr(0.1f) + CreateExpr(7 / 2);"
            "info.hardware_cons[HardwareDef::UB] = base * k; std::cout << count << std::endl;"
            "info.eq_exprs[kFatherToChildNoTail].push_back(std::pair(tile, base));"
            "info.leq_exprs[kFatherToChildLarger].push_back(tile - m);"
        ),
        "a.cpp",
    )
    count = ceil(m / maximum(1, tile))
    assert model.shape == (
        ShapeAxis("m_size", None, "m"),
        ShapeAxis("block_dim", "CORENUM", "cores"),
    )
    assert model.searched[0] == SearchedAxis("tile", m, 16, "m_size")
    assert (model.searched[1].upper.value, model.searched[1].parent) == (64, "tile")
    assert model.pipes == {"AIC_MAC": count * 0.10000000149011612 + 3, "AIV_VEC": m / tile}
    assert model.buffers == {"UB": base * symbol("k")}
    assert model.constraints == (Divides(base, tile), AtMost(tile, m))
    assert (model.name, model.constants, model.terms) == ("Build", {"k": 128}, {"count": count})


def test_each_function_with_costs_is_a_model_but_a_helper_is_not():
    more = (
        "ModelInfo First() { return Build(); } auto Second() -> ModelInfo { return First(); }"
        "ModelInfo Empty() { return {}; }"
    )
    models = read_att(source(head="static ModelInfo Build()") + more, "a.cpp")
    assert [model.name for model in models] == ["First", "Second"]


@pytest.mark.parametrize(
    ("functions", "names"),
    [
        (["GenFFNModelInfo", "GeneralInfo"], ["FFN", "General"]),
        (["CreateModelInfo"], ["a"]),
        (["GetAInfo", "MakeA"], ["GetAInfo", "MakeA"]),
    ],
)
def test_a_model_is_named_after_its_function(functions, names):
    more = "".join(f"ModelInfo {name}() {{ return Build(); }}" for name in functions)
    models = read_att(source(head="static ModelInfo Build()") + more, "folder/a.cpp.txt")
    assert [model.name for model in models] == names


def test_a_parameter_without_a_default_must_not_matter():
    head = "ModelInfo Build(uint32_t align, ge::ExprType kind)"
    harmless = "if (kind != ge::ExprType::kExprVariable) return {}; Expr unused(align);"
    assert read_att(source(harmless, head), "a.cpp")[0].searched[0].align == 1
    with pytest.raises(InputError, match="has no value"):
        read_att(source("t->align = ge::Symbol(align);", head), "a.cpp")


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("Expr unset; m = m * unset;", 12, "has no value"),
        ("m = ge::sym::Sine(m);", 12, "ge::sym::Sine is not defined"),
        ("m = m +;", 12, "syntax error"),
        ("info.head_cost = m;", 12, "no member head_cost"),
        ("t->align = m;", 9, "alignment of tile"),
        ("info.arg_list[1]->orig_axis.clear();", 9, "tile has no bound"),
        ('info.eq_exprs["EQUAL"].emplace_back(m, tile);', 9, "EQUAL are not supported"),
        ('info.objects[PipeType::AIC_MAC] = CreateExpr("q");', 9, "q is neither an axis"),
        ("info.objects[PipeType::AIC_MAC] = m / CreateExpr(0);", 9, "divides by zero"),
        ("info.objects.clear();", 9, "has no pipe"),
    ],
)
def test_a_refusal_names_line_and_cause(body, line, cause):
    with pytest.raises(InputError) as raised:
        read_att(source(body), "a.cpp")
    (problem,) = raised.value.problems
    assert cause in problem.message
    assert (problem.file, problem.line) == ("a.cpp", line)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("ModelInfo GenOther() { return Unknown(); }", "Unknown is not defined"),
        ("ModelInfo GenOther(ModelInfo base) { return base; }", "needs a default"),
        ("ModelInfo GenOther() { auto i = Build(); i.arg_list.clear(); return i; }", "no size"),
    ],
)
def test_a_function_that_cannot_be_evaluated_leaves_the_others(other, cause):
    read = reading.read_att(source() + other, "a.cpp")
    assert read.pick("", "a.cpp") == read.pick("build", "a.cpp") == read_att(source(), "a.cpp")[0]
    with pytest.raises(InputError, match=f"a.cpp:14: .*{cause}"):
        read.pick("Other", "a.cpp")


def test_a_header_beside_the_file_gives_constants_and_defaults(tmp_path):
    (tmp_path / "a.h").write_text(
        '#ifndef A_H\n#define A_H\n#include "base/model_info.h"\n#include "../../outside.h"\n'
        "constexpr int kTwo = 2; att::ModelInfo Build(uint32_t align = 16);\n"
        "inline att::ModelInfo Unused() { return Unknown(); }\n#endif"
    )
    body = source("t->align = ge::Symbol(kTwo * align);", "ModelInfo Build(uint32_t align)")
    read = reading.read_att(f'#include "a.h"\n{body}', "a.cpp", tmp_path / "a.cpp")
    assert (read.models[0].searched[0].align, read.problems) == (32, [])
    assert read.headers == [tmp_path / "a.h"]


def test_a_file_without_a_model():
    with pytest.raises(InputError, match="no function that returns"):
        read_att("int x;", "a.cpp")


def test_the_ffn_sample_as_it_was_pasted(shared):
    (model,) = read_att((shared / "samples" / "ffn_modelinfo.cpp").read_text(), "ffn.cpp")
    assert set(model.shape_names) == {"maxTokens", "K1", "N1", "N2"}
    assert model.searched_names == ["base_n1", "base_n2", "base_m1", "base_m2", "ub_m"]
    assert model.constraints == (Divides(symbol("ub_m"), symbol("base_m1")),)


@pytest.mark.parametrize(
    ("head", "result"),
    [
        ("auto Build()", "return info;"),
        ("std::shared_ptr<ModelInfo> Build()", "return std::make_shared<ModelInfo>(info);"),
        ("bool Build(ModelInfo& filled)", "filled = info; return true;"),
    ],
)
def test_other_ways_to_hand_over_a_model(head, result):
    other = source(head=head).replace("return info;", result)
    assert read_att(other, "a.cpp") == read_att(source(), "a.cpp")


def test_an_expression_can_be_negated():
    (model,) = read_att(source("info.objects[PipeType::AIC_MAC] = m + -tile;"), "a.cpp")
    assert model.pipes["AIC_MAC"] == m + -tile


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("t->value_range = {8, 16};", "not value_range"),
        ("#ifdef WIDE\nt->align = ge::Symbol(64);\n#endif", "a.cpp:12: .* build flag WIDE"),
    ],
)
def test_what_would_be_passed_over_is_refused(body, cause):
    with pytest.raises(InputError, match=cause):
        read_att(source(body), "a.cpp")
