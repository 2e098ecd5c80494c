"""From an evaluated `ModelInfo` to a `Model`."""

import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import msgspec

from cpp_eval.errors import CppError
from cpp_eval.language.instances import Instance
from cpp_eval.language.variables import Variable
from cpp_eval.machine import Machine
from cpp_eval.pointers import pointee
from cpp_eval.scalars import Enumerator, as_integer
from cpp_eval.scope import load
from cpp_eval.values import as_object
from dashboard.phrases import say
from tiling_app.engine.att.library import Symbolic, formula_of
from tiling_app.engine.expressions import Expr, Op, number, walk
from tiling_app.engine.model import AtMost, Constraint, Divides, Model, SearchedAxis, ShapeAxis

CORE_COUNT = "block_dim"  # ATT's symbol for the number of cores
DIVISIBILITY = "NO_TAIL"


class Struct(NamedTuple):
    """Reads the members of an evaluated struct."""

    run: Machine
    value: object

    def get(self, name: str) -> object:
        return load(as_object(self.value).member(self.run, name))

    def pointed_to(self, name: str) -> list["Struct"]:
        return [Struct(self.run, pointee(each).value) for each in _parts(self.get(name))]

    def entries(self, name: str) -> Iterator[tuple[str, object]]:
        for key, value in map(_parts, _parts(self.get(name))):
            yield _label(key), value


class Axis(Struct):
    @property
    def size(self) -> Struct:
        return Struct(self.run, pointee(self.get("size")).value)

    @property
    def symbol(self) -> Expr:
        return formula_of(self.size.get("symbol_expr"))

    @property
    def is_constant(self) -> bool:
        size = self.size.value
        return isinstance(size, Instance) and size.type.name == "SymConstInfo"

    @property
    def alias(self) -> str:
        name = str(self.get("name"))
        return "" if name == self.symbol.name else name

    def related(self, name: str) -> list["Axis"]:
        return [Axis(*each) for each in self.pointed_to(name)]


def _parts(value: object) -> list[object]:
    return [load(each) for each in as_object(value).elements()]


def _label(value: object) -> str:
    label = value.name if isinstance(value, Enumerator) else value
    if not (label and isinstance(label, str)):
        raise CppError(say("an axis position, a pipe or a buffer has no known value"))
    return str(label)


def to_model(run: Machine, name: str, value: object, declared: Sequence[object]) -> Model:
    """`declared` has the C++ variables that were set. Their names become the model's terms."""
    info = Struct(run, value)
    shape: dict[str, ShapeAxis] = {}
    searched: list[SearchedAxis] = []
    constants: dict[str, float] = {}
    for axis in (Axis(*each) for each in info.pointed_to("arg_list")):
        symbol = axis.symbol.name
        if not symbol:
            continue  # its size is a number or a formula, so there is no symbol to declare
        if axis.is_constant:
            constants[symbol] = as_integer(axis.size.get("const_value"))
        elif (position := _label(axis.get("axis_pos"))) == "INNER":
            searched.append(_searched(axis))
        elif position == "ORIGIN":
            shape[symbol] = ShapeAxis(
                symbol, "CORENUM" if symbol == CORE_COUNT else None, axis.alias
            )
    known = {*shape, *constants, *(axis.name for axis in searched)}
    model = Model(
        name=name,
        shape=tuple(shape.values()),
        searched=tuple(
            axis if axis.parent in known else msgspec.structs.replace(axis, parent="")
            for axis in searched
        ),
        pipes={pipe: formula_of(cost) for pipe, cost in info.entries("objects")},
        buffers={buffer: formula_of(use) for buffer, use in info.entries("hardware_cons")},
        constraints=tuple(_constraints(info)),
        constants=constants,
    )
    return msgspec.structs.replace(model, terms=_terms(model, known, declared))


def _searched(axis: Axis) -> SearchedAxis:
    name = axis.symbol.name
    if _parts(axis.size.get("value_range")) != [-1, -1]:
        raise CppError(
            say(
                "{name} is searched, so its bounds are align and max_value, not value_range",
                name=name,
            )
        )
    align = formula_of(axis.size.get("align"))
    if align.op is not Op.NUMBER or not align.value.is_integer():
        raise CppError(say("the alignment of {name} is not a whole number", name=name))
    maximum = axis.size.get("max_value")
    origins = [origin.symbol for origin in axis.related("orig_axis")]
    if isinstance(maximum, Symbolic) and maximum.formula is not None:
        upper = maximum.formula
    elif origins:
        upper = reduce(operator.mul, origins)
    else:
        raise CppError(say("{name} has no bound: give it a max_value or an orig_axis", name=name))
    parent = next((each.symbol.name for each in axis.related("from_axis")), "")
    return SearchedAxis(name, upper, int(align.value), parent, axis.alias)


def _constraints(info: Struct) -> Iterator[Constraint]:
    for kind, pairs in info.entries("eq_exprs"):
        if kind != DIVISIBILITY:
            raise CppError(say("equalities of the kind {kind} are not supported", kind=kind))
        for father, child in map(_parts, _parts(pairs)):
            yield Divides(divisor=formula_of(child), multiple=formula_of(father))
    for _, excesses in info.entries("leq_exprs"):
        for excess in map(formula_of, _parts(excesses)):
            yield AtMost(*excess.args) if excess.op is Op.SUBTRACT else AtMost(excess, number(0))


def _terms(model: Model, taken: set[str], declared: Sequence[object]) -> dict[str, Expr]:
    unnamed = {node for node in walk(model.formulas) if node.args}
    terms: dict[str, Expr] = {}
    for each in declared:
        if isinstance(each, Variable) and isinstance(each.initial_value, Symbolic):
            formula = each.initial_value.formula
            if formula in unnamed and each.name not in taken and each.name not in terms:
                unnamed.remove(formula)
                terms[each.name] = formula
    return terms
