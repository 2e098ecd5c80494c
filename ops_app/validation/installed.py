"""The kernels, golden scripts and commands that this installation has.

Scripts and commands are imported late, as they bring NumPy, which the web process starts without.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from django.db.models import Q

from dashboard.files.problems import InputError
from dashboard.names import normalise
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress
from ops_app.validation.engine.external.discovery import ApiScript, Script, is_api
from ops_app.validation.engine.kernels import kernel_names
from ops_app.validation.models import Command, GoldenScript, ReferenceFunction

if TYPE_CHECKING:
    from ops_app.validation.engine.external.device import DeviceCommand
    from ops_app.validation.engine.external.functions import FunctionCandidate
    from ops_app.validation.engine.references import Reference


def has_kernel(op: str) -> bool:
    return normalise(op) in map(normalise, kernel_names())


def with_reference() -> Q:
    """A filter for the suites whose operator has a kernel, a function or a golden script."""
    kernels = [normalise(name) for name in kernel_names()]
    scripts, functions = (
        each.objects.values("op_key") for each in (GoldenScript, ReferenceFunction)
    )
    return Q(op_key__in=kernels) | Q(op_key__in=scripts) | Q(op_key__in=functions)


def reference_function(op: str) -> ReferenceFunction | None:
    return ReferenceFunction.objects.filter(op_key=normalise(op)).first()


def operators_with_reference() -> set[str]:
    return {*map(normalise, kernel_names()), *GoldenScript.objects.values_list("op_key", flat=True)}


def golden_script(op: str) -> GoldenScript | None:
    """The script to use: None if the operator has a kernel, which comes first."""
    if has_kernel(op):
        return None
    return GoldenScript.objects.select_related("tree").filter(op_key=normalise(op)).last()


def script_reference(op: str, chip: str, progress: Progress, scope: str = "") -> "Reference | None":
    """The operator's registered function, or else its golden script."""
    from ops_app.validation.engine.external.api_goldens import ApiGolden
    from ops_app.validation.engine.external.calls import Interpreter
    from ops_app.validation.engine.external.functions import FunctionReference, Location
    from ops_app.validation.engine.external.goldens import VendorGolden

    if own := reference_function(op):
        interpreter = Interpreter(Path(own.folder), own.python, own.limits, scope)
        location = Location(Path(own.file), own.function)
        return FunctionReference(location.callee(op, interpreter, progress=progress))
    found = golden_script(op)
    if found is None:
        return None
    checkout = Interpreter(Path(found.tree.folder), found.tree.python, found.tree.limits)
    if is_api(found.script["op"]):
        return ApiGolden.of(checkout, msgspec.convert(found.script, ApiScript), chip, progress)
    return VendorGolden(checkout, msgspec.convert(found.script, Script), chip, progress)


def find_command(name: str) -> Command:
    if command := Command.objects.filter(name=name).first():
        return command
    raise InputError(not_registered(name))


def not_registered(name: str) -> Phrase:
    return say(
        "no command {name} is registered; `opatlas candidates list` shows what is", name=name
    )


def command_candidate(
    command: Command, progress: Progress, scratch: Path, scope: str = ""
) -> "DeviceCommand | FunctionCandidate":
    from ops_app.validation.engine.external.calls import Interpreter
    from ops_app.validation.engine.external.device import DeviceCommand
    from ops_app.validation.engine.external.functions import Function, FunctionCandidate, Location

    folder = Path(command.folder)
    if command.file:
        interpreter = Interpreter(folder, command.arguments[0], command.limits, scope)
        location = Location(Path(command.file), command.function)
        return FunctionCandidate(
            f"function {location}",
            lambda op: Function(location.callee(op, interpreter, command.device, progress)),
        )
    return DeviceCommand(command.name, command.arguments, folder, command.limits, scratch, progress)
