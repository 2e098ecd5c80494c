"""A profile's kernels beside the built-in models' estimates for their best tilings."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from dashboard.chips import soc_name
from dashboard.files.problems import InputError
from dashboard.files.sheets import write_sheet
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from tiling_app.engine.chips import Chip
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.library import FITTED_FAMILY, LIBRARY
from tiling_app.engine.library.kernels import Modelled, model_of
from tiling_app.engine.model import assignments
from tiling_app.engine.solution import Solution
from traces_app.engine.kernels import KernelGroup

MAX_ESTIMATES = 500  # different shapes, from the longest-running kernel down
SECONDS_FOR_EACH = 2.0
NO_KERNELS = say("has no kernel times: profile on an NPU, and include kernel_details.csv")


class Gain(msgspec.Struct, frozen=True):
    """The kernels of one type and shape. The times are those of one run, except the gain."""

    type: str
    model: str
    shape: dict[str, int]
    count: int
    measured_us: float  # the mean
    estimate_us: float
    gain_us: float  # over all the runs; 0 if the kernel already beats the estimate
    bottleneck: str
    tiling: dict[str, int]

    @property
    def shape_label(self) -> str:
        """Without the sizes that are the model's defaults."""
        defaults = {axis.name: axis.default for axis in LIBRARY[self.model].model.shape}
        return assignments({name: n for name, n in self.shape.items() if n != defaults[name]})


class Uncovered(msgspec.Struct, frozen=True):
    type: str
    total_us: float


class Headroom(msgspec.Struct, frozen=True):
    chip: str
    is_fitted: bool  # whether the models' two constants were fitted on the chip's family
    total_us: float  # of all kernels except communication
    covered_us: float
    gain_us: float
    kernels: list[Gain]  # the largest gain first
    uncovered: list[Uncovered]  # the longest first


def headroom(
    kernels: Sequence[KernelGroup], chip: Chip, progress: Progress = no_progress
) -> Headroom:
    kernels = sorted(
        (kernel for kernel in kernels if not kernel.is_communication),
        key=lambda kernel: -kernel.duration,
    )
    solutions: dict[object, Solution] = {}
    runs: dict[tuple[str, object], tuple[Modelled, list[KernelGroup]]] = {}
    uncovered: Counter[str] = Counter()
    for done, kernel in enumerate(kernels):
        progress(done, len(kernels))
        modelled = model_of(kernel)
        key = modelled and (modelled.model, *modelled.shape.values())
        if modelled and key not in solutions and len(solutions) < MAX_ESTIMATES:
            solutions[key] = _solve(modelled, chip)
        if modelled and key in solutions and solutions[key].tiling:
            runs.setdefault((kernel.type, key), (modelled, []))[1].append(kernel)
        else:
            uncovered[kernel.type or kernel.name] += kernel.duration
    gains = [_gain(*found, solutions[key]) for (_, key), found in runs.items()]
    total = sum(kernel.duration for kernel in kernels)
    return Headroom(
        chip.name,
        is_fitted=soc_name(chip.name) == FITTED_FAMILY,
        total_us=total / 1000,
        covered_us=(total - uncovered.total()) / 1000,
        gain_us=sum(each.gain_us for each in gains),
        kernels=sorted(gains, key=lambda each: -each.gain_us),
        uncovered=[Uncovered(name, time / 1000) for name, time in uncovered.most_common()],
    )


def shapes_sheet(kernels: Sequence[KernelGroup], model: str) -> str:
    """A CSV of the shapes at which the kernels ran one built-in model, for a sweep."""
    found = filter(None, map(model_of, kernels))
    shapes = [each.shape for each in found if each.model == model]
    if not shapes:
        raise InputError(say("no kernel of the trace is described by {model}", model=model))
    return write_sheet(list(shapes[0]), ([*shape.values()] for shape in shapes))


def _solve(modelled: Modelled, chip: Chip) -> Solution:
    from tiling_app.engine.solver import solve  # a page loads it only if nothing is cached

    model = LIBRARY[modelled.model].model
    return solve(model, modelled.shape, limits_for(model, chip), time_limit=SECONDS_FOR_EACH)


def _gain(modelled: Modelled, kernels: list[KernelGroup], best: Solution) -> Gain:
    count = sum(kernel.count for kernel in kernels)
    measured = sum(kernel.duration for kernel in kernels) / count / 1000
    estimate = best.cost or 0.0
    gain = count * max(0.0, measured - estimate)
    return Gain(
        kernels[0].type, *modelled, count, measured, estimate, gain, best.bottleneck, best.tiling
    )
