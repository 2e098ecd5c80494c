import msgspec
import pytest

from dashboard.dtypes import dtype_label
from ops_app.catalogue.engine.api_docs.reading import distinct_docs, read_doc, read_docs
from ops_app.catalogue.engine.api_docs.values import ApiDoc
from ops_app.catalogue.engine.checkouts import find_checkouts

A2 = "<term>Atlas A2 训练系列产品/Atlas A2 推理系列产品</term>"
P310 = "<term>Atlas 推理系列产品</term>"
HEAD = f"""# aclnnPick

## 产品支持情况

- {A2}：支持
- {P310}：支持
- <term>Atlas 200I/500 A2 推理产品</term>：不支持

## 函数原型

aclnnStatus aclnnPickGetWorkspaceSize(const aclTensor *self, const aclTensor* index,
    int8_t mode, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor)

## aclnnPickGetWorkspaceSize

"""
TABLE = """<table><tr><th>参数名</th><th>描述</th><th>数据类型</th></tr>
<tr><td>self（aclTensor*）</td><td>数据</td><td>FLOAT、BFLOAT16、INT64</td></tr>
<tr><td>index</td><td>下标</td><td class="x">INT32、INT64</td></tr>
<tr><td>mode</td><td>方式</td><td>INT8</td></tr>
<tr><td>out</td><td>结果</td><td>与self一致</td></tr></table>
"""
ALL = "float32 int64 bfloat16"


def doc(body):
    (api,) = read_doc(HEAD + body, "docs/aclnnPick.md")
    return api


def taken(api, parameter, chip="ascend310p"):
    """A doubtful dtype has a question mark."""
    marks = {True: "", None: "?"}
    return " ".join(
        dtype_label(dtype) + marks[takes]
        for dtype in ("DT_FLOAT", "DT_INT32", "DT_INT64", "DT_BF16")
        if (takes := api.takes(parameter, chip, dtype)) is not False
    )


def test_products_parameters_and_lines():
    api = doc(TABLE + f"\n- {P310}：不支持BFLOAT16。\n")
    assert api.products == {
        "ascend910b": (True, 5),
        "ascend310p": (True, 6),
        "ascend310b": (False, 7),
    }
    assert [each.name for each in api.parameters] == ["self", "index", "mode", "out"]
    assert api.dtypes("self", "ascend310p").lines == (17, 22)
    assert taken(api, "out", "ascend910b") == ALL
    assert taken(api, "out") == "float32 int64"
    assert api.dtypes("mode", "ascend910b") is None
    assert api.dtypes("self", "ascend310b") is api.dtypes("self", "ascend950") is None
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(api), type=ApiDoc) == api


@pytest.mark.parametrize(
    ("sentence", "data", "index"),
    [
        ("数据类型支持FLOAT。", "float32", "int32 int64"),
        ("参数`index`的数据类型不支持INT64。", ALL, "int32"),
        ("不支持BFLOAT16、INT64数据类型。", "float32", "int32 int64?"),
        ("self额外支持INT32。", "float32 int32 int64 bfloat16", "int32 int64"),
        ("\n  - self仅支持FLOAT，BFLOAT16。\n  - index仅支持INT32。", "float32 bfloat16", "int32"),
        ("当维度大于4时，不支持BFLOAT16。", "float32 int64 bfloat16?", "int32 int64"),
        ("\n  - 量化场景：\n    - 不支持BFLOAT16。", "float32 int64 bfloat16?", "int32 int64"),
        ("mode=2，当输入为BFLOAT16时不支持该选项。", ALL, "int32 int64"),
    ],
)
def test_exceptions_in_prose(sentence, data, index):
    api = doc(f"{TABLE}\n- {P310}：{sentence}\n")
    assert (taken(api, "self"), taken(api, "index")) == (data, index)
    assert taken(api, "self", "ascend910b") == ALL


def test_a_dtype_that_one_product_has_alone():
    api = doc(f"{TABLE}\n- {A2}：BFLOAT16仅支持该产品。\n")
    assert (taken(api, "self", "ascend910b"), taken(api, "self")) == (ALL, "float32 int64")


def test_parameters_as_a_list_and_as_a_markdown_table():
    listed = doc(
        "- self(aclTensor*, 计算输入)：数据。\n"
        f"  - {P310}：数据类型支持FLOAT。\n  - {A2}：数据类型支持FLOAT、BFLOAT16。\n"
        "- index（aclTensor*，计算输入）：下标，数据类型支持INT32，支持ND。\n"
    )
    assert (taken(listed, "self"), taken(listed, "index")) == ("float32", "int32")
    assert taken(listed, "self", "ascend910b") == "float32 bfloat16"
    table = doc("| 参数名 | 数据类型 |\n|--|--|\n| self | FLOAT/BF16 |\n| index | 见下文 |\n")
    assert taken(table, "self") == "float32 bfloat16"
    assert table.dtypes("index", "ascend310p") is None


def test_a_folder_with_an_experimental_copy_gbk_and_a_file_too_large(tmp_path):
    files = {
        "experimental/pick/docs/aclnnPick.md": HEAD.encode(),
        "math/pick/docs/aclnnPick.md": (HEAD + TABLE).replace("\n", "\r\n").encode("gbk"),
        "math/big/docs/aclnnBig.md": b" " * 2**21,
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(content)
    docs = read_docs(tmp_path, files)
    assert [each.file for each in docs.problems] == ["math/big/docs/aclnnBig.md"]
    assert taken(distinct_docs(docs.apis)["aclnnPick"], "self") == ALL


@pytest.mark.slow
def test_the_vendors_docs(corpus):
    apis = distinct_docs(
        api
        for name in ("ops-nn", "ops-math")
        for each in find_checkouts(corpus / name)
        for api in each.docs
    )
    with_dtypes = [
        api for api in apis.values() if any(p.general or p.by_chip for p in api.parameters)
    ]
    assert len(with_dtypes) > 0.98 * len(apis) > 800
    assert apis["aclnnCast"].takes("self", "ascend310p", "DT_BF16") is False
    assert apis["aclnnMatmul"].takes("self", "ascend910b", "DT_BF16") is True
    assert apis["aclnnTril"].takes("self", "ascend910b", "DT_COMPLEX64") is False
