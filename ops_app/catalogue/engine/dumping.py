"""An operator as a line of `opatlas ops dump`."""

import math

import msgspec

from cpp_eval.scalars import FLOAT
from ops_app.catalogue.engine.values import Attribute, ChipSupport, Operator, Parameter


def dump_line(operator: Operator) -> bytes:
    """Source lines are left out, so that two dumps differ only where the operators do."""
    line = {
        "file": operator.file,
        "name": operator.name,
        "attrs": [_attribute(each) for each in operator.attrs],
        **_ports(operator),
        "socs": {
            soc: _ports(chip) | {"config": chip.config} for soc, chip in operator.socs.items()
        },
    }
    engines = {"aicpu": operator.aicpu, "host_cpu": operator.host_cpu, "mc2": operator.mc2}
    return msgspec.json.encode(line | {k: v for k, v in engines.items() if v is not None})


def _ports(owner: Operator | ChipSupport) -> dict[str, object]:
    return {"inputs": _parameters(owner.inputs), "outputs": _parameters(owner.outputs)}


def _parameters(parameters: tuple[Parameter, ...]) -> list[dict[str, object]]:
    return [
        {"name": each.name, "kind": each.kind, "dtypes": each.dtypes, "formats": each.formats}
        for each in parameters
    ]


def _attribute(attribute: Attribute) -> dict[str, object]:
    fields = {"name": attribute.name, "type": attribute.type, "required": attribute.required}
    return fields if attribute.required else fields | {"default": _default(attribute.default)}


def _default(value: object) -> object:
    """A float32 to nine digits, as C prints one. JSON has no infinity, so that is a string."""
    if isinstance(value, float):
        return float(f"{FLOAT.cast(value):.9g}") if math.isfinite(value) else str(value)
    return [_default(each) for each in value] if isinstance(value, tuple) else value
