"""Writes the YAML form of a cost model. Reading it back gives the same formulas, bit for bit."""

import math
from collections.abc import Mapping

import yaml

from tiling_app.engine.expressions import symbol
from tiling_app.engine.formula_printer import Formulas, number_text
from tiling_app.engine.model import Model, SearchedAxis
from tiling_app.engine.yaml_reader import POWERS_OF_TWO


class _Inline(dict[str, object]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    # The reader takes every value as text, so a number needs no quotes to stay a formula.
    yaml_implicit_resolvers = {}


_Dumper.add_representer(
    _Inline,
    lambda dumper, entries: dumper.represent_mapping("tag:yaml.org,2002:map", entries, True),
)


def write_yaml(model: Model) -> str:
    return yaml.dump(
        _sections(model), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf
    )


def entries_of(model: Model) -> dict[str, object]:
    """Each entry of the YAML form under a name such as "pipes: AIC_MAC", for comparing models."""
    entries: dict[str, object] = {}
    for section, content in _sections(model).items():
        if isinstance(content, dict):
            entries |= {f"{section}: {name}": value for name, value in content.items()}
        else:
            entries[section] = content
    return entries


def _sections(model: Model) -> dict[str, object]:
    formulas = Formulas(model)
    shape = {
        axis.name: _Inline(_filled({"default": str(axis.default or ""), "alias": axis.alias}))
        for axis in model.given_axes
    }
    sections = {
        "name": model.name,
        "description": model.description,
        "operator": model.operator,
        "unit": model.unit,
        "shape": shape if any(shape.values()) else list(shape),
        "chip": [axis.name for axis in model.shape if axis.is_chip_fact],
        "constants": {name: number_text(float(n)) for name, n in model.constants.items()},
        "coefficients": {name: number_text(float(n)) for name, n in model.coefficients.items()},
        "tiles": {axis.name: _tile(axis, model, formulas) for axis in model.searched},
        "terms": formulas.terms,
        "buffers": {name: formulas.text(use) for name, use in model.buffers.items()},
        "constraints": [formulas.constraint(constraint) for constraint in model.constraints],
        "pipes": {name: formulas.text(cost) for name, cost in model.pipes.items()},
    }
    return _filled(sections)


def _tile(axis: SearchedAxis, model: Model, formulas: Formulas) -> _Inline:
    if axis.parent not in model.searched_names and axis.upper is symbol(axis.parent):
        place = {"within": axis.parent}
    else:
        place = {"parent": axis.parent, "max": formulas.text(axis.upper)}
    values = POWERS_OF_TWO if axis.is_power_of_two else list(map(str, axis.values))
    options = {**place, "align": str(axis.align), "values": values, "alias": axis.alias}
    return _Inline(_filled(options))


def _filled(entries: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value}
