"""Reference kernels: those written here, and those that other packages register."""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from dashboard.files.problems import InputError
from dashboard.names import normalise
from dashboard.phrases import say

if TYPE_CHECKING:
    from ops_app.validation.engine.kernels.base import Kernel

ENTRY_POINT_GROUP = "opatlas.references"
BUILT_IN = {
    "AdamApplyOne": f"{__name__}.adam_apply_one:KERNEL",
    "RmsNorm": f"{__name__}.rms_norm:KERNEL",
    "StridedSlice": f"{__name__}.strided_slice:KERNEL",
    "SwigluGroupQuant": f"{__name__}.swiglu_group_quant:KERNEL",
}


def kernel_names() -> list[str]:
    return sorted(BUILT_IN | _plugins())


def find_kernel(op: str) -> "Kernel | None":
    return _load(op, BUILT_IN) or _load(op, _plugins())


def _load(op: str, targets: dict[str, str]) -> "Kernel | None":
    # It brings NumPy, which a page that only names the kernels does without.
    from ops_app.validation.engine.kernels.base import Kernel

    target = next((targets[name] for name in targets if normalise(name) == normalise(op)), None)
    if target is None:
        return None
    try:
        found = resolve_name(target)
    except (ImportError, AttributeError) as error:
        raise InputError(
            say("the reference {target} cannot be loaded: {cause}", target=target, cause=error)
        ) from error
    return found if isinstance(found, Kernel) else Kernel(found)


@cache
def _plugins() -> dict[str, str]:
    from importlib.metadata import entry_points  # slow, and a built-in kernel does without it

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
