import pytest

from tests.ops_app.catalogue.engine.sources import definition, evaluate, operator


@pytest.mark.parametrize(
    ("call", "kind", "default", "name"),
    [
        ("Int(DT_FLOAT8_E4M3FN)", "int", 36, "DT_FLOAT8_E4M3FN"),
        ("Int(2.9)", "int", 2, ""),
        ("Int()", "int", 0, ""),
        ("Float(1e-5)", "float", 1e-05, ""),
        ("Float(16777217)", "float", 16777216.0, ""),
        ("Bool(2)", "bool", True, ""),
        ('String("max")', "str", "max", ""),
        ("ListBool({true, false})", "list_bool", (True, False), ""),
        ("ListFloat({0.1f, 2})", "list_float", (0.1, 2.0), ""),
        ("ListInt({})", "list_int", (), ""),
        ("ListListInt({{1, -1}, {}})", "list_list_int", ((1, -1), ()), ""),
    ],
)
def test_defaults(call, kind, default, name):
    (attribute,) = operator(f'Attr("a").AttrType(OPTIONAL).{call};').attrs
    assert (attribute.type, attribute.default_name, attribute.line) == (kind, name, 3)
    assert repr(attribute.default) == repr(default)


def test_an_attribute_is_required_unless_it_says_otherwise():
    (attribute,) = operator('Attr("a").Int(DT_INT8);').attrs
    assert (attribute.required, attribute.default, attribute.default_name) == (True, None, "")


def test_a_config_is_copied_when_it_is_added():
    op = operator(
        'OpAICoreConfig config; auto& core = AICore(); core.AddConfig("a").AddConfig("a", config);'
        'config.DynamicFormatFlag(false); auto other = config; other.ExtendCfgInfo("k", "v");'
        'core.AddConfig("b", config).AddConfig("c"); config = OpAICoreConfig("d");'
        'core.AddConfig("d", config);'
    )
    flags = {soc: chip.config for soc, chip in op.socs.items()}
    assert (flags["a"], flags["b"]) == ({}, {"dynamicFormat.flag": "false"})
    assert len(flags["c"]) == 6
    assert flags["c"] == flags["d"]


def test_a_copy_of_a_parameter_changes_nothing():
    op = operator(
        'auto copy = Input("x"); auto& same = Input("x");'
        "copy.ParamType(OPTIONAL); same.DataType({DT_BOOL});"
    )
    assert (op.inputs[0].kind, op.inputs[0].dtypes) == ("required", ("DT_BOOL",))


def test_a_registered_config_is_added():
    before = (
        'OpAICoreConfig Make() { return OpAICoreConfig().ExtendCfgInfo("k", "v"); }'
        "REGISTER_OP_AICORE_CONFIG(Op, ascend950, Make);"
    )
    assert operator("", before).socs["ascend950"].config == {"k": "v"}


def test_initial_values_are_accepted():
    op = operator(
        'Output("y").InitValue(0).InitValue(std::vector<ScalarVar>{{ScalarType::INT8, 1}});'
    )
    assert [each.name for each in op.outputs] == ["y"]


def test_other_engines():
    plain, op = operator(""), operator('AICPU().UserDefined(true); MC2().HcclGroup({"a", "b"});')
    assert (plain.aicpu, plain.mc2, plain.socs) == (None, None, {})
    assert (op.aicpu["opInfo.userDefined"], op.mc2) == ("True", ("a", "b"))


def test_a_parameter_has_the_line_that_names_it():
    before = "void Add(OpDef& op, const char* name) { op.Input(name); }"
    op = operator('Add(*this, "a");\nthis->Input("b");', before)
    assert (op.line, [each.line for each in op.inputs]) == (2, [3, 4])


def test_an_operator_behind_a_build_flag_is_reported():
    problem = evaluate(f"#ifdef FAST\n{definition('')}#endif").problem
    assert str(problem) == "op_def.cpp:6: this operator exists only in a build that sets FAST"


