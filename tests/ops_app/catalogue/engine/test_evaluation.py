import pytest

from ops_app.catalogue.engine.reading import read_path
from tests.ops_app.catalogue.engine.sources import ADD_CHIP, definition, evaluate


def test_a_build_flag_is_warned_of():
    file = evaluate(definition(f"#ifdef NEW_CHIP\n{ADD_CHIP}\n#endif"))
    assert file.operators[0].socs == {}
    assert [(flaw.code, flaw.line) for flaw in file.flaws] == [("build-flag", 3)]
    assert "NEW_CHIP" in str(file.flaws[0].message)


def test_a_macro_with_a_default_is_no_build_flag():
    file = evaluate(definition(f"#ifndef N\n#define N 1\n#endif\n#if N\n{ADD_CHIP}\n#endif"))
    assert list(file.operators[0].socs) == ["ascend910b"]
    assert not file.flaws


def test_inputs_in_an_order_that_the_compiler_picks_are_refused():
    both = "void both(OpParamDef&, OpParamDef&) {}"
    problem = evaluate(definition('both(Input("x"), Input("y"));', both)).problem
    assert problem.line == 3
    assert "runs first" in problem.message


def test_a_config_registered_in_another_file_is_reported(tmp_path):
    (tmp_path / "op_def.cpp").write_text(definition(ADD_CHIP))
    (tmp_path / "config.cpp").write_text(
        "namespace ops {\n"
        "REGISTER_OP_AICORE_CONFIG(Op, ascend950, [] { return OpAICoreConfig(); });\n}"
    )
    config, own = read_path(tmp_path)
    assert config.problem.line == 2
    assert "ascend950 config of Op is left out" in config.problem.message
    assert list(own.operators[0].socs) == ["ascend910b"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_read_whatever_the_files_name(tmp_path, encoding):
    (tmp_path / "op.cpp").write_text("\ufeff" + definition(ADD_CHIP), encoding)
    assert list(read_path(tmp_path)[0].operators[0].socs) == ["ascend910b"]


def test_a_definition_is_found_in_a_file_with_bare_carriage_returns(tmp_path):
    (tmp_path / "op.cpp").write_text("// A comment\n" + definition(ADD_CHIP), newline="\r")
    assert read_path(tmp_path)[0].operators[0].name == "Op"
