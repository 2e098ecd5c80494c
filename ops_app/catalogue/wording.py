"""What pages call the catalogue's values."""

from collections.abc import Iterable

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from dashboard.chips import chip_label
from dashboard.dtypes import dtype_labels
from ops_app.catalogue.engine.catalogue import AICPU, EXPERIMENTAL, HOST_CPU, INSTALLED
from ops_app.catalogue.engine.pytorch.layer import python_name

# Each with its badge's tone.
VERDICTS = {"yes": (_("Yes"), "good"), "no": (_("No"), "bad"), "unknown": (_("Unknown"), "warn")}
OUTCOMES = {
    "loses": (_("Loses dtypes"), "bad"),
    "crossed": (_("Crossed out in README"), "warn"),
    "formats": (_("Loses formats"), "warn"),
    "unknown": (_("Unknown"), "warn"),
    "unlisted": (_("Not in this release"), "warn"),
    "uncompared": (_("Runs, not compared"), "plain"),
    "unused": (_("Keeps those you use"), "good"),
    "kept": (_("Keeps all"), "good"),
}
CALL_OUTCOMES = {
    "fails": (_("Fails"), "bad"),
    "cpu": (_("Falls back to the CPU"), "warn"),
    "ai_cpu": (_("Runs on the AI CPU"), "warn"),
    "unknown": (_("Unknown"), "plain"),
    "runs": (pgettext_lazy("a call does", "Runs"), "good"),
}
SHORT_OUTCOMES = {"ai_cpu": _("AI CPU"), "cpu": _("Host CPU")}  # for the cells of a matrix
KINDS = {"call": _("PyTorch call"), "api": _("aclnn API"), "operator": _("Operator")}
SEVERITIES = {"error": (_("Error"), "bad"), "warning": (_("Warning"), "warn")}

CPUS = {AICPU: _("AI CPU"), HOST_CPU: _("Host CPU")}
PLACES = {INSTALLED: _("installed"), EXPERIMENTAL: _("experimental")}
BASES = {
    "aicore": _("AI Core definition"),
    "installed": _("Installed ops-info"),
    "experimental": _("Experimental definition"),
    "aicpu": _("AI CPU definition"),
    "readme": _("README"),
    "pytorch": _("torch_npu"),
    "api": _("API's check"),
    "doc": _("API's doc"),
    "kernel": _("Kernel's wrapper"),
}


def chip_name(chip: str) -> StrOrPromise:
    return CPUS.get(chip) or chip_label(chip)


def dtypes(names: Iterable[str]) -> str:
    return ", ".join(dtype_labels(names))


def chip_names(chips: Iterable[str]) -> str:
    return ", ".join(str(chip_name(chip)) for chip in chips)


def title(name: str) -> str:
    """torch.mm for aten::mm. An API or an operator keeps its name."""
    return python_name(name) if "::" in name else name
