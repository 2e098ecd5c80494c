import gc

import msgspec
import pytest

from cpp_eval.symbolic.declarations import Module
from ops_app.catalogue.engine.aclnn.reading import read_apis
from ops_app.catalogue.engine.aclnn.values import ApiFile
from ops_app.catalogue.engine.checkouts import find_checkouts
from ops_app.catalogue.engine.layers import Layers, Part
from tests.ops_app.catalogue.engine.aclnn.sources import FAIL, FILE, accepted, api_source, ask
from tests.ops_app.catalogue.trees import write

HEADER = "common/inc/op_api/lists.h"
SOURCE = api_source(
    f"OP_CHECK_DTYPE_NOT_SUPPORT(self, SHARED, {FAIL});", '#include "op_api/lists.h"'
)


def listing(dtype):
    return f"const std::initializer_list<DataType> SHARED = {{{dtype}}};"


def test_only_what_a_change_touches_is_evaluated_again(tmp_path):
    write(tmp_path, {FILE: SOURCE, HEADER: listing("DT_INT8"), "b/op_api/b.cpp": api_source("")})
    first = read_apis(tmp_path)
    assert all(a is b for a, b in zip(first, read_apis(tmp_path, first), strict=True))
    write(tmp_path, {HEADER: listing("DT_BOOL")})
    other, changed = read_apis(tmp_path, first)
    assert other is first[0]
    assert accepted(changed.apis[0]) == {"bool"}
    assert gc.isenabled()


def test_several_processes_read_the_same_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr("ops_app.catalogue.engine.aclnn.reading._BATCH", 2)
    bodies = ["", "if (self {", "", "", ""]
    write(
        tmp_path, {f"math/n{n}/op_api/aclnn_demo.cpp": api_source(b) for n, b in enumerate(bodies)}
    )
    shown = []
    files = read_apis(tmp_path, (), lambda done, total, note="": shown.append((done, total)), 2)
    assert files == read_apis(tmp_path)
    assert [bool(each.problems) for each in files] == list(map(bool, bodies))
    assert shown == [(done, 5) for done in range(6)]


def test_a_header_or_wrapper_that_appears_later_is_noticed(tmp_path):
    write(tmp_path, {FILE: SOURCE})
    files = read_apis(tmp_path)
    assert ask(files[0].apis[0], self="int8").accepts is None
    write(tmp_path, {HEADER: listing("DT_INT8")})
    files = read_apis(tmp_path, files)
    assert (ask(files[0].apis[0]).accepts, ask(files[0].apis[0]).core) == (True, None)
    wrapper = """namespace l0op {
    void Demo(const aclTensor* x, aclOpExecutor* e) { ADD_TO_LAUNCHER_LIST_AICORE(Demo); } }"""
    write(tmp_path, {"x/op_api/demo.cpp": wrapper})
    assert ask(read_apis(tmp_path, files)[0].apis[0]).core == "ai_core"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_file_reads_the_same_as_people_save_it(tmp_path, encoding):
    write(tmp_path, {FILE: "", HEADER: listing("DT_INT8")})
    text = SOURCE.replace("aclnnStatus", '// 检查\nextern "C" aclnnStatus')
    (tmp_path / FILE).write_text(text, encoding, newline="\r\n")
    assert accepted(read_apis(tmp_path)[0].apis[0]) == {"int8"}


@pytest.mark.parametrize(
    ("body", "cause"), [("#if 1", "expected #endif"), ("int x = = 1;", "syntax error")]
)
def test_a_bad_file_is_named_with_line_and_cause_and_the_rest_are_read(tmp_path, body, cause):
    write(tmp_path, {"a/op_api/aclnn_a.cpp": api_source(body), FILE: api_source("")})
    bad, good = read_apis(tmp_path)
    [problem] = msgspec.msgpack.decode(msgspec.msgpack.encode(bad), type=ApiFile).problems
    assert (problem.file, problem.line) == ("a/op_api/aclnn_a.cpp", 4)
    assert cause in problem.message
    assert all(ask(api).accepts is None for api in bad.apis)
    assert ask(good.apis[0]).accepts is True


def test_tests_and_examples_are_passed_over_and_an_experimental_copy_loses(tmp_path):
    folders = ("experimental/op_api", "math/tests/op_api", "math/examples", "math/op_api")
    write(tmp_path, {f"{folder}/aclnn_demo.cpp": api_source("") for folder in folders})
    assert len(read_apis(tmp_path)) == 2
    parts = [Part("", each) for each in find_checkouts(tmp_path)]
    [code] = Layers({}.get, lambda: parts).api("aclnnDemo").codes
    assert code.api.place.file == "math/op_api/aclnn_demo.cpp"


def test_a_header_outside_the_checkout_is_not_read(tmp_path):
    source = SOURCE.replace("op_api/lists.h", "../../../../lists.h")
    write(tmp_path, {"lists.h": listing("DT_INT8"), f"checkout/{FILE}": source})
    assert ask(read_apis(tmp_path / "checkout")[0].apis[0]).unknown.name == "SHARED"


def test_nothing_of_a_checkout_stays_in_memory(tmp_path):
    before = "struct Rule { bool Ok() { return true; } }; const Rule RULE;"
    write(tmp_path, {"own/op_api/aclnn_kept.cpp": api_source(f"if (!RULE.Ok()) {FAIL};", before)})
    assert ask(read_apis(tmp_path)[0].apis[0]).accepts is True
    modules = [each.name for each in gc.get_objects() if type(each) is Module]
    assert "own/op_api/aclnn_kept.cpp" not in modules
