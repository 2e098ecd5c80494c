"""A cost model, whichever form it was read from."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec

from dashboard.phrases import Phrase, say
from tiling_app.engine.expressions import Expr, Op, is_finite, walk

MAX_SIZE = 2**40
MAX_SEARCHED_AXES = 32
MAX_FORMULAS = 200
MAX_NAMES = 500
MAX_NODES = 5000
MAX_VALUES = 256
TOO_MANY_SIZES = say(
    "the model is over the limit of {limit} searched sizes", limit=MAX_SEARCHED_AXES
)
UNITS = ("us", "cycles")
NAME = re.compile(r"[^\W\d]\w*")


class ShapeAxis(msgspec.Struct, frozen=True):
    """A size that the user gives."""

    name: str  # its symbol in formulas
    default: int | str | None = None  # a size, or the chip limit to take it from: "CORENUM"
    alias: str = ""  # also accepted in input; in ATT, an axis's name differs from its symbol
    is_chip_fact: bool = False  # listed under `chip`, so the user is not asked for it


class SearchedAxis(msgspec.Struct, frozen=True):
    """A size that the solver picks: a multiple of `align`, up to `upper` rounded up to `align`."""

    name: str
    upper: Expr  # depends on no searched size
    align: int = 1
    parent: str = ""  # its place in the axis tree; it constrains nothing
    alias: str = ""
    values: tuple[int, ...] = ()  # if any, it takes only these, up to the first to reach `upper`

    @property
    def smallest(self) -> int:
        return self.values[0] if self.values else self.align

    @property
    def is_power_of_two(self) -> bool:
        return bool(self.values) and self.values == powers_of_two(self.align)


def powers_of_two(align: int) -> tuple[int, ...]:
    return tuple(2**n for n in range(MAX_SIZE.bit_length()) if 2**n % align == 0)


class AtMost(msgspec.Struct, frozen=True):
    left: Expr
    right: Expr

    @property
    def operands(self) -> tuple[Expr, Expr]:
        return self.left, self.right


class Divides(msgspec.Struct, frozen=True):
    divisor: Expr
    multiple: Expr

    @property
    def operands(self) -> tuple[Expr, Expr]:
        return self.divisor, self.multiple


Constraint = AtMost | Divides


class Model(msgspec.Struct, frozen=True, kw_only=True):
    """The cost of a tiling is the maximum over `pipes`. Readers refuse one that has `faults`."""

    name: str
    shape: tuple[ShapeAxis, ...]
    searched: tuple[SearchedAxis, ...]  # in tie order
    pipes: dict[str, Expr]
    buffers: dict[str, Expr] = {}  # use, by the name of the chip limit that caps it
    constraints: tuple[Constraint, ...] = ()
    constants: dict[str, float] = {}
    coefficients: dict[str, float] = {}  # constants that calibration may fit
    terms: dict[str, Expr] = {}  # names for parts of the formulas, used only to print them
    description: str = ""
    operator: str = ""  # the operator that it models, if it says
    unit: str = ""  # of its costs: one of UNITS, if it says

    def __hash__(self) -> int:
        return hash((self.searched, *self.pipes.values(), *self.coefficients.values()))

    @property
    def shape_names(self) -> list[str]:
        return [axis.name for axis in self.shape]

    @property
    def given_axes(self) -> list[ShapeAxis]:
        """The shape without the chip's facts, which come last in it."""
        return [axis for axis in self.shape if not axis.is_chip_fact]

    @property
    def given_names(self) -> list[str]:
        return [axis.name for axis in self.given_axes]

    @property
    def searched_names(self) -> list[str]:
        return [axis.name for axis in self.searched]

    @property
    def limit_names(self) -> list[str]:
        """The chip limits that it uses: its buffers', and those that axes take as defaults."""
        defaults = (axis.default for axis in self.shape if isinstance(axis.default, str))
        return [*self.buffers, *defaults]

    @property
    def formulas(self) -> list[Expr]:
        return [formula for _, formula in placed_formulas(self)]


