"""Reads the YAML form of a cost model."""

from collections.abc import Callable, Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath
from typing import TypeVar

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import KIB, format_size
from dashboard.files.yaml_nodes import ShapeError, as_list, as_mapping, compose, line_of
from dashboard.phrases import Phrase, say
from tiling_app.engine.expressions import (
    Expr,
    Op,
    align_up,
    maximum,
    minimum,
    number,
    substitute,
    symbol,
    walk,
)
from tiling_app.engine.formula_parser import parse_constraints, parse_formula
from tiling_app.engine.model import (
    MAX_SEARCHED_AXES,
    MAX_SIZE,
    MAX_VALUES,
    TOO_MANY_SIZES,
    AtMost,
    Constraint,
    Divides,
    Model,
    Place,
    SearchedAxis,
    ShapeAxis,
    faults,
    powers_of_two,
)

T = TypeVar("T")

MAX_YAML_SIZE = 256 * KIB
TOO_LARGE = say("the model is over the limit of {limit}", limit=format_size(MAX_YAML_SIZE))
TEXTS = ("name", "description", "operator", "unit")
SECTIONS = (
    "shape",
    "chip",
    "constants",
    "coefficients",
    "tiles",
    "terms",
    "buffers",
    "constraints",
    "pipes",
)
POWERS_OF_TWO = "powers of two"
PARENT_KEYS = ("within", "divides", "parent")


def read_yaml(
    text: str, file: str, check: Callable[[Model], Iterable[tuple[Place, Phrase]]] = lambda _: ()
) -> Model:
    """`check` may find further faults in a well-formed model. They are refused by line too."""
    if len(text) > MAX_YAML_SIZE:
        raise InputError(TOO_LARGE, file)
    root = compose(text, file)
    if not isinstance(root, MappingNode):
        raise InputError(say("is not a cost model: expected shape, tiles and pipes"), file, 1)
    try:
        reader = _Reader(root, file)
        model = reader.model()
    except ShapeError as error:
        raise InputError(error.phrase, file, error.line) from error
    if found := faults(model) or list(check(model)):
        raise InputError.of(Problem(cause, file, reader.lines.get(place)) for place, cause in found)
    return model


