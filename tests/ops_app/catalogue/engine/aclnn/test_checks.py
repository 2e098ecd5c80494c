# ruff: noqa: E501 (a case is one line of C++, as its line numbers are tested)
import random
from itertools import product

import msgspec
import pytest

from ops_app.catalogue.engine.aclnn.answers import supported_dtypes
from ops_app.catalogue.engine.aclnn.values import TENSOR_DTYPES, Api, Place
from tests.ops_app.catalogue.engine.aclnn.sources import FAIL, FILE, accepted, ask, read_api

CHECK = f"OP_CHECK_DTYPE_NOT_SUPPORT(self, LIST, {FAIL});"
OK = "CHECK_RET(Ok(self), ACLNN_ERR_PARAM_INVALID);"
IS_LISTED = "CheckType(t->GetDataType(), LIST)"
HELPER = f"bool Ok(const aclTensor* t) {{ return {IS_LISTED}; }}"


def helper(body):
    return f"static bool Ok(const aclTensor* t) {{ auto d = t->GetDataType(); {body} }}"


# Each accepts float32 and float16 alone: (what stands before the API, its body).
SPELLINGS = {
    "macro": ("", CHECK),
    "helper": (HELPER, OK),
    "comparisons": (helper("return d == DT_FLOAT or !(d != op::DataType::DT_FLOAT16);"), OK),
    "numbers": (helper("int n = static_cast<int>(d); return !(n < ACL_FLOAT || n >= 2);"), OK),
    "switch": (helper("switch (d) { case DT_FLOAT: case DT_FLOAT16: break; default: return false; } return true;"), OK),
    "range loop": (helper("for (auto& e : LIST) { if (e == d) return true; } return false;"), OK),
    "std::find": (helper("return std::find(LIST.begin(), LIST.end(), d) != LIST.end();"), OK),
    "set": (helper("std::set<DataType> s = {DT_FLOAT, DT_FLOAT16}; return s.count(d) > 0;"), OK),
    "lambda": (helper("return std::any_of(LIST.begin(), LIST.end(), [&](auto e) { return e == d; });"), OK),
    "map": (helper("std::map<DataType, int> m = {{DT_FLOAT, 1}, {DT_FLOAT16, 1}, {DT_INT8, 0}}; auto i = m.find(d); return i != m.end() && i->second;"), OK),
    "growing list": (helper("std::vector<DataType> v{DT_FLOAT}; v.push_back(DT_FLOAT16); return CheckType(d, v);"), OK),
    "array of structs": ("struct Row { int n; DataType d; }; " + helper("Row r[] = {{1, DT_FLOAT}, {2, DT_FLOAT16}}; for (size_t i = 0; i < sizeof(r) / sizeof(r[0]); ++i) if (r[i].d == d) return true; return false;"), OK),
    "result by reference": (f"void Test(const aclTensor* t, bool& ok) {{ ok = {IS_LISTED}; }}", f"bool ok = true; Test(self, ok); if (!ok) {FAIL};"),
    "tuple": (HELPER, f"auto [n, t] = std::make_tuple(1, self); if (!Ok(t)) {FAIL};"),
    "global struct": (f"{HELPER} struct P {{ const aclTensor* x; }}; P p;", f"p.x = self; if (!Ok(p.x)) {FAIL};"),
    "virtual method": (f"struct A {{ virtual bool Ok() {{ return true; }} }}; struct B : A {{ B(const aclTensor* x) : t(x) {{}} bool Ok() override {{ return {IS_LISTED}; }} const aclTensor* t; }};", f"std::shared_ptr<A> a = std::make_shared<B>(self); if (!a->Ok()) {FAIL};"),
    "overload": (f"bool Ok(const aclScalar* s) {{ return false; }} {HELPER}", OK),
    "pack": (f"template <class T, class... R> bool Ok(T t, R... r) {{ if constexpr (sizeof...(r) > 0) return Ok(r...); return {IS_LISTED}; }}", f"if (!Ok(1, 2, 3, 4, 5, self)) {FAIL};"),
    "own macro": (f"#define NEED(x) if (!(x)) {{ {FAIL}; }}\n{HELPER}", "NEED(Ok(self))"),
    "after shapes": ("", f"auto s = self->GetViewShape(); for (size_t i = 0; i < s.GetDimNum(); i++) if (s[i] < 8 || s[i] >= 99) {FAIL}; {CHECK}"),
    "after a shortcut for empty input": ("", f"if (self->IsEmpty() || self->GetViewShape().GetDim(0) == 0) return ACLNN_SUCCESS; {CHECK}"),
    "after a copy": ("", f"self = l0op::Contiguous(self, *executor); {CHECK}"),
}  # fmt: skip


