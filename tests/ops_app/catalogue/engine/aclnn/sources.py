"""Small aclnn APIs, written the way CANN's operator repositories write them."""

from dashboard.dtypes import dtype_label, find_dtype
from ops_app.catalogue.engine.aclnn.answers import answer, supported_dtypes
from ops_app.catalogue.engine.aclnn.reading import read_apis
from tests.ops_app.catalogue.trees import write

FILE = "math/demo/op_api/aclnn_demo.cpp"
TENSORS = "const aclTensor* self, const aclTensor* other, aclTensor* out"
HALF_OR_FLOAT = "static const std::initializer_list<op::DataType> LIST = {DT_FLOAT, DT_FLOAT16};"
FAIL = "return ACLNN_ERR_PARAM_INVALID"


def api_source(body, before="", parameters=TENSORS, work="l0op::Demo(self, e.get());"):
    """`before` starts on line 2. If it is one line, `body` starts on line 4."""
    return f"""{HALF_OR_FLOAT}
{before}
aclnnStatus aclnnDemoGetWorkspaceSize({parameters}, uint64_t* size, aclOpExecutor** executor) {{
{body}
auto e = CREATE_EXECUTOR();
{work}
return ACLNN_SUCCESS;
}}
"""


def read_api(folder, body, before="", files=None, **options):
    write(folder, {FILE: api_source(body, before, **options), **(files or {})})
    [file] = read_apis(folder)
    assert file.problems == ()
    return file.apis[0]


def ask(api, chip="ascend910b", **dtypes):
    return answer(api, chip, {name: find_dtype(dtype) for name, dtype in dtypes.items()})


def accepted(api, parameter="self", chip="ascend910b"):
    support = supported_dtypes(api, chip)[parameter]
    assert support.unknown == ()
    return set(map(dtype_label, support.accepted))
