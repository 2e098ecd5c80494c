import pytest

from ops_app.validation.models import PackedCases, Suite, SuiteCase
from ops_app.validation.tasks.runs import start_run
from tests.ops_app.validation.atk import atk_file, tensor

JSON = "application/json"
CALLS = [tensor()], [tensor(dtype="bf16")], [tensor(shape=(9,))]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "checkout").mkdir()
    path = tmp_path / "checkout" / "atk_aclnnAdd.json"
    path.write_text(atk_file(*CALLS))
    return path


@pytest.fixture
def packed(imported, file):
    imported(file.parent)
    return Suite.objects.get()


def test_a_checkouts_suite_is_read_without_writing_its_cases(packed, viewer):
    assert (packed.name, packed.op, packed.case_count) == ("aclnnAdd", "aclnnAdd", 3)
    url = packed.get_absolute_url()
    page = viewer.get(url, {"dtype": "DT_BF16"}).text
    assert f"{url}cases/case_1/" in page
    assert f"{url}cases/case_0/" not in page
    assert "((9,),)" in viewer.get(f"{url}cases/case_2/").text
    assert viewer.get(f"{url}cases.csv").text.count("aclnnAdd") == 3
    [found] = viewer.get(f"/api/v1{url}cases", {"q": "CASE_2"}).json()["items"]
    assert viewer.get(f"/api/v1{url}cases/case_2").json() == found
    assert not SuiteCase.objects.exists()


def test_an_edit_keeps_the_other_cases(packed, engineer):
    cases = f"/api/v1{packed.get_absolute_url()}cases"
    engineer.patch(f"{cases}/case_1", {"seed": "7"}, JSON)
    assert [row.case.seed for row in packed.cases.all()] == [0, 7, 0]
    assert not PackedCases.objects.exists()


def test_a_deleted_case_stays_deleted(packed, engineer):
    engineer.post(f"{packed.get_absolute_url()}cases/case_0/delete/")
    assert [row.name for row in packed.all_cases()] == ["case_1", "case_2"]


def test_a_run_has_every_case(packed):
    assert start_run(packed, None, "simulation").results.count() == 3


def test_a_changed_file_names_its_changes(packed, imported, file):
    assert not imported(file.parent)["changed"]
    file.write_text(atk_file(CALLS[0], CALLS[2]))
    [item] = imported(file.parent)["items"]
    assert (item["updated"], item["removed"]) == (["case_1"], ["case_2"])
    assert len(packed.all_cases()) == Suite.objects.get().case_count == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_by_itself_is_checked_whole(imported, file, encoding):
    file.write_text(atk_file(*CALLS), encoding)
    imported(file)
    assert SuiteCase.objects.count() == 3