def test_tiling_code_in_the_same_file_is_passed_over():
    before = """
        BEGIN_TILING_DATA_DEF(Data) TILING_DATA_FIELD_DEF(uint32_t, size); END_TILING_DATA_DEF;
        static graphStatus Tile(gert::TilingContext* context) { CHECK(context, return 1); }
        IMPL_OP_OPTILING(Op).Tiling(Tile).TilingParse<other::Info>(Parse);
        REG_OP(Op).INPUT(x, TensorType({DT_FLOAT})).OP_END_FACTORY_REG(Op)
    """
    assert list(operator('AICore().SetTiling(Tile).AddConfig("a");', before).socs) == ["a"]


@pytest.mark.parametrize(
    ("source", "code", "line"),
    [
        (definition("").replace("OP_ADD(Op);", ""), "unregistered-class", 2),
        (definition("").replace("OP_ADD(Op);", "OP_ADD(Op);\nOP_ADD(Op);"), "duplicate-name", 6),
        (definition('Input("x").DataType({DT_BOOL});\n' * 2), "repeated-declaration", 4),
        (definition('Attr("a").Int();\n' * 2), "repeated-declaration", 4),
        (definition('Attr("a").Int();\nAttr("a").Bool();'), "duplicate-name", 4),
        (
            definition('Input("x").DataType({DT_BOOL});\nInput("x").DataType({DT_INT8});'),
            "duplicate-name",
            4,
        ),
        (definition('Input("x").DataTypeList({DT_BOOL, DT_BOOL});'), "ignored-call", 3),
        (
            definition('Input("x").Format({FORMAT_ND})\n.FormatList({FORMAT_NC});'),
            "ignored-call",
            4,
        ),
        (definition('Input("x").To(DT_BOOL);'), "ignored-call", 3),
    ],
)
def test_flaws(source, code, line):
    assert [(flaw.code, flaw.line, flaw.operator) for flaw in evaluate(source).flaws] == [
        (code, line, "Op")
    ]


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ('Input("x")\n.DataType({DT_FLAOT});', 4, "DT_FLAOT is not defined"),
        ('Input("x")\n.DataType({FORMAT_ND});', 4, "expected ge::DataType, not ge::Format"),
        ('Input("x").DataType({(DataType)99});', 3, "99 is no ge::DataType"),
        ('std::array<DataType, 1> a; Input("x").DataType({a[0]});', 3, "never set"),
        ('Input("x")\n.Shape(1);', 4, "has no member Shape"),
        ('Input("x");\nif (getenv("A")) Input("y");', 4, "getenv is not defined"),
        ('Input("x");\nInput("y").DataType({DT_BOOL);', 4, "syntax error"),
    ],
)
def test_a_file_that_cannot_be_evaluated_gives_nothing(body, line, cause):
    file = evaluate(definition("", name="Fine").replace("\n", " ") + definition(body))
    assert (file.operators, file.problem.file, file.problem.line) == ((), "op_def.cpp", line)
    assert cause in file.problem.message


def test_tiling_code_and_its_registration_may_share_the_file():
    before = """
        #include "ascendc/host_api/tiling/template_argument.h"
        ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_BOOL_DECL(FAST, 0, 1), );
        ASCENDC_TPL_SEL(
        #if 1
            ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(FAST, 0, 1)),
        #endif
        );
        struct Info {};
        graphStatus Tile(gert::TilingContext* c) { OP_CHECK_IF(!c, OP_LOGE(c, "no"), return 1); }
        IMPL_OP_OPTILING(Op).Tiling(Tile).TilingParse<Info>(Tile).Depend({0}, gert::Place::HOST);
    """
    assert operator('Input("x").DataType({DT_BOOL});', before).inputs[0].dtypes == ("DT_BOOL",)


def test_calls_that_only_older_releases_have():
    body = """OpAICoreConfig config; config.AsyncFlag(true).RangeLimitValue("limited");
        AICore().SetTilingParse(nullptr).AddConfig("ascend910", config);"""
    expected = {"async.flag": "true", "rangeLimit.value": "limited"}
    assert operator(body).socs["ascend910"].config == expected


def test_a_std_string_gives_plain_text():
    body = 'std::string s = "a"; Attr(s.c_str()).AttrType(OPTIONAL).String((s + "b").c_str());'
    (attribute,) = operator(body).attrs
    assert (type(attribute.name), type(attribute.default), attribute.default) == (str, str, "ab")
