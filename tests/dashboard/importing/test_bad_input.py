import json
import zipfile
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import escape

from cpp_eval.limits import MAX_FILE_BYTES
from dashboard.jobs.models import Job
from rules_app.engine.reader import MAX_FILE_SIZE
from tests.dashboard.importing.samples import ONE_OF_EACH, RULES, counts
from tests.ops_app.catalogue.trees import source, write


def zipped(files):
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


# By name: the content, the line at fault, and part of the cause.
BAD = {
    "notes.txt": (b"Dear diary", 1, "nothing of a kind"),
    "photo.png": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), 1, "nothing of a kind"),
    "zeros.bin": (bytes(20_000), 1, "nothing of a kind"),
    "empty.yaml": (b"", 1, "is empty"),
    "empty_def.cpp": (b"", 1, "defines no operator"),
    "rules.yaml": (RULES.replace("id: 1", "id: one").encode(), 3, "whole number"),
    "gelu_def.cpp": (source("Gelu", more="Mystery();").encode(), 7, "Mystery"),
    "large.yaml": (RULES.encode() + b"#" * MAX_FILE_SIZE, None, "over the limit"),
    "large_def.cpp": (source().encode() + b" " * MAX_FILE_BYTES, None, "over the limit"),
    "cut.zip": (zipped(ONE_OF_EACH)[:200], None, "cannot be unpacked"),
    "escape.zip": (zipped(ONE_OF_EACH | {"../a.txt": ""}), None, "points outside"),
    "cases.xlsx": (zipped({"xl/workbook.xml": "<workbook/>"}), 1, "save the sheet as CSV"),
    "other.zip": (zipped({"a.txt": "hello"}), 1, "nothing of a kind"),
}


@pytest.fixture
def before(imported, rows, tmp_path):
    imported(write(tmp_path / "good", ONE_OF_EACH))
    return rows()


def without_lint(rows, name):
    """A definition that cannot be evaluated is kept for lint. It changes no operator."""
    kept_for_lint = ("Release", "File", "Text") if name == "gelu_def.cpp" else ()
    return {model: each for model, each in rows.items() if model.__name__ not in kept_for_lint}


def upload(client, run_jobs, files):
    uploads = [SimpleUploadedFile(name, content) for name, content in files.items()]
    response = client.post("/import/", {"uploads": uploads})
    if response.status_code == 302:
        run_jobs()
        response = client.get(response.url)
    return response.text


@pytest.mark.parametrize("name", BAD)
def test_the_command_names_file_line_and_cause(opatlas, before, rows, tmp_path, name):
    content, line, cause = BAD[name]
    outcome = opatlas("import", write(tmp_path, {name: content}) / name, "--json")
    (problem,) = json.loads(outcome.out)["problems"]
    assert (outcome.status, problem["line"]) == (2, line)
    assert problem["file"].endswith(name)
    assert cause in problem["message"]
    assert problem["message"] in outcome.err
    assert without_lint(rows(), name) == without_lint(before, name)


@pytest.mark.parametrize("name", BAD)
def test_the_page_names_file_line_and_cause(engineer, run_jobs, before, rows, name):
    content, line, cause = BAD[name]
    page = upload(engineer, run_jobs, {name: content})
    assert (f"{name}:{line}" if line else name) in page
    assert escape(cause) in page
    assert without_lint(rows(), name) == without_lint(before, name)


def test_the_good_files_beside_a_bad_one_go_in(engineer, run_jobs):
    files = {name: text.encode() for name, text in ONE_OF_EACH.items()}
    page = upload(engineer, run_jobs, files | {"notes.txt": b"Dear diary", "empty.yaml": b""})
    assert len(counts(Job.objects.get().result)) == len(files)
    assert "notes.txt:1" in page
    assert "empty.yaml:1" in page


def test_an_empty_folder_is_a_problem(opatlas, db, tmp_path):
    outcome = opatlas("import", tmp_path)
    assert outcome.status == 2
    assert "nothing of a kind" in outcome.err


def test_the_api_reports_as_the_command_does(engineer, run_jobs):
    uploads = [SimpleUploadedFile("a.yaml", RULES.encode()), SimpleUploadedFile("b", b"?")]
    job = engineer.post("/api/v1/imports", {"uploads": uploads}).json()
    run_jobs()
    report = engineer.get(f"/api/v1/jobs/{job['id']}").json()["result"]
    assert (report["rules"], [problem["file"] for problem in report["problems"]]) == (1, ["b"])
