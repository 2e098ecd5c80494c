"""Which of op-plugin's operators have a backward, and which are being retired."""

import re
from collections.abc import Iterator, Sequence

from dashboard.files.yaml_nodes import as_list
from ops_app.catalogue.engine.pytorch.files import Files, fields, versions_of, word
from ops_app.catalogue.engine.pytorch.schemas import parse_schema
from ops_app.catalogue.engine.pytorch.values import Backward, Retirement, Source

DERIVATIVES = ("op_plugin/config/derivatives.yaml", "op_plugin/config/aclnn_derivatives.yaml")
DEPRECATED = "op_plugin/config/deprecated.yaml"
RETIRED_DOC = "docs/zh/custom_APIs/scrap_API.md"

_TAG = re.compile(r"<[^<>]*>")
_RETIRED = re.compile(r"\s*(?:（beta）)?torch_npu\.(\w+)\s*")
_REPLACEMENT = re.compile(r"\btorch(?:_npu)?(?:\.\w+)+", re.ASCII)


def read_backwards(files: Files, versions: Sequence[str]) -> Iterator[tuple[str, Backward]]:
    for file in DERIVATIVES:
        for entry in as_list(fields(files.yaml(file)).get("backward")):
            keys = fields(entry)
            if schema := parse_schema(word(keys.get("name"))):
                inputs = {parameter.name for parameter in schema.parameters}
                formulas = {
                    names: word(formula)
                    for names, formula in keys.items()
                    if names.split(",")[0] in inputs and word(formula) != "non_differentiable"
                }
                within = versions_of(keys["version"], versions) if "version" in keys else versions
                source = files.source(file, entry)
                if formulas:
                    yield schema.name, Backward(schema.overload, formulas, tuple(within), source)


def read_retirements(files: Files) -> dict[str, Retirement]:
    found = dict(_documented(files))
    for entry in as_list(fields(files.yaml(DEPRECATED)).get("deprecated")):
        keys = fields(entry)
        name, replacement = word(keys.get("name")).partition(".")[0], word(keys.get("replace"))
        if name and (replacement or name not in found):
            found[name] = Retirement(replacement, files.source(DEPRECATED, entry))
    return found


def _documented(files: Files) -> Iterator[tuple[str, Retirement]]:
    """The rows of an HTML table: an API, and a sentence that may name what replaces it."""
    line = 1
    for row in (files.text(RETIRED_DOC) if files.has(RETIRED_DOC) else "").split("<tr"):
        cells = [_TAG.sub("", f"<{cell}") for cell in row.split("<td")[1:]]
        if len(cells) > 1 and (named := _RETIRED.fullmatch(cells[0])):
            replacement = " or ".join(_REPLACEMENT.findall(cells[1]))
            yield named[1], Retirement(replacement, Source(files.repository, RETIRED_DOC, line))
        line += row.count("\n")
