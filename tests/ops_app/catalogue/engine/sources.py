"""Small definitions for tests."""

from cpp_eval.preprocessing.sources import source_of
from ops_app.catalogue.engine.evaluation import evaluate_definition

ADD_CHIP = 'AICore().AddConfig("ascend910b");'


def definition(body, before="", name="Op"):
    """The first line of `body` is line 3, if `before` is one line."""
    return (
        f"using namespace ge; namespace ops {{ {before}\n"
        f"class {name} : public OpDef {{ public: {name}(const char* name) : OpDef(name) {{\n"
        f"{body}\n}} }};\nOP_ADD({name});\n}}\n"
    )


def evaluate(source):
    return evaluate_definition(source_of(source.encode(), "op_def.cpp"), None)


def operator(body, before=""):
    file = evaluate(definition(body, before))
    assert file.problem is None
    return file.operators[0]


def columns(chip):
    """Each column as words such as "FLOAT/ND"."""
    cells = [
        [f"{dtype[3:]}/{format}" for dtype, format in zip(each.dtypes, each.formats, strict=True)]
        for each in chip.inputs + chip.outputs
    ]
    return [" ".join(column) for column in zip(*cells, strict=True)]
