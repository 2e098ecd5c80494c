import subprocess
import sys

import numpy as np
import pytest

from dashboard.files.problems import InputError
from ops_app.validation.engine import kernels
from ops_app.validation.engine.kernels import find_kernel, kernel_names

PLUGIN = """
import numpy as np
from ops_app.validation.engine.tensors import Tensor, narrow, widen

def leaky_relu(x: Tensor, *, negative_slope: float = 0.0) -> Tensor:
    values = widen(x)
    return narrow(np.where(values < 0, values * negative_slope, values), x.dtype)

def broken(x: Tensor) -> Tensor:
    return x[5, 5, 5]
"""
ENTRY_POINTS = """
[opatlas.references]
LeakyRelu = my_kernels:leaky_relu
Broken = my_kernels:broken
Gone = no_such_module:kernel
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "my_kernels.py").write_text(PLUGIN)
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