class _Reader:
    """Reads YAML's nodes, not its values: nodes have lines, and keep `on` and `N` as text."""

    def __init__(self, root: Node, file: str) -> None:
        self.file = file
        self.top = _options(root, (*TEXTS, *SECTIONS))
        self.lines = {Place(key): line_of(node) for key, node in self.top.items()}
        self.terms: dict[Expr, Expr] = {}
        self.characters_left = MAX_YAML_SIZE

    def model(self) -> Model:
        terms = self.read_terms()
        searched, nesting = self.read_tiles()
        texts = {key: _text(self.top.get(key)) for key in TEXTS}
        return Model(
            name=texts["name"] or PurePath(self.file).stem or "model",
            description=texts["description"],
            operator=texts["operator"],
            unit=texts["unit"],
            shape=(*self.read_shape(), *self.read_chip()),
            searched=searched,
            constants=self.each("constants", self.number),
            coefficients=self.each("coefficients", self.number),
            terms=terms,
            buffers=self.each("buffers", self.formula),
            constraints=self.read_constraints(nesting),
            pipes=self.each("pipes", self.formula),
        )

    def read_terms(self) -> dict[str, Expr]:
        typed = self.each("terms", self.formula)
        needs = {
            name: [node.name for node in walk([formula]) if node.name in typed]
            for name, formula in typed.items()
        }
        try:
            for name in TopologicalSorter(needs).static_order():
                self.terms[symbol(name)] = substitute(typed[name], self.terms)
        except CycleError as error:
            circle = error.args[1]
            message = say(
                "these terms depend on themselves: {circle}", circle=", ".join(circle[1:])
            )
            raise InputError(message, self.file, self.lines[Place("terms", circle[0])]) from None
        return {name: self.terms[symbol(name)] for name in typed}

    def read_shape(self) -> Iterator[ShapeAxis]:
        """A list of names, a mapping of names to options, or a list that mixes the two."""
        for item in as_list(self.top.get("shape")):
            is_bare = not isinstance(item, MappingNode)
            for key, options in [(item, None)] if is_bare else as_mapping(item, "shape").values():
                self.lines[Place("shape", _text(key))] = line_of(key)
                yield self.shape_axis(_text(key), options)

    def read_chip(self) -> Iterator[ShapeAxis]:
        for item in as_list(self.top.get("chip")):
            self.lines[Place("shape", _text(item))] = line_of(item)
            yield ShapeAxis(_text(item), default=_text(item), is_chip_fact=True)

    def shape_axis(self, name: str, node: Node | None) -> ShapeAxis:
        options = _options(node, ("default", "alias"))
        default: int | str | None = _text(options.get("default")) or None
        if default and not str(default).isidentifier():
            default = self.size(options["default"])
        return ShapeAxis(name, default, _text(options.get("alias")))

    def read_tiles(self) -> tuple[tuple[SearchedAxis, ...], list[Constraint]]:
        """The axes, and the constraints that their `within` and `divides` stand for."""
        keys = (*PARENT_KEYS, "align", "values", "max", "alias")
        tiles = self.each("tiles", lambda node: _options(node, keys))
        if len(tiles) > MAX_SEARCHED_AXES:
            raise ShapeError(TOO_MANY_SIZES, self.top["tiles"])
        axes: list[SearchedAxis] = []
        nesting: list[Constraint] = []
        for name, options in tiles.items():
            parent, align, upper = (
                self.parent(options),
                self.align(options),
                self.upper(name, tiles),
            )
            alias = _text(options.get("alias"))
            axes.append(SearchedAxis(name, upper, align, parent, alias, self.values(options)))
            if "divides" in options:
                nesting.append(Divides(symbol(name), symbol(parent)))
            elif "within" in options and parent in tiles:
                nesting.append(AtMost(symbol(name), symbol(parent)))
        return tuple(axes), nesting

    def parent(self, options: dict[str, Node]) -> str:
        given = [options[key] for key in PARENT_KEYS if key in options]
        if len(given) > 1:
            raise ShapeError(say("give only one of within, divides and parent"), given[1])
        return _text(given[0]) if given else ""

    def upper(
        self, name: str, tiles: dict[str, dict[str, Node]], below: tuple[str, ...] = ()
    ) -> Expr:
        options, parent = tiles[name], self.parent(tiles[name])
        if "max" in options:
            limit = self.formula(options["max"])
            inside_shape = "within" in options and parent not in tiles
            return minimum(symbol(parent), limit) if inside_shape else limit
        if not parent and isinstance(options.get("values"), SequenceNode):
            return number(self.values(options)[-1])
        if not parent or parent in below:
            message = say(
                "{name} needs a max, or a chain of parents that ends at a shape axis", name=name
            )
            raise InputError(message, self.file, self.lines[Place("tiles", name)])
        if parent not in tiles:
            return symbol(parent)
        inherited = self.upper(parent, tiles, (*below, name))
        # The parent's bound is rounded up to one of its own values, and the child may be as large.
        align, values = self.align(tiles[parent]), self.values(tiles[parent])
        if not values:
            return inherited if self.align(options) % align == 0 else align_up(inherited, align)
        if "parent" in options or values == self.values(options):
            return inherited
        is_doubling = values == powers_of_two(align)
        return maximum(2 * inherited, values[0]) if is_doubling else number(values[-1])

    def values(self, options: dict[str, Node]) -> tuple[int, ...]:
        if (node := options.get("values")) is None:
            return ()
        align = self.align(options)
        if isinstance(node, SequenceNode) and 1 <= len(node.value) <= MAX_VALUES:
            values = tuple(sorted(set(map(self.size, node.value))))
        elif isinstance(node, ScalarNode) and node.value.lower() == POWERS_OF_TWO:
            values = powers_of_two(align)
        else:
            cause = say(
                "expected a list of 1 to {limit} sizes, or {powers!r}",
                limit=MAX_VALUES,
                powers=POWERS_OF_TWO,
            )
            raise ShapeError(cause, node)
        if not values or any(value % align for value in values):
            raise ShapeError(say("the values must be multiples of {align}", align=align), node)
        return values

    def align(self, options: dict[str, Node]) -> int:
        return self.size(options["align"]) if "align" in options else 1

    def read_constraints(self, nesting: list[Constraint]) -> tuple[Constraint, ...]:
        constraints = nesting.copy()
        for node in as_list(self.top.get("constraints")):
            for typed in self.parsed(node, parse_constraints):
                sides = (substitute(side, self.terms) for side in typed.operands)
                constraints.append(type(typed)(*sides))
                self.lines[Place("constraints", str(len(constraints)))] = line_of(node)
        return tuple(constraints)

    def each(self, section: str, read: Callable[[Node], T]) -> dict[str, T]:
        entries = as_mapping(self.top.get(section), section)
        self.lines |= {Place(section, name): line_of(key) for name, (key, _) in entries.items()}
        return {name: read(node) for name, (_, node) in entries.items()}

    def parsed(self, node: Node, parse: Callable[[str], T]) -> T:
        text = _text(node)
        self.characters_left -= len(text)
        if self.characters_left < 0:
            raise ShapeError(say("with aliases spelled out, {cause}", cause=TOO_LARGE), node)
        try:
            return parse(text)
        except InputError as error:
            raise ShapeError(error.phrase, node) from error

    def formula(self, node: Node) -> Expr:
        return substitute(self.parsed(node, parse_formula), self.terms)

    def number(self, node: Node) -> float:
        formula = self.parsed(node, parse_formula)
        if formula.op is not Op.NUMBER:
            raise ShapeError(say("expected a number; a formula belongs under terms"), node)
        return formula.value

    def size(self, node: Node) -> int:
        value = self.parsed(node, parse_formula).value
        if not (value.is_integer() and 1 <= value <= MAX_SIZE):
            raise ShapeError(
                say("expected a whole number from 1 to {limit:,}", limit=MAX_SIZE), node
            )
        return int(value)


def _options(node: Node | None, allowed: Collection[str]) -> dict[str, Node]:
    """A mapping whose keys are the form's own, in any letter case."""
    options: dict[str, Node] = {}
    for typed, (key, value) in as_mapping(node, say("this entry")).items():
        if typed.lower() not in allowed:
            cause = say("{key!r} is not one of {keys}", key=typed, keys=", ".join(allowed))
            if ")" in typed:
                cause = say("{cause}; inside braces, quote a formula that has a comma", cause=cause)
            raise ShapeError(cause, key)
        if options.setdefault(typed.lower(), value) is not value:
            raise ShapeError(say("{name} is given twice", name=typed), key)
    return options


def _text(node: Node | None) -> str:
    """A scalar's text, or "" if the node is absent."""
    if node is not None and not isinstance(node, ScalarNode):
        raise ShapeError(say("expected a single value, not a list or a mapping"), node)
    return "" if node is None else str(node.value)
