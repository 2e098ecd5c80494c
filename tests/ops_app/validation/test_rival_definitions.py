import pytest

from dashboard.files.problems import InputError
from ops_app.validation.models import Suite
from ops_app.validation.suites import generate_suite
from tests.ops_app.catalogue.engine.sources import definition
from tests.ops_app.catalogue.trees import write

STABLE = "math/op/op_host/op_def.cpp"
EXPERIMENTAL = f"experimental/{STABLE}"


def source(name, inputs, outputs, chip, more=""):
    lines = [
        f'{side}("{each}").DataType({{DT_INT32}});'
        for side, names in (("Input", inputs), ("Output", outputs))
        for each in names.split()
    ]
    return definition("\n".join([*lines, more, f'AICore().AddConfig("{chip}");']), name=name)


@pytest.fixture
def two_slices(imported, tmp_path):
    files = {
        STABLE: source("StridedSlice", "x begin end strides", "y", "ascend950"),
        EXPERIMENTAL: source("StridedSlice", "x", "y", "ascend910b"),
    }
    imported(write(tmp_path / "tree", files))


def test_with_no_chip_the_stable_definition_is_taken(two_slices):
    assert generate_suite("StridedSlice").source == "dtype matrix: ascend950"


def test_a_suite_is_of_the_release_on_the_page(imported, tmp_path, engineer):
    for release, chip in (("8.0", "ascend910b"), ("9.0", "ascend950")):
        imported(
            write(tmp_path / release, {STABLE: source("Odd", "x", "y", chip)}), release=release
        )
    assert 'name="release" value="8.0"' in engineer.get("/operators/op/Odd/?release=8.0").text
    engineer.post("/validation/suites/generate/", {"operator": "Odd", "release": "8.0"})
    assert Suite.objects.get().source == "dtype matrix: ascend910b"


def test_the_misfit_s_own_chip_is_refused_by_file(two_slices):
    with pytest.raises(InputError, match=r"does not fit its kernel: its inputs are \(x\)") as error:
        generate_suite("StridedSlice", "ascend910b")
    assert error.value.problems[0].file.endswith(EXPERIMENTAL)
    assert not Suite.objects.exists()


@pytest.mark.parametrize(
    ("name", "inputs", "outputs"),
    [
        ("StridedSlice", "x begin end strides axes", "y"),
        ("RmsNorm", "x gamma", "y"),
        ("SwigluGroupQuant", "x", "y y_scale y_origin"),  # it cannot quantise to int32
    ],
)
def test_other_misfits_are_refused(imported, tmp_path, name, inputs, outputs):
    imported(write(tmp_path / "tree", {STABLE: source(name, inputs, outputs, "ascend950")}))
    with pytest.raises(InputError, match="does not fit its kernel"):
        generate_suite(name)


def test_attributes_come_from_the_definition_that_has_the_matrix(imported, tmp_path):
    files = {
        STABLE: source("Scale", "x", "y", "ascend950", 'Attr("steady").Int();'),
        EXPERIMENTAL: source("Scale", "x", "y", "ascend910b", 'Attr("trial").Int();'),
    }
    imported(write(tmp_path / "tree", files))
    assert "trial" in generate_suite("Scale", "ascend910b").cases.first().cells["attributes"]


def test_generate_starts_from_my_chip(imported, tmp_path, engineer):
    files = {
        STABLE: source("Scale", "x", "y", "ascend950"),
        EXPERIMENTAL: source("Scale", "x z", "y", "ascend910b"),
    }
    imported(write(tmp_path / "tree", files))
    engineer.user.chip = "ascend910b"
    engineer.user.save()
    engineer.post("/validation/suites/generate/", {"operator": "Scale"})
    assert Suite.objects.get().source == "dtype matrix: ascend910b"


def test_another_releases_matrix_makes_another_suite(imported, tmp_path):
    for release, inputs in (("8.0", "x"), ("9.0", "x z")):
        files = {STABLE: source("Odd", inputs, "y", "ascend950")}
        imported(write(tmp_path / release, files), release=release)
    old, new, again = (generate_suite("Odd", release=each) for each in ("8.0", "9.0", "8.0"))
    assert [len(each.cases.first().case.inputs) for each in (old, new)] == [1, 2]
    assert (again, new.name) == (old, "Odd matrix-2")
