import pytest

from ops_app.catalogue.engine.aclnn.reading import read_apis
from tests.ops_app.catalogue.engine.aclnn.sources import FAIL, FILE, api_source, ask
from tests.ops_app.catalogue.trees import write
from tests.support.limits import capped, refusal

STEPS = refusal("C++", "Statements evaluated for one aclnn API")
COMBINATIONS = refusal("C++", "Combinations of dtypes in one aclnn API")
BUSY = "int n = 0;" + "for (int i = 0; i < 60; i++)" * 5 + "n = 1;"


def read(folder, source):
    write(folder, {FILE: source})
    with capped():
        [file] = read_apis(folder)
    return file


@STEPS
def test_a_check_that_takes_too_many_steps(tmp_path):
    [problem] = read(tmp_path, api_source(BUSY)).problems
    assert problem.line == 3
    assert "more than 100,000 steps" in problem.message


@STEPS
def test_costly_kernels_leave_the_check_its_answer(tmp_path):
    wrapper = f"namespace l0op {{ void Demo(aclTensor* x, aclOpExecutor* e) {{ {BUSY} }} }}"
    check = f"OP_CHECK_DTYPE_NOT_SUPPORT(self, LIST, {FAIL});"
    [api] = read(tmp_path, api_source(check, wrapper)).apis
    assert (ask(api, self="half").accepts, ask(api, self="half").core) == (True, None)
    assert ask(api, self="int8").accepts is False


@COMBINATIONS
@pytest.mark.parametrize(
    "body",
    [
        "".join(f"OP_CHECK_DTYPE_NOT_SAME(t{n}, t{n + 8}, {FAIL});" for n in range(8)),
        "std::vector<DataType> v;"
        + "if (flag) v.push_back(DT_INT8); else v.push_back(DT_BOOL);" * 30,
    ],
    ids=["300,000 results", "500 values"],
)
def test_too_many_combinations(tmp_path, body):
    parameters = "".join(f"const aclTensor* t{n}, " for n in range(16)) + "bool flag"
    [problem] = read(tmp_path, api_source(body, parameters=parameters)).problems
    assert "too many combinations" in problem.message


def test_endless_recursion_and_loops_end(tmp_path):
    before = "bool Ok(const aclTensor* t) { return Ok(t); }"
    [api] = read(tmp_path, api_source(f"while (true) {{}} if (!Ok(self)) {FAIL};", before)).apis
    assert ask(api).accepts is not True
