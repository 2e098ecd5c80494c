import pytest

from ops_app.catalogue.engine.catalogue import Definition
from ops_app.catalogue.engine.index import Index, Query
from ops_app.catalogue.engine.products import read_products
from tests.ops_app.catalogue.trees import catalogue, defined, experimental, on_aicpu, support

HALF, BYTES = support("FLOAT16 FLOAT16"), support("INT8/FRACTAL_NZ INT8")
CATALOGUE = catalogue(
    defined("GroupQuant", "quant/a/op_host/a.cpp", ascend910b=HALF, ascend950=BYTES),
    defined("GroupQuantV2", "experimental/quant/b/op_host/b.cpp", ascend950=HALF),
    defined("SparseGroupQuant", "c.cpp", ascend950=HALF),
    on_aicpu("INT8 INT8"),
)
INDEX = Index(CATALOGUE.entries.values())


def names(**query):
    return [entry.name for entry in INDEX.browse(Query(**query)).operators]


@pytest.mark.parametrize(
    "q", ["GroupQuant", "group_quant", "GROUP QUANT", "gruop_quant", "grpquant"]
)
def test_any_spelling_or_a_slip_finds_the_operator_first(q):
    assert names(q=q)[0] == "GroupQuant"


def test_a_search_ranks_names_that_start_with_it_and_finds_nothing_far_off():
    assert names(q="group") == ["GroupQuant", "GroupQuantV2", "SparseGroupQuant"]
    assert names(q="softmax") == names(q="__") == []


def test_a_dtype_must_be_on_the_chosen_chip():
    assert names(dtype="DT_INT8") == ["GroupQuant", "Op"]
    assert names(dtype="DT_INT8", chip="ascend910b") == []
    assert names(format="FRACTAL_NZ", chip="ascend950") == ["GroupQuant"]
    assert names(category="quant") == ["GroupQuant", "GroupQuantV2"]


def test_a_count_is_what_choosing_that_value_leaves():
    assert INDEX.browse(Query(dtype="DT_INT8", chip="aicpu")).counts["chip"] == {
        "ascend950": 1,
        "aicpu": 1,
    }
    for chip, counts in INDEX.coverage("dtype").items():
        assert counts == {dtype: len(names(chip=chip, dtype=dtype)) for dtype in counts}


def test_counts_keep_the_search_and_a_format_is_on_the_dtypes_chip():
    counts = INDEX.browse(Query("sparse")).counts
    assert (counts["chip"], counts["category"]) == ({"ascend950": 1}, {})
    assert names(dtype="DT_FLOAT16", format="FRACTAL_NZ") == []


def test_an_empty_index_has_nothing():
    assert Index([]).browse(Query("a", "ascend950")).operators == []


def test_the_experimental_folder_by_itself_is_still_experimental():
    operator = defined(ascend950=HALF).operator
    roles = [Definition(operator, tree).role for tree in ("experimental", "experimental-2", "ops")]
    assert roles == ["experimental", "experimental", "aicore"]


def test_of_two_names_with_one_key_the_stable_is_meant():
    both = catalogue(experimental(name="SumNv2", ascend950=HALF), defined("SumNV2", ascend950=HALF))
    assert [both.get(name).name for name in ("sum_nv2", "SumNv2")] == ["SumNV2", "SumNv2"]


@pytest.mark.parametrize(
    ("product", "chips"),
    [
        ("<term>Ascend 950PR/Ascend 950DT</term>", ["ascend950"]),
        ("昇腾910_95 AI处理器", ["ascend950"]),
        ("Atlas A3 训练系列产品/Atlas A3 推理系列产品", ["ascend910_93"]),
        ("Atlas A2 训练系列产品/Atlas 800I A2 推理产品/A200I A2 Box", ["ascend910b"]),
        ("Atlas A2/A3", ["ascend910_93", "ascend910b"]),
        ("Atlas 200I/500 A2 推理产品", ["ascend310b"]),
        ("Atlas 推理系列产品\u3000", ["ascend310p"]),
        ("Atlas 训练系列", ["ascend910"]),
        ("Kirin X90 处理器系列产品", ["kirinx90"]),
        ("`ascend910b`", ["ascend910b"]),
        ("Atlas of the world", []),
    ],
)
def test_a_products_name_gives_its_chip(product, chips):
    assert sorted(read_products(f"| {product} | √ |")) == chips


def test_a_product_table_in_markdown_or_html():
    readme = """# Op\r
| 产品 | 是否支持 |\r
| Atlas A2 | **×** |\r
| Atlas A3 训练系列产品 | √ |\r
| Atlas A3 推理系列产品 | × |\r
| Ascend 310P | |\r
<tr><td><term>Ascend 950PR</term></td>\r
<td style="text-align:center">√</td></tr>\r
"""
    assert read_products(readme) == {"ascend910b": (False, 3), "ascend950": (True, 7)}
