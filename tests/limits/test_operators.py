import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboard.files.text import MIB
from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from ops_app.catalogue.engine.explaining import MAX_LOG_BYTES
from ops_app.catalogue.engine.porting import MAX_CALLS
from ops_app.catalogue.models import File, StoredDefinition
from tests.ops_app.catalogue.checkout import CALLS, DOC, STARTER_FOLDER
from tests.ops_app.catalogue.engine.sources import definition
from tests.ops_app.catalogue.test_pages import text
from tests.ops_app.catalogue.trees import ops_info_json, repository, source, write
from tests.support.limits import capped, refusal

pytestmark = pytest.mark.django_db

INFO = "aic-ascend950-ops-info.json"
COLUMNS = refusal("Operators", "Dtype and format combinations of an operator on one chip")
NAME = refusal("Operators", "Name of an operator")
PRODUCT = "".join(f'Input("x{i}").DataTypeList({{DT_FLOAT, DT_INT8}});' for i in range(16))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        pytest.param(
            "a_def.cpp",
            lambda: definition(PRODUCT + 'AICore().AddConfig("ascend950");'),
            "more than 50,000 columns",
            marks=COLUMNS,
        ),
        pytest.param(
            INFO,
            lambda: ops_info_json(dtypes=",".join(["int8"] * 50_001)),
            "over the limit of 50,000 entries",
            marks=COLUMNS,
        ),
        pytest.param(
            INFO,
            lambda: ops_info_json().ljust(64 * MIB + 1),
            "over the limit of 64 MiB",
            marks=refusal("Operators", "An ops-info file"),
        ),
        pytest.param("a_def.cpp", lambda: source("A" * 256), "over 255 characters", marks=NAME),
        pytest.param(INFO, lambda: ops_info_json("A" * 256), "over 255 characters", marks=NAME),
    ],
)
def test_a_file_past_a_limit_stores_no_definition(tmp_path, name, content, message):
    write(tmp_path, {name: content()})
    with capped():
        [problem] = import_paths([tmp_path], Batch())["problems"]
    assert (problem["file"], message in problem["message"]) == (name, True)
    assert not StoredDefinition.objects.exists()


@refusal("Operators", "An operator's README")
def test_a_large_readme_is_left_out_with_a_warning(tmp_path):
    repository(tmp_path, a=source("A"), b=source("B"))
    write(tmp_path, {"math/a/README.md": "x" * MIB, "math/b/README.md": "x" * (MIB + 1)})
    with capped():
        [warning] = import_paths([tmp_path], Batch())["warnings"]
    assert warning["file"] == "math/b/README.md"
    assert warning["message"] == "is over the limit of 1 MiB for its kind, so it is left out"
    assert File.objects.get(readme=None).path == "math/b/op_host/b_def.cpp"


@pytest.mark.parametrize(
    ("file", "size"),
    [
        pytest.param(DOC, 1 * MIB, marks=refusal("Operators", "An API's doc")),
        pytest.param(
            CALLS, 2 * MIB, marks=refusal("Operators", "A file of op-plugin or torch_npu")
        ),
    ],
)
def test_a_large_file_of_an_api_or_a_call_is_left_out_with_a_warning(tmp_path, file, size):
    root = write(shutil.copytree(STARTER_FOLDER, tmp_path / "kit"), {file: "x" * (size + 1)})
    with capped():
        [warning] = import_paths([root], Batch())["warnings"]
    assert (warning["file"], f"limit of {size // MIB} MiB" in warning["message"]) == (file, True)


@refusal("Operators", "A file of questions")
def test_too_many_questions(opatlas, tmp_path):
    file = write(tmp_path, {"questions": " " * (32 * MIB + 1)}) / "questions"
    with capped():
        outcome = opatlas("ops", "check", "--file", file)
    assert (outcome.status, "over the limit of 32 MiB" in outcome.err) == (2, True)


@refusal("Operators", "A profile or list for porting")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: "A" * (16 * MIB + 1), "over the limit of 16 MiB"),
        (lambda: " ".join(f"Op{i}" for i in range(20_001)), "limit of 20,000 operators"),
        (lambda: "OP Type\n" + "A\n" * (7 * MIB), "limit of 200,000 lines"),
        (lambda: "A " * (7 * MIB), "limit of 200,000 lines or names"),
    ],
)
def test_a_profile_past_a_limit_is_refused(viewer, imported, tmp_path, content, message):
    imported(repository(tmp_path, a=source()))
    profile = SimpleUploadedFile("op.csv", content().encode())
    with capped():
        page = viewer.post("/operators/porting/", {"profile": profile})
    assert message in text(page)


@refusal("Operators", "URL of a porting report")
def test_a_list_too_long_for_a_url_is_stored_for_everyone(viewer, engineer, imported, tmp_path):
    imported(repository(tmp_path, a=source()))
    names = " ".join(f"Operator{i}" for i in range(20_000))
    with capped():
        url = viewer.post("/operators/porting/", {"operators": names}).url
        assert "51–100 of 20,000" in text(viewer.get(f"{url}&page=2"))
    assert "1–50 of 20,000" in text(engineer.get(url))


@refusal("Operators", "Columns shown in a matrix")
def test_the_widest_matrix_is_shown_in_part(viewer, imported, tmp_path):
    imported(write(tmp_path, {INFO: ops_info_json(dtypes=",".join(["int8"] * 49_999 + ["bool"]))}))
    with capped():
        assert "1000 of 50000 columns. Choose dtypes" in text(viewer.get("/operators/op/Op/"))
        assert "1 of 50000 columns" in text(viewer.get("/operators/op/Op/?dtype.x=bool"))


@refusal("Operators", "Calls and APIs in a porting list")
def test_a_list_of_too_many_calls(opatlas, tmp_path):
    repository(tmp_path, gelu=source("Gelu"))
    names = [f"torch.call{number}" for number in range(MAX_CALLS + 1)]
    with capped():
        outcome = opatlas("ops", "port", "--from=910b", "--to=950", "--path", tmp_path, *names)
    assert outcome.status == 2
    assert "limit of 1,000 calls" in outcome.err


@refusal("Operators", "A device's log")
def test_a_large_log(opatlas, tmp_path):
    (tmp_path / "device.log").write_bytes(b"x" * (MAX_LOG_BYTES + 1))
    with capped():
        outcome = opatlas("ops", "explain", tmp_path / "device.log")
    assert outcome.status == 2
    assert "limit of 16 MiB" in outcome.err
