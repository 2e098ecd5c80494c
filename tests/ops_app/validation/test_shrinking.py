import pytest

from ops_app.validation.engine.case_files import read_cases
from tests.ops_app.validation.bench import case_file

API = "/api/v1/validation"


def break_the_last_row(device):
    """From the second row on, whatever the case is called."""
    script = device.folder / "device.py"
    script.write_text(
        script.read_text()
        .replace('fault == "tail"', "len(rows) > 1")
        .replace("y[-24:] = [0] * 24", "y[-1] += 9")
    )


@pytest.mark.slow
def test_a_failed_case_becomes_one_small_case(engineer, suite, device, run, run_jobs):
    break_the_last_row(device)
    result = run(case="first").results.get()
    assert "Shrink it" in engineer.get(result.get_absolute_url()).text
    url = f"{API}/runs/{result.run_id}/cases/{result.position}/shrink"
    job = engineer.post(url).json()
    assert engineer.post(f"{result.get_absolute_url()}shrink/").url == f"/jobs/{job['id']}/"
    run_jobs()
    engineer.post(url)
    run_jobs()

    _first, _second, row = suite.cases.all()
    assert row.name == "first_shrunk"
    assert [each.shape for each in (*row.case.inputs, *row.case.outputs)] == [
        (2, 1),
        (1,),
        (2, 1),
        (2, 1),
    ]
    assert engineer.get(f"/api/v1/jobs/{job['id']}").json()["url"] == row.get_absolute_url()
    assert run(case=row.name).status == "failed"


def test_a_case_that_passed_is_not_shrunk(engineer, device, run):
    result = run(case="first").results.get()
    assert "Shrink it" not in engineer.get(result.get_absolute_url()).text
    assert engineer.post(f"{API}/runs/{result.run_id}/cases/1/shrink").status_code == 422


def test_the_command_writes_the_small_cases(opatlas, device, tmp_path):
    break_the_last_row(device)
    cases, small = tmp_path / "cases.csv", tmp_path / "small.csv"
    cases.write_text(case_file("a"))
    status, _out, err = opatlas("validate", cases, "--candidate", "npu", "--shrink", small)
    assert (status, err) == (1, "a shrinks from 4x64, 64 to 2x1, 1\n")
    assert [case.name for case in read_cases(small.read_text(), "")] == ["a_shrunk"]
    assert opatlas("validate", cases, "--candidate", "npu", "--shrink", cases).status == 2
