"""The real command on the vendor's repositories, against compiled checks and real devices."""

import gzip
import json
from collections import Counter

import pytest

from tests.support.servers import Installation
from traces_app.engine.kernels import read_kernels

pytestmark = pytest.mark.slow

REPOSITORIES = ("ops-nn", "ops-math", "op-plugin", "pytorch")


@pytest.fixture(scope="module")
def check(corpus, tmp_path_factory):
    if not all((corpus / name).is_dir() for name in REPOSITORIES):
        pytest.skip("outside data: OPATLAS_CORPUS has no op-plugin/ and pytorch/")
    folder = tmp_path_factory.mktemp("vendor")
    installation = Installation(folder / "home")
    installation.run("import", *(corpus / name for name in REPOSITORIES))

    def answers(questions):
        file = folder / "questions"
        file.write_text("\n".join(map(json.dumps, questions)))
        printed = installation.run("ops", "check", "--file", file, "--json", status=1)
        return list(zip(questions, map(json.loads, printed.splitlines()), strict=True))

    return answers


def test_the_answers_of_the_compiled_checks(check, shared):
    with gzip.open(shared / "calls/aclnn.jsonl.gz") as file:
        questions = [
            {"name": row["api"], "chip": row["chip"], "dtypes": dtypes, "accepts": accepts}
            for row in map(json.loads, file)
            for accepts, key in ((True, "accepted"), (False, "refused"))
            for dtypes in row[key]
        ]
    counts = Counter((asked["accepts"], answer["accepts"]) for asked, answer in check(questions))
    for accepts in (True, False):
        assert counts[accepts, accepts] >= 0.98 * sum(q["accepts"] == accepts for q in questions)


def test_what_real_devices_did(check, shared):
    for report, answer in check(json.loads((shared / "calls/reports.json").read_text())):
        for field in report.keys() & {"verdict", "runs_on"}:
            assert (report["name"], answer[field]) == (report["name"], report[field])


def test_no_kernel_that_ran_on_an_ai_core_is_said_not_to(check, corpus):
    tables = list((corpus / "msinsight/test/st/level2").rglob("kernel_details.csv"))
    if not tables:
        pytest.skip("outside data: OPATLAS_CORPUS has no msinsight/")
    kernels = (kernel for path in tables for kernel in read_kernels(path.read_text(), path.name))
    ran = {(k.type, k.inputs[0].dtype) for k in kernels if k.inputs and k.core != "AI_CPU"}
    questions = [
        {"name": name, "chip": "ascend910b", "dtypes": {parameter: dtype}}
        for name, dtype in ran
        for parameter in ("x", "x1")  # the one that it lacks gives unknown
        if dtype
    ]
    answers = Counter((each["verdict"], each["runs_on"]) for _, each in check(questions))
    assert answers["yes", "ai_core"] > 20
    assert not any(verdict == "no" or core == "ai_cpu" for verdict, core in answers)