@pytest.mark.parametrize(("before", "body"), SPELLINGS.values(), ids=SPELLINGS)
def test_a_check_is_followed_however_it_is_written(tmp_path, before, body):
    assert accepted(read_api(tmp_path, body, before)) == {"float32", "float16"}


def test_a_refusal_has_its_line_list_and_the_name_that_a_device_prints(tmp_path):
    before = "bool Ok(const aclTensor* matA) { OP_CHECK_DTYPE_NOT_SUPPORT(matA, LIST, return false); return true; }"
    api = read_api(tmp_path, "CHECK_RET(Ok(other), ACLNN_ERR_PARAM_INVALID);", before)
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(api), type=Api)
    result = ask(stored, other="int8")
    assert result.accepts is False
    assert msgspec.structs.astuple(result.refusal) == (
        Place(FILE, 2),
        ("other",),
        "matA",
        ("DT_FLOAT", "DT_FLOAT16"),
    )
    assert [check.place.line for check in ask(stored, other="half").passed] == [2]


def test_each_chip_gets_its_own_list(tmp_path):
    before = """static const std::initializer_list<DataType> NEW = {DT_BF16};
    const std::initializer_list<DataType>& List() {
        if (GetCurrentPlatformInfo().GetSocVersion() == SocVersion::ASCEND910_93) return LIST;
        return GetCurrentPlatformInfo().GetCurNpuArch() == NpuArch::DAV_2201 ? NEW : LIST; }"""
    api = read_api(tmp_path, f"OP_CHECK_DTYPE_NOT_SUPPORT(self, List(), {FAIL});", before)
    assert accepted(api, chip="ascend910b") == {"bfloat16"}
    assert accepted(api, chip="ascend910_93") == {"float32", "float16"}
    assert ask(api, "ascend310p", self="bf16").refusal.supported == ("DT_FLOAT", "DT_FLOAT16")
    assert ask(api, "a chip of the future", self="bf16").accepts is None


def test_dtypes_are_judged_together_and_a_missing_one_is_filled_in(tmp_path):
    promoted = "PromoteType(self->GetDataType(), other->GetDataType())"
    api = read_api(tmp_path, f"OP_CHECK_DTYPE_NOT_MATCH(out, {promoted}, {FAIL});")
    assert ask(api, self="int8", other="uint8", out="int16").accepts is True
    refusal = ask(api, self="int8", other="uint8", out="int8").refusal
    assert (refusal.parameters, refusal.supported) == (("self", "other", "out"), ())
    assert ask(api, self="half", other="bf16").dtypes["out"] == "DT_FLOAT"
    assert set(ask(api, other="int32").dtypes.values()) == {"DT_INT32"}
    with pytest.raises(ValueError, match="mat2"):
        ask(api, mat2="half")


def test_parameters_of_every_kind(tmp_path):
    parameters = "const aclTensorList* self, const aclTensor* bias, const aclScalar* alpha, int64_t dim, aclDataType to, aclTensor* out"
    body = f"""OP_CHECK_NULL(self, {FAIL}); OP_CHECK_NULL(alpha, {FAIL}); OP_CHECK_NULL(out, {FAIL});
    for (uint64_t i = 0; i < self->Size(); i++) OP_CHECK_DTYPE_NOT_SUPPORT((*self)[i], LIST, {FAIL});
    if (bias != nullptr) OP_CHECK_DTYPE_NOT_MATCH(bias, DT_INT32, {FAIL});
    if (alpha->GetDataType() != DT_DOUBLE || ToOpDataType(to) != DT_BOOL) {FAIL};"""
    api = read_api(tmp_path, body, parameters=parameters)
    assert [(p.name, p.kind, p.is_output, p.optional) for p in api.parameters] == [
        ("self", "tensor_list", False, False),
        ("bias", "tensor", False, True),
        ("alpha", "scalar", False, False),
        ("dim", "other", False, False),
        ("to", "dtype", False, False),
        ("out", "tensor", True, False),
    ]
    lists = [accepted(api, name) for name in ("self", "bias", "alpha", "to")]
    assert lists == [{"float32", "float16"}, {"int32"}, {"float64"}, {"bool"}]


