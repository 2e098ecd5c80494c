import tarfile
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dashboard.files import archives, sheets, yaml_nodes
from dashboard.files.problems import InputError
from dashboard.files.text import GIB, MIB
from dashboard.importing.forms import MAX_RELEASE_LENGTH
from dashboard.jobs.models import Job
from tests.dashboard.importing.samples import RULES
from tests.support.limits import capped, refusal


def refused_unpacking(archive, cause):
    folder = archive.parent / "out"
    with capped(), pytest.raises(InputError, match=cause):
        archives.unpack(archive, folder, archive.name)
    assert not folder.exists()


@refusal("Import", "Entries in an archive")
def test_an_archive_of_too_many_entries(tmp_path):
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        archive.writestr("a", "")
        archive.filelist *= archives.MAX_ENTRIES + 1
    refused_unpacking(tmp_path / "many.zip", "more than the limit of 500,000 entries")


@refusal("Import", "An archive, unpacked")
def test_a_zip_that_unpacks_to_too_much(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "zeros.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("zeros", "w") as member,
    ):
        for _ in range(archives.FREE_UNPACKED // MIB + 1):
            member.write(bytes(MIB))
    refused_unpacking(tmp_path / "zeros.zip", "more than its limit of 256 MiB")


@refusal("Import", "An archive, unpacked")
def test_a_large_tar_past_the_most_that_any_may_unpack_to(tmp_path):
    member = tarfile.TarInfo("huge")
    member.size = archives.MAX_UNPACKED + 1
    with (tmp_path / "huge.tar").open("wb") as file:
        file.write(member.tobuf())
        file.truncate(GIB)
    refused_unpacking(tmp_path / "huge.tar", "more than its limit of 64 GiB")


@refusal("Import", "YAML nesting")
@pytest.mark.parametrize("depth", [yaml_nodes.MAX_DEPTH + 1, 500_000])
def test_deep_yaml(depth):
    with (
        capped(),
        pytest.raises(InputError, match=r"a\.yaml:1: .*(more than 20 deep|nesting depth)"),
    ):
        yaml_nodes.compose("[" * depth + "]" * depth, "a.yaml")


@refusal("Import", "YAML values, with aliases expanded")
def test_yaml_whose_aliases_multiply():
    levels = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(18))
    with capped(), pytest.raises(InputError, match=r"a\.yaml:6: has more than 200,000 values"):
        yaml_nodes.compose("\n".join(["a0: &a0 [x]", *levels]), "a.yaml")


@refusal("Import", "Rows above the header of a CSV file")
def test_a_header_too_far_down():
    def read(rows_above):
        return sheets.read_sheet("title\n" * rows_above + "m\n1\n", "a.csv", {"m"}.__eq__, "m")

    assert [row.cells for row in read(sheets.MAX_ROWS_ABOVE_HEADER)] == [{"m": "1"}]
    for rows_above in (sheets.MAX_ROWS_ABOVE_HEADER + 1, 5_000_000):
        with capped(), pytest.raises(InputError, match="has no header row with m"):
            read(rows_above)


@refusal("Import", "Release name")
def test_a_long_release_name(engineer, opatlas, tmp_path):
    name = "9" * (MAX_RELEASE_LENGTH + 1)
    upload = SimpleUploadedFile("rules.yaml", RULES.encode())
    with capped():
        answer = engineer.post("/api/v1/imports", {"uploads": upload, "release": name})
        outcome = opatlas("import", tmp_path, "--release", name)
    assert (answer.status_code, outcome.status) == (422, 2)
    assert "at most 100 characters" in answer.text
    assert "over 100 characters" in outcome.err
    assert not Job.objects.exists()
