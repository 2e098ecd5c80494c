"""Reference kernels beside the vendor's goldens, and comparison beside the plain NumPy formula.

The goldens are loaded from the checkout that OPATLAS_CORPUS names. Times are the least CPU time
of a few runs in one process, as on a worker, so they leave out the loading of Numba. Memory is the
peak that one run allocates, outputs included.
"""

import argparse
import os
import runpy
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from types import SimpleNamespace
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from dashboard.files.text import MIB
from ops_app.validation.engine.compare import compare
from ops_app.validation.engine.formats import FORMATS, Shape
from ops_app.validation.engine.kernels import adam_apply_one, swiglu_group_quant
from ops_app.validation.engine.kernels.base import FLOATS
from ops_app.validation.engine.tensors import Tensor, dtype_named

RUNS = 4
SWIGLU_MODES = {
    "block E4M3": {"dst_type": 36, "quant_mode": 0},
    "block E5M2, rounded scale": {"dst_type": 35, "quant_mode": 0, "round_scale": True},
    "MX E4M3": {"dst_type": 36, "quant_mode": 1, "round_scale": True},
    "MX E5M2": {"dst_type": 35, "quant_mode": 1, "round_scale": True},
    "MX E2M1": {"dst_type": 40, "quant_mode": 1, "round_scale": True},
    "MX E1M2": {"dst_type": 41, "quant_mode": 1, "round_scale": True},
}

rng = np.random.default_rng()


class Contest(NamedTuple):
    name: str
    peer: Callable[[], Any]
    ours: Callable[[], Any]


def vendor_golden(corpus: Path, folder: str) -> Callable[..., Any]:
    helpers = {f"numpy_{each.name}": partial(dtype_named, each.name) for each in FORMATS}
    sys.modules["ttk.utilities.dtypes"] = SimpleNamespace(
        numpy_to_torch_tensor=None, torch_to_numpy_tensor=None, **helpers
    )
    script = runpy.run_path(str(corpus / "ops-nn" / folder / "tests/assets/golden.py"))
    return script[f"{Path(folder).name}_golden"]


def normal(shape: Shape, dtype: str) -> Tensor:
    return rng.standard_normal(shape, np.float32).astype(dtype_named(dtype))


def swiglu_contests(corpus: Path, shape: Shape) -> Iterator[Contest]:
    golden = vendor_golden(corpus, "activation/swiglu_group_quant")
    for dtype in ("float16", "bfloat16"):
        x = normal(shape, dtype)
        for name, attributes in SWIGLU_MODES.items():
            ours = partial(swiglu_group_quant.KERNEL.compute, [x], attributes)
            yield Contest(f"{dtype} {name}", partial(golden, x, None, None, **attributes), ours)


def adam_contests(corpus: Path, shape: Shape) -> Iterator[Contest]:
    golden = vendor_golden(corpus, "optim/adam_apply_one")
    for dtype in FLOATS:
        grad, v, m, param = (normal(shape, dtype) for _ in range(4))
        factors = [np.array([n], grad.dtype) for n in (0.01, 0.9, 0.1, 0.999, 0.001, 0.0001)]
        inputs = [grad, abs(v), m, param, *factors]
        ours = partial(adam_apply_one.KERNEL.compute, inputs, {})
        yield Contest(dtype, partial(golden, *inputs), ours)


def plain_stat_rel_err(actual: Tensor, golden: Tensor) -> tuple[bool, float, float]:
    a, g = np.asarray(actual, np.float32), np.asarray(golden, np.float32)
    error = np.abs(a - g) / (np.abs(g) + 1e-7)
    in_place = np.array_equal(np.isnan(a), np.isnan(g)) and np.array_equal(np.isinf(a), np.isinf(g))
    return in_place, error.mean(), error.max()


def comparison_contests(shape: Shape) -> Iterator[Contest]:
    """Outputs that pass, though about half their elements differ from the golden's."""
    for dtype in FLOATS:
        golden = normal(shape, dtype) + dtype_named(dtype).type(8)
        noise = normal(shape, "float32") * (float(ml_dtypes.finfo(golden.dtype).eps) / 2)
        actual = (golden * (1 + noise)).astype(golden.dtype)
        peer = partial(plain_stat_rel_err, actual, golden)
        yield Contest(dtype, peer, partial(compare, actual, golden))


def measure(work: Callable[[], Any]) -> tuple[float, float]:
    """Seconds and MiB."""
    seconds = []
    for _ in range(RUNS):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak / MIB


def report(title: str, contests: Iterator[Contest]) -> None:
    print(f"\n{title:<36}{'peer s':>8}{'ours s':>8}{'ratio':>7}{'peer MiB':>10}{'ours MiB':>10}")
    ratios = []
    for name, *rivals in contests:
        (peer, peer_memory), (ours, our_memory) = map(measure, rivals)
        ratios.append(peer / ours)
        times = f"{peer:8.3f}{ours:8.3f}{peer / ours:7.1f}"
        print(f"{name:<36}{times}{peer_memory:10.0f}{our_memory:10.1f}", flush=True)
    print(f"{'geometric mean':<52}{geometric_mean(ratios):7.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4096, help="of 8,192 columns each")
    shape = parser.parse_args().rows, 8192
    if corpus := os.environ.get("OPATLAS_CORPUS"):
        report("SwigluGroupQuant", swiglu_contests(Path(corpus), shape))
        report("AdamApplyOne", adam_contests(Path(corpus), shape))
    else:
        print("Set OPATLAS_CORPUS to time the kernels beside the vendor's goldens.")
    report("Comparison, with its diagnosis", comparison_contests(shape))


if __name__ == "__main__":
    main()
