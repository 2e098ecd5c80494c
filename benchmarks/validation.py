"""Reference kernels beside the vendor's goldens, and comparison beside the plain NumPy formula.

The goldens are loaded from the checkout that OPATLAS_CORPUS names. Times are the least CPU time
of a few runs in one process: with NumPy alone, as in a command, and compiled, as on a worker that
has loaded Numba; only AdamApplyOne differs between the two. Memory is the peak that one run
allocates, outputs included. Whole commands are timed last, each with an empty Numba cache.
"""

import argparse
import math
import os
import resource
import runpy
import subprocess
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from dashboard.files.text import MIB
from ops_app.validation.engine.case_files import write_cases
from ops_app.validation.engine.cases import Case, Input
from ops_app.validation.engine.compare import compare
from ops_app.validation.engine.folders import write_tensors
from ops_app.validation.engine.formats import FORMATS, Shape, shape_text
from ops_app.validation.engine.kernels import adam_apply_one, elementwise, swiglu_group_quant
from ops_app.validation.engine.kernels.base import FLOATS
from ops_app.validation.engine.tensors import Tensor, dtype_named

RUNS = 3
SWIGLU_MODES = {
    "block E4M3": {"dst_type": 36, "quant_mode": 0},
    "block E5M2, rounded scale": {"dst_type": 35, "quant_mode": 0, "round_scale": True},
    "MX E4M3": {"dst_type": 36, "quant_mode": 1, "round_scale": True},
    "MX E5M2": {"dst_type": 35, "quant_mode": 1, "round_scale": True},
    "MX E2M1": {"dst_type": 40, "quant_mode": 1, "round_scale": True},
    "MX E1M2": {"dst_type": 41, "quant_mode": 1, "round_scale": True},
}
COMMAND_CASES = [("SwigluGroupQuant", "bfloat16"), *(("AdamApplyOne", each) for each in FLOATS)]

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


def adam_inputs(shape: Shape, dtype: str) -> list[Tensor]:
    grad, v, m, param = (normal(shape, dtype) for _ in range(4))
    factors = [np.array([n], grad.dtype) for n in (0.01, 0.9, 0.1, 0.999, 0.001, 0.0001)]
    return [grad, abs(v), m, param, *factors]


def adam_contests(corpus: Path, shape: Shape) -> Iterator[Contest]:
    golden = vendor_golden(corpus, "optim/adam_apply_one")
    for dtype in FLOATS:
        inputs = adam_inputs(shape, dtype)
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


def least_seconds(work: Callable[[], Any]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, repeat=RUNS, number=1))


def peak_mebibytes(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / MIB


def report(title: str, contests: Iterator[Contest]) -> None:
    headings = "peer s", "NumPy s", "ratio", "Numba s", "ratio", "peer MiB", "ours MiB"
    print(f"\n{title:<36}", *(f"{each:>8}" for each in headings))
    ratios = []
    for name, peer, ours in contests:
        theirs = least_seconds(peer)
        elementwise.LOADING_SECONDS = math.inf
        plain = least_seconds(ours)
        elementwise.LOADING_SECONDS = 0
        compiled = least_seconds(ours)
        ratios.append((theirs / plain, theirs / compiled))
        print(
            f"{name:<36} {theirs:8.3f} {plain:8.3f} {theirs / plain:8.1f} {compiled:8.3f}",
            f"{theirs / compiled:8.1f} {peak_mebibytes(peer):8.0f} {peak_mebibytes(ours):8.1f}",
            flush=True,
        )
    plain, compiled = map(geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':<54} {plain:8.1f} {compiled:17.1f}")


def command_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with TemporaryDirectory() as cache:
        subprocess.run(
            [Path(sys.executable).with_name("opatlas"), *map(str, arguments)],
            env=os.environ | {"NUMBA_CACHE_DIR": cache},
            stdout=subprocess.DEVNULL,
            check=True,
        )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_commands(op: str, inputs: list[Tensor]) -> tuple[float, float]:
    """`reference`, then `validate` with its goldens as the outputs."""
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_tensors(root / "case", "input", dict(enumerate(inputs)))
        reference = command_seconds("reference", op, root / "case")
        for golden in list(root.glob("case/golden_*")):
            golden.rename(golden.with_name(golden.name.replace("golden", "output")))
        described = tuple(Input(each.dtype.name, each.shape) for each in inputs)
        (root / "cases.csv").write_text(write_cases([Case("case", op, described)]))
        return reference, command_seconds("validate", root / "cases.csv", "--outputs", root)


def report_commands(large: Shape) -> None:
    print(f"\n{'Whole commands, CPU s':<40}{'reference':>10}{'validate':>10}")
    for shape in ((8, 256), large):
        for op, dtype in COMMAND_CASES:
            inputs = adam_inputs(shape, dtype) if op == "AdamApplyOne" else [normal(shape, dtype)]
            reference, validate = time_commands(op, inputs)
            name = f"{op} {dtype} {shape_text(shape)}"
            print(f"{name:<40}{reference:10.2f}{validate:10.2f}", flush=True)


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
    report_commands(shape)


if __name__ == "__main__":
    main()
