import subprocess
import sys

import numpy as np
import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine import kernels
from ops_app.validation.engine.kernels import find_kernel, kernel_names

# As the docs of 0.2.0 print it. Users have copies, so never edit it to make a test pass.
PLUGIN = """
# my_kernels.py
import numpy as np

from ops_app.validation.engine.kernels.base import require
from ops_app.validation.engine.tensors import Tensor, narrow, widen


def leaky_relu(x: Tensor, *, negative_slope: float = 0.0) -> Tensor:
    require(negative_slope <= 1, "negative_slope must be at most 1")
    values = widen(x)
    return narrow(np.where(values < 0, values * negative_slope, values), x.dtype)
"""
BROKEN = """
def broken(x: Tensor) -> Tensor:
    return x[5, 5, 5]
"""
ENTRY_POINTS = """
[opatlas.references]
LeakyRelu = my_kernels:leaky_relu
Broken = my_kernels:broken
strided_slice = my_kernels:leaky_relu
Gone = no_such_module:kernel
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "my_kernels.py").write_text(PLUGIN + BROKEN)
    (info := tmp_path / "my_kernels-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-kernels\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    kernels._plugins.cache_clear()
    yield
    kernels._plugins.cache_clear()


def test_a_typed_function_registered_by_entry_point_is_a_kernel(installed):
    assert {"LeakyRelu", "StridedSlice"} <= set(kernel_names())
    (y,) = find_kernel("leaky_relu").compute([np.float16([-2, 3])], {"negative_slope": 0.25})
    assert y.tensor.tolist() == [-0.5, 3]
    assert find_kernel("Unknown") is None


def test_the_plug_in_of_the_docs_runs_from_the_command(installed, opatlas, tmp_path):
    np.save(tmp_path / "input_0_float16.npy", np.float16([-2, 3]))
    command = "reference", "LeakyRelu", tmp_path, "--attr"
    assert opatlas(*command, "negative_slope=0.25").status == 0
    assert np.fromfile(tmp_path / "golden_0_float16__shape_2.bin", np.float16).tolist() == [-0.5, 3]
    assert "must be at most 1" in opatlas(*command, "negative_slope=2").err


def test_a_plug_in_comes_before_a_built_in_kernel(installed):
    assert str(find_kernel("StridedSlice").label) == "kernel leaky_relu"


def test_a_faulty_plugin_is_a_clear_error(installed):
    with pytest.raises(InputError, match="no_such_module:kernel cannot be loaded"):
        find_kernel("Gone")
    with pytest.raises(InputError, match="broken failed: IndexError"):
        find_kernel("Broken").compute([np.ones(2)], {})


def test_rms_norm():
    x, gamma = np.float16([[3, 4, 0, 0]]), np.float16([1, 2, 3, 4])
    y, rstd = find_kernel("RmsNorm").compute([x, gamma], {"epsilon": 9.75})
    assert (y.tensor.tolist(), rstd.tensor.tolist()) == ([[0.75, 2, 0, 0]], [[0.25]])
    assert (y.tensor.dtype, rstd.tensor.dtype) == (np.float16, np.float32)


def test_small_work_loads_neither_numba_nor_django():
    script = """
import sys
import ops_app.validation.engine.case_files, ops_app.validation.engine.junit
assert "numpy" not in sys.modules
from ops_app.validation.commands import compare, reference, validate
import numpy as np
reference.find_kernel("AdamApplyOne").compute([np.ones(9, np.float16)] * 10, {})
reference.find_kernel("SwigluGroupQuant").compute([np.ones((9, 256), np.float16)], {})
print(sorted({"numba", "django"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