def assignments(sizes: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={size}" for name, size in sizes.items())


class Place(NamedTuple):
    """Where in a model something stands: ("pipes", "AIC_MAC"), or ("constraints", "1")."""

    section: str
    key: str = ""


def faults(model: Model) -> list[tuple[Place, Phrase]]:
    """All that makes a model malformed."""
    return list(_size_faults(model)) or [*_name_faults(model), *_value_faults(model)]


def placed_formulas(model: Model, with_terms: bool = False) -> Iterator[tuple[Place, Expr]]:
    """Any terms come first, the simplest first, so that a fault is met where it was typed."""
    if with_terms:
        for name, term in sorted(model.terms.items(), key=lambda item: len(item[1].symbols)):
            yield Place("terms", name), term
    for axis in model.searched:
        yield Place("tiles", axis.name), axis.upper
    for section, formulas in (("buffers", model.buffers), ("pipes", model.pipes)):
        for name, formula in formulas.items():
            yield Place(section, name), formula
    for position, constraint in enumerate(model.constraints, 1):
        for operand in constraint.operands:
            yield Place("constraints", str(position)), operand


def _size_faults(model: Model) -> Iterator[tuple[Place, Phrase]]:
    if not model.pipes:
        yield Place("pipes"), say("the model has no pipe, so a tiling has no cost")
    if not model.searched:
        yield Place("tiles"), say("the model has no size to search")
    if len(model.searched) > MAX_SEARCHED_AXES:
        yield Place("tiles"), TOO_MANY_SIZES
    if len(model.pipes) + len(model.buffers) + len(model.constraints) > MAX_FORMULAS:
        yield Place(""), say("the model is over the limit of {limit} formulas", limit=MAX_FORMULAS)
    nodes = walk([*model.formulas, *model.terms.values()])
    if max(len(model.shape), sum(node.op is Op.SYMBOL for node in nodes)) > MAX_NAMES:
        yield (
            Place(""),
            say("the model is over the limit of {limit} axes and constants", limit=MAX_NAMES),
        )
    if len(nodes) > MAX_NODES:
        yield (
            Place(""),
            say("the formulas are over the limit of {limit:,} operations", limit=MAX_NODES),
        )


def _name_faults(model: Model) -> Iterator[tuple[Place, Phrase]]:
    sections = {
        "shape": model.shape_names,
        "tiles": model.searched_names,
        "constants": list(model.constants),
        "coefficients": list(model.coefficients),
    }
    known = {name for names in sections.values() for name in names}
    seen: Counter[str] = Counter()
    for section, names in {**sections, "terms": list(model.terms)}.items():
        for name in names:
            seen[name] += 1
            if not NAME.fullmatch(name):
                yield (
                    Place(section, name),
                    say("{name!r} is not a name: use letters, digits and _", name=name),
                )
            elif seen[name] == 2:
                yield Place(section, name), say("{name} is declared twice", name=name)
    for place, formula in placed_formulas(model, with_terms=True):
        for name in sorted(formula.symbols - known):
            known.add(name)  # so that it is reported only where it was typed, not at each use
            yield (
                place,
                say(
                    "{place}: {name} is neither an axis nor a constant",
                    place=" ".join(place),
                    name=name,
                ),
            )


def _value_faults(model: Model) -> Iterator[tuple[Place, Phrase]]:
    if model.unit not in ("", *UNITS):
        yield Place("unit"), say("the unit must be one of {units}", units=", ".join(UNITS))
    parents = {axis.name: axis.parent for axis in model.searched}
    axes = {*parents, *model.shape_names, *model.constants}
    for axis in model.searched:
        place = Place("tiles", axis.name)
        if not 1 <= axis.align <= MAX_SIZE:
            yield (
                place,
                say(
                    "the alignment of {name} must be from 1 to {limit:,}",
                    name=axis.name,
                    limit=MAX_SIZE,
                ),
            )
        if searched := sorted(axis.upper.symbols & parents.keys()):
            yield (
                place,
                say(
                    "the bound of {name} uses {size}; make that a constraint",
                    name=axis.name,
                    size=searched[0],
                ),
            )
        if axis.parent and axis.parent not in axes:
            yield (
                place,
                say(
                    "the parent of {name}, {parent}, is not an axis",
                    name=axis.name,
                    parent=axis.parent,
                ),
            )
        ancestor = axis.name
        for _ in parents:
            ancestor = parents.get(ancestor, "")
        if ancestor in parents:
            yield place, say("the parents of {name} form a circle", name=axis.name)
    for place, formula in placed_formulas(model):
        if not is_finite(formula):
            yield place, say("{place}: a number is not finite", place=" ".join(place))
    for section, values in (("constants", model.constants), ("coefficients", model.coefficients)):
        for name in (name for name, value in values.items() if not math.isfinite(value)):
            yield Place(section, name), say("{name} is not finite", name=name)
