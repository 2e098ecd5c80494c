"""Which reference an operator has here: a kernel, or else a registered golden script."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from dashboard.progress import Progress
from ops_app.validation.engine.cases import op_key
from ops_app.validation.engine.external.discovery import Script
from ops_app.validation.models import GoldenScript

if TYPE_CHECKING:
    from ops_app.validation.engine.references import Reference


def kernel_names() -> list[str]:
    from ops_app.validation.engine import kernels  # it imports NumPy

    return kernels.kernel_names()


def has_kernel(op: str) -> bool:
    return op_key(op) in map(op_key, kernel_names())


def golden_script(op: str) -> GoldenScript | None:
    """None too where a kernel comes first."""
    if has_kernel(op):
        return None
    return GoldenScript.objects.select_related("tree").filter(op_key=op_key(op)).last()


def find_reference(op: str, chip: str, scratch: Path, progress: Progress) -> "Reference | None":
    # These import NumPy, which the web process starts without.
    from ops_app.validation.engine.external.goldens import Checkout, VendorGolden
    from ops_app.validation.engine.kernels import find_kernel

    if found := golden_script(op):
        checkout = Checkout(Path(found.tree.folder), found.tree.python, found.tree.limits)
        script = msgspec.convert(found.script, Script)
        return VendorGolden(checkout, script, scratch, chip, progress)
    return find_kernel(op)


def no_reference(op: str) -> str:
    return f"{op} has no reference; `opatlas goldens add` registers a checkout's golden scripts"