def test_a_dtype_is_accepted_if_some_attribute_allows_it(tmp_path):
    body = (
        f"if (mode == 1) {{ OP_CHECK_DTYPE_NOT_MATCH(self, DT_INT8, {FAIL}); }} else {{ {CHECK} }}"
    )
    api = read_api(tmp_path, body, parameters="const aclTensor* self, int mode")
    assert accepted(api) == {"float32", "float16", "int8"}


UNDECIDED = {
    "Elsewhere": "CHECK_RET(Elsewhere(self), ACLNN_ERR_PARAM_INVALID);",
    "OTHER_LIST": f"OP_CHECK_DTYPE_NOT_SUPPORT(self, OTHER_LIST, {FAIL});",
    "IsNewChip": f"if (!IsNewChip()) {FAIL};",
    "HIDDEN_CHECK": "HIDDEN_CHECK(self);",
    "aclnnInnerDemoGetWorkspaceSize": "return aclnnInnerDemoGetWorkspaceSize(self, executor);",
}


@pytest.mark.parametrize(("name", "body"), UNDECIDED.items(), ids=UNDECIDED)
def test_what_cannot_be_evaluated_is_unknown_but_an_earlier_refusal_stands(tmp_path, name, body):
    api = read_api(tmp_path, f"{CHECK}\n{body}")
    result = ask(api, self="half")
    assert (result.accepts, result.unknown.name, result.unknown.place.line) == (None, name, 5)
    assert ask(api, self="int8").accepts is False
    support = supported_dtypes(api, "ascend910b")["self"]
    assert (support.accepted, support.unknown) == ((), ("DT_FLOAT", "DT_FLOAT16"))


def test_an_unknown_that_cannot_change_the_answer_does_no_harm(tmp_path):
    api = read_api(tmp_path, f"int n = 0; if (Elsewhere(self)) n = 1; {CHECK}")
    assert accepted(api) == {"float32", "float16"}


def test_a_parameter_that_is_never_tested_accepts_all(tmp_path):
    assert len(accepted(read_api(tmp_path, CHECK), "other")) == len(TENSOR_DTYPES)


SOME = ("DT_FLOAT", "DT_INT8", "DT_BOOL")


def random_block(rng, depth):
    """The same statements in C++, and in Python as lines."""
    code, lines = "", []
    for _ in range(rng.randint(1, 3)):
        a, b = rng.choice("abt"), rng.choice([*"abt", *SOME])
        kind = rng.choice(["if", "if", "assign", "return"] if depth else ["assign", "return"])
        if kind == "assign":
            code, lines = f"{code} t = {b};", [*lines, f"t = {b}"]
        elif kind == "return":
            code, lines = f"{code} return {a} != {b};", [*lines, f"return {a} != {b}"]
        else:
            test = f"{a} == {b} {rng.choice(['and', 'or'])} t != {rng.choice(SOME)}"
            (yes, yes_lines), (no, no_lines) = (random_block(rng, depth - 1) for _ in range(2))
            code += f" if ({test}) {{{yes}}} else {{{no}}}"
            lines += [f"if {test}:", *(f" {e}" for e in yes_lines)]
            lines += ["else:", *(f" {e}" for e in no_lines)]
    return code, lines


@pytest.mark.parametrize("seed", range(20))
def test_random_checks_agree_with_running_them_one_call_at_a_time(tmp_path, seed):
    code, lines = random_block(random.Random(seed), 3)
    before = f"bool Ok(DataType a, DataType b) {{ auto t = a; {code} return t == b; }}"
    api = read_api(tmp_path, f"if (!Ok(self->GetDataType(), other->GetDataType())) {FAIL};", before)
    names = {name: name for name in SOME}
    exec("\n ".join(["def ok(a, b):", "t = a", *lines, "return t == b"]), names)
    for a, b in product([*SOME, "DT_DOUBLE"], repeat=2):
        assert ask(api, self=a, other=b).accepts is names["ok"](a, b)
