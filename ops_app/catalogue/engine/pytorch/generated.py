"""The C++ that op-plugin's build makes of a `gen_opapi` entry, as far as it bears on dtypes."""

from collections.abc import Mapping

from yaml import Node

from dashboard.files.yaml_nodes import as_list
from ops_app.catalogue.engine.pytorch.files import fields, word
from ops_app.catalogue.engine.pytorch.schemas import Schema

NAME = "generated"
Generators = Mapping[str, tuple[Schema, Node]]  # by the overload's full name


def as_cpp(schema: Schema, node: Node, generators: Generators) -> tuple[str, Node]:
    """The function, or "" if the entry names no API, and the node that names it."""
    keys = fields(node)
    if parent := generators.get(word(keys.get("structured_inherit"))):
        keys = fields(parent[1]) | keys
    if not (launch := word(keys.get("exec"))):
        return "", node
    names = [parameter.name for parameter in schema.parameters]
    results = {name: fields(value) for name, value in keys.items() if name != "new_params"}
    results = {name: given for name, given in results.items() if given and name not in names}
    lines = [
        f"auto {name} = {word(value)};" for name, value in fields(keys.get("new_params")).items()
    ]
    if tensor := word(keys.get("integral_identity_tensor")):
        lines.insert(0, f"if (isIntegralType({tensor}, false)) return acl_op::{schema.name}();")
    for name, given in results.items():
        dtype = word(given.get("dtype"))
        dtype = f"{dtype}.scalar_type()" if dtype in names else dtype or "unknown"
        made = names[0] if schema.is_in_place and names else f"empty(dtype({dtype}))"
        lines.append(f"auto {name} = {made};")
    api, _, listed = launch.partition(",")
    arguments = [each.strip() for each in listed.split(",")] if listed else [*names, *results]
    for variant in map(fields, as_list(keys.get("cpu_scalar_op"))):
        name = word(variant.get("param"))
        other, _, own = word(variant.get("exec")).partition(",")
        passed = [each.strip() for each in own.split(",")] if own else arguments
        call = ", ".join([other, *(f"{each}.item()" if each == name else each for each in passed)])
        lines.append(f"if (IsCPUScalar({name})) {{ EXEC_NPU_CMD({call}); return; }}")
    lines.append(f"EXEC_NPU_CMD({', '.join([api, *arguments])});")
    parameters = ", ".join(f"auto {name}" for name in names)
    return "\n".join([f"void {NAME}({parameters}) {{", *lines, "}"]), keys["exec"]
