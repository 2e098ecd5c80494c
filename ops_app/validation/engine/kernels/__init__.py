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
    """A plug-in comes before a built-in kernel of the same operator."""
    # It imports NumPy, which a page that only names the kernels does not need.
    from ops_app.validation.engine.kernels.base import Kernel

    targets = {normalise(name): target for name, target in (BUILT_IN | _plugins()).items()}
    target = targets.get(normalise(op))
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
    from importlib.metadata import entry_points  # slow to import

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
