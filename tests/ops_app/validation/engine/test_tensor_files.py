import numpy as np
import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine import tensor_files
from ops_app.validation.engine.cases import Input
from ops_app.validation.engine.dump_names import folder_name
from ops_app.validation.engine.folders import find_files, read_inputs, write_tensors
from ops_app.validation.engine.formats import FORMATS
from ops_app.validation.engine.inputs import generate
from ops_app.validation.engine.tensor_files import open_tensor
from ops_app.validation.engine.tensors import dtype_named, to_bytes


def sample(dtype, shape=(3, 5)):
    return generate(Input(dtype, shape, data_range=(-100, 100)), np.random.default_rng(0))


def same(first, second):
    return (first.dtype, first.shape, first.tobytes()) == (
        second.dtype,
        second.shape,
        second.tobytes(),
    )


@pytest.mark.parametrize("shape", [(3, 5), (), (2, 0)])
@pytest.mark.parametrize("dtype", [number.name for number in FORMATS])
def test_every_format_survives_both_kinds_of_file(tmp_path, dtype, shape):
    tensor = sample(dtype, shape)
    (raw,) = write_tensors(tmp_path, "golden", {0: tensor})
    np.save(tmp_path / f"output_0_{dtype}.npy", tensor)
    for path in (raw, tmp_path / f"output_0_{dtype}.npy"):
        assert same(open_tensor(path).load(), tensor)


@pytest.mark.parametrize("dtype", ["float4_e1m2", "uint1", "float16"])
def test_any_part_can_be_read_alone(tmp_path, dtype):
    tensor = sample(dtype)
    (path,) = write_tensors(tmp_path, "output", {0: tensor})
    assert same(open_tensor(path).read(slice(3, 12)), tensor.ravel()[3:12])


@pytest.mark.parametrize(
    ("dtype", "as_saved"),
    [
        ("float32", np.asfortranarray),
        ("float32", lambda tensor: tensor.astype(">f4")),
        ("bfloat16", lambda tensor: tensor.view(np.uint16)),
        ("float8_e5m2", lambda tensor: tensor.view("V1")),
        ("float4_e2m1", to_bytes),
    ],
)
def test_npy_files_as_people_save_them(tmp_path, dtype, as_saved):
    tensor, path = sample(dtype, (4, 6)), tmp_path / f"output_0_{dtype}.npy"
    np.save(path, as_saved(tensor))
    assert same(open_tensor(path, dtype, (4, 6)).load(), tensor)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("output_0_float32.bin", bytes(23), "holds 23 bytes of data, but float32 of shape 2x3"),
        ("output_0_float32.bin", bytes(28), "holds 28 bytes"),
        ("output_0_int32.bin", bytes(24), "is named as int32, but float32 is expected"),
        ("output_0_flaot32.bin", bytes(24), "flaot32"),
        ("output_0_float32__shape_3x2.bin", bytes(24), "has shape 3x2, but 2x3 is expected"),
        ("output_0_float32.npy", b"\x80\x04pickle", "is not a .npy file"),
        ("output_0_float32.npy", b"", "is not a .npy file"),
        ("output_0_float32.npy", np.zeros((2, 3), np.int32), "holds int32 values"),
        ("output_0_float32.npy", np.zeros((3, 2), np.float32), "has shape 3x2"),
        ("output_0_float32.npy", np.array([{}], object), "pickled"),
    ],
)
def test_a_file_that_is_not_what_is_expected_is_refused(tmp_path, name, content, cause):
    if isinstance(content, bytes):
        (tmp_path / name).write_bytes(content)
    else:
        np.save(tmp_path / name, content)
    with pytest.raises(InputError, match=cause) as caught:
        open_tensor(tmp_path / name, "float32", (2, 3))
    assert caught.value.problems[0].file == name


def test_a_header_that_promises_more_than_the_file_holds_allocates_nothing(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match="holds 0 bytes"):
        open_tensor(tmp_path / "a.npy")


def test_inputs_are_read_by_index_with_gaps_for_absent_ones(tmp_path):
    first, last = sample("bfloat16"), np.ones(2, dtype_named("int64"))
    write_tensors(tmp_path, "input", {0: first, 1: None, 3: last})
    inputs = read_inputs(tmp_path)
    assert [each is None for each in inputs] == [False, True, True, False]
    assert same(inputs[0], first)


def test_writing_replaces_earlier_files_of_that_role_only(tmp_path):
    write_tensors(tmp_path, "input", {0: sample("int8")}, shaped=False)
    write_tensors(tmp_path, "golden", {0: sample("int8"), 1: sample("int8")})
    write_tensors(tmp_path, "golden", {0: sample("bool", ())})
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["golden_0_bool__shape_scalar.bin", "input_0_int8.bin"]


def test_two_files_for_one_output_are_ambiguous(tmp_path):
    for name in ("output_0_float16.bin", "output_0_float16.npy"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="are both output 0"):
        find_files(tmp_path, "output")


@pytest.mark.parametrize("name", ["..", "../up", "/abs", "a&b", "a" * 200])
def test_a_folder_name_stays_inside_its_root_and_is_unique(name):
    assert set(folder_name(name)) != {"."}
    assert "/" not in folder_name(name)
    assert len(folder_name(name)) <= 120
    assert folder_name(name) != folder_name(f"{name}&")


@pytest.mark.parametrize("dtype", ["bfloat16", "float4_e2m1", "complex32"])
def test_a_mapped_file_gives_the_same_tensor_and_is_never_changed(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(tensor_files, "MAPPED_FROM", 1)
    tensor, saved = sample(dtype), tmp_path / f"input_1_{dtype}.npy"
    np.save(saved, tensor)
    for path in (*write_tensors(tmp_path, "input", {0: tensor}), saved):
        open_tensor(path).load().view(np.uint8).fill(0)
        assert same(open_tensor(path).load(), tensor)


def test_a_shape_of_no_axes_is_a_scalar(tmp_path):
    np.float32(3).tofile(tmp_path / "input_0_float32__shape_.bin")
    assert read_inputs(tmp_path)[0].tolist() == 3


def test_complex32_may_be_saved_as_pairs_of_float16(tmp_path):
    tensor = sample("complex32")
    np.save(tmp_path / "input_0_complex32.npy", tensor.view(np.float16).reshape(3, 5, 2))
    assert same(read_inputs(tmp_path)[0], tensor)
