"""Fits the library's two constants on a real profile, and reports how well it predicts kernels.

    OPATLAS_CORPUS=FOLDER python benchmarks/model_library.py

FOLDER holds a checkout of Ascend/msinsight. The profile names no part. It shows 20 cube cores, and
its cycle counts show 1,650 MHz, between the platform files of Ascend910B3 and Ascend910B4.
"""

import math
import os
from pathlib import Path
from statistics import fmean, median

from msgspec.structs import replace
from scipy.optimize import minimize_scalar

from dashboard.files.text import MIB, read_text
from tiling_app.engine.chips import BUILT_IN_CHIPS, CLOCK, Chip
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.library import LIBRARY
from tiling_app.engine.library.kernels import Modelled, model_of
from tiling_app.engine.model import assignments
from tiling_app.engine.solver import solve
from traces_app.engine.kernels import group_kernels, read_kernels

Measured = list[tuple[Modelled, float]]

B3, B4 = BUILT_IN_CHIPS["ascend910b3"], BUILT_IN_CHIPS["ascend910b4"]
AS_PROFILED = Chip("1,650 MHz", B3.limits, B3.rates | {CLOCK: 1650})


def measured_on(rank: int) -> Measured:
    profiles = Path(os.environ["OPATLAS_CORPUS"]) / "msinsight/test/st/level2"
    path = profiles / f"rank_{rank}_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"
    groups = group_kernels(read_kernels(read_text(path, 8 * MIB), path.name))
    found = ((model_of(each), each.duration / each.count / 1000) for each in groups)
    return [(modelled, time) for modelled, time in found if modelled]


def of_model(kernels: Measured, name: str) -> Measured:
    return [each for each in kernels if each[0].model == name]


def ratios(kernels: Measured, chip: Chip, **coefficients: float) -> list[float]:
    """Each estimate over its measured time."""
    found = []
    for (name, shape), time in kernels:
        model = LIBRARY[name].model
        model = replace(model, coefficients=model.coefficients | coefficients)
        found.append((solve(model, shape, limits_for(model, chip)).cost or math.nan) / time)
    return found


def fit(name: str, kernels: Measured, **others: float) -> float:
    def error(share: float) -> float:
        estimates = ratios(kernels, AS_PROFILED, **others, **{name: share})
        return fmean(math.log(ratio) ** 2 for ratio in estimates)

    best = minimize_scalar(error, bounds=(0.3, 1), method="bounded", options={"xatol": 0.002})
    return round(float(best.x), 2)


def report(label: str, kernels: Measured, **coefficients: float) -> None:
    cells = []
    for chip in (AS_PROFILED, B3, B4):
        errors = [ratio - 1 for ratio in ratios(kernels, chip, **coefficients)]
        typical = median(map(abs, errors))
        cells.append(f"{chip.name} {typical:4.0%} ({min(errors):+.0%} to {max(errors):+.0%})")
    print(f"{label:36}{len(kernels):3}  {'   '.join(cells)}")


def main() -> None:
    kernels = measured_on(0)
    matmuls, elementwise = of_model(kernels, "matmul"), of_model(kernels, "elementwise")
    streams = [
        (modelled, time)
        for modelled, time in elementwise
        if modelled.shape["elements"] * modelled.shape["bytes"] > B3.limits["L2"]
    ]
    gm_share = fit("gm_share", streams)
    l2_share = fit("l2_share", matmuls, gm_share=gm_share)
    print(f"gm_share {gm_share}, fitted on {len(streams)} elementwise kernels larger than L2")
    print(f"l2_share {l2_share}, fitted on {len(matmuls)} matmuls\n")

    print("The median error with the library's values, and the range of the errors")
    report("matmul", matmuls)
    report("matmul, with nothing fitted", matmuls, gm_share=1, l2_share=1)
    report("matmul, with no assumed overheads", matmuls, launch=0, copy_setup=0, issue=0)
    seen = [modelled for modelled, _ in matmuls]
    unseen = [each for each in of_model(measured_on(2), "matmul") if each[0] not in seen]
    report("matmul, shapes of rank 2 alone", unseen)
    report("attention", of_model(kernels, "flash_attention_causal"))
    report("rms_norm", of_model(kernels, "rms_norm"))
    report("elementwise, larger than L2", streams)
    report("elementwise, the rest", [each for each in elementwise if each not in streams])
    print()
    for (modelled, time), ratio in zip(matmuls + unseen, ratios(matmuls + unseen, B3), strict=True):
        print(f"{assignments(modelled.shape):40}{time:9.1f} us, on {B3.name} {ratio - 1:+.0%}")


if __name__ == "__main__":
    main()
