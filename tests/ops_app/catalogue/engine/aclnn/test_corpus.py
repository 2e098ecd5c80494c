"""The vendor's own repositories, against their compiled checks and against real devices."""

import csv
import gzip
import json
import re
from collections import Counter

import pytest

from dashboard.dtypes import DTYPES, find_dtype
from ops_app.catalogue.engine.aclnn.answers import answer
from ops_app.catalogue.engine.aclnn.promotion import promote
from ops_app.catalogue.engine.aclnn.reading import is_experimental, read_apis

pytestmark = pytest.mark.slow

# The recorded calls name only tensors. With a float64 scalar, which PyTorch passes, these accept.
TAKE_A_DOUBLE = re.compile(r"aclnn((Inplace)?Bernoulli|Foreach\w+V2)")
# On 950, the first takes int64 if the threshold is 0. The second takes uint8, but keeps the first
# chip that it sees in a static variable.
ACCEPT_MORE_ON_950 = ("aclnnThresholdBackward", "aclnnOneHot")


@pytest.fixture(scope="module")
def files(corpus):
    return [file for name in ("ops-math", "ops-nn") for file in read_apis(corpus / name)]


def ask(api, chip, dtypes):
    return answer(api, chip, {name: find_dtype(dtype) for name, dtype in dtypes.items()})


def is_explained(api, chip, found):
    if TAKE_A_DOUBLE.fullmatch(api.name):
        return {found.dtypes[p.name] for p in api.parameters if p.kind == "scalar"} == {"DT_DOUBLE"}
    return api.name in ACCEPT_MORE_ON_950 and chip == "ascend950"


def test_calls_match_the_compiled_checks(files, shared):
    apis = {(file.file, api.name): api for file in files for api in file.apis}
    counts = Counter()
    with gzip.open(shared / "calls/aclnn.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            for kind, expected in (("accepted", True), ("refused", False)):
                for call in row[kind]:
                    api = apis[row["file"], row["api"]]
                    found = ask(api, row["chip"], call)
                    counts[found.accepts is expected] += 1
                    if found.accepts is not expected:
                        assert found.accepts
                        assert is_explained(api, row["chip"], found)
    assert counts[True] / counts.total() > 0.995


def distinct_apis(files):
    """Of several APIs with one name, the first outside `experimental`."""
    ordered = sorted(files, key=lambda file: is_experimental(file.file))
    return {api.name: api for file in ordered[::-1] for api in file.apis[::-1]}


def test_reports_from_devices(files, shared):
    apis = distinct_apis(files)
    rows = [e for e in json.loads((shared / "calls/reports.json").read_text()) if e["name"] in apis]
    assert rows
    for row in rows:
        result = ask(apis[row["name"]], row["chip"], row["dtypes"])
        assert result.accepts is (row["verdict"] == "yes")
        assert result.core == row.get("runs_on", result.core)


def test_no_kernel_that_ran_on_the_ai_core_is_said_to_need_the_ai_cpu(files, corpus):
    apis, ran = distinct_apis(files), set()
    for path in (corpus / "msinsight/test").rglob("kernel_details.csv"):
        for row in csv.DictReader(path.read_text().splitlines()):
            if "Output Data Types" in row and row["Accelerator Core"] != "AI_CPU":
                dtypes = (row[f"{side} Data Types"].split(";")[0] for side in ("Input", "Output"))
                ran.add((row["Name"].split("_")[0], row["Type"], *dtypes))
    compared = 0
    for name, kernel, first_input, first_output in ran:
        if name in apis and kernel in {each.kernel for each in apis[name].launches}:
            first = next(p for p in apis[name].parameters if p.kind.startswith("tensor"))
            dtype = first_output if first.is_output else first_input
            assert ask(apis[name], "ascend910b", {first.name: dtype}).core != "ai_cpu", name
            compared += 1
    assert compared > 50


def test_promotion_equals_the_vendors_table(corpus):
    header = corpus / "opbase/include/nnopbase/opdev/data_type_utils.h"
    if not header.exists():
        pytest.skip("outside data: no opbase checkout")
    code = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)
    short = dict(re.findall(r"auto (\w\w) = ge::DataType::(\w+);", code))
    table = code.partition("kPromoteTypesLookup")[2].partition("};")[0]
    rows = [re.findall(r"\w+", row) for row in re.findall(r"\{([^{}]*)\}", table)]
    known = [name for name, number in DTYPES.items() if number < len(rows)]
    assert len(known) > 30
    for a in known:
        expected = [a if a == b else short[rows[DTYPES[a]][DTYPES[b]]] for b in known]
        assert [promote(a, b) for b in known] == expected
