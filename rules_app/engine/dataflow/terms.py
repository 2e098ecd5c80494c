"""A pattern's normal form. All arithmetic is sums and products, whatever its spelling."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from dashboard.phrases import say
from rules_app.engine.dataflow.syntax import RuleError

MAX_ALTERNATIVES = 64
MAX_OPERANDS = 6  # of one sum or product
REPEATED_POWERS = (2, 3)  # x ** 2 is held as x * x


class _Term(Struct, frozen=True, dict=True):
    """Spellings share their parts, so each term works out these facts once."""

    @cached_property
    def size(self) -> int:
        """How many terms it has when written out."""
        return 1 + sum(part.size for part in parts(self))

    @cached_property
    def operators(self) -> frozenset[str]:
        """Those that every match has."""
        inner = [part.operators for part in parts(self)]
        if isinstance(self, Either):
            return frozenset.intersection(*inner)
        return self.heads.union(*inner)

    @cached_property
    def heads(self) -> frozenset[str]:
        """Those of `operators` that its result reaches through arithmetic alone."""
        if isinstance(self, Apply):
            return frozenset({self.operator} - {"mT"})
        inner = [part.heads for part in parts(self)]
        if isinstance(self, Either):
            return frozenset.intersection(*inner)
        return frozenset().union(*inner)


class Capture(_Term, frozen=True):
    """Any tensor or argument, the same one wherever the name recurs. "_" need not be the same."""

    name: str


class Literal(_Term, frozen=True):
    value: object


class Apply(_Term, frozen=True):
    operator: str
    arguments: tuple["Term", ...]
    output: int = 0


class Product(_Term, frozen=True):
    factors: tuple[tuple["Term", float], ...] = ()  # each with its exponent
    constant: float = 1.0
    number: tuple[str, float] | None = None  # a captured factor, and its exponent
    implied: tuple[tuple["Term", object], ...] = ()  # arguments that this spelling fixes

    @cached_property
    def matching_order(self) -> tuple[list["Term"], list[float]]:
        """Its factors, and their exponents.

        Small steps are matched first, as they fail soonest. Names come last: steps bind them.
        """
        ordered = sorted(
            self.factors, key=lambda f: math.inf if isinstance(f[0], Capture | Named) else f[0].size
        )
        return [part for part, _ in ordered], [exponent for _, exponent in ordered]


class Sum(_Term, frozen=True):
    terms: tuple[Product, ...] = ()
    constant: float = 0.0
    number: tuple[str, float] | None = None  # a captured term, and its coefficient


class Either(_Term, frozen=True):
    options: tuple["Term", ...]


class Named(_Term, frozen=True):
    """A step that the rest of the rule refers to, so the program must hold it as a tensor."""

    name: str
    term: "Term"


Term = Capture | Literal | Apply | Product | Sum | Either | Named


def either(*terms: Term) -> Term:
    options = tuple(option for term in terms for option in alternatives(term))
    if len(options) > MAX_ALTERNATIVES:
        raise RuleError(say("has more than {limit} alternatives", limit=MAX_ALTERNATIVES))
    return options[0] if len(options) == 1 else Either(options)


def alternatives(term: Term) -> tuple[Term, ...]:
    return term.options if isinstance(term, Either) else (term,)


def multiply(left: Term, right: Term) -> Term:
    return either(*(_multiply(as_product(a), as_product(b)) for a, b in _pairs(left, right)))


def add(left: Term, right: Term) -> Term:
    return either(*(_add(_as_sum(a), _as_sum(b)) for a, b in _pairs(left, right)))


def power(base: Term, exponent: float) -> Term:
    return either(*(_power(as_product(each), exponent) for each in alternatives(base)))


def as_product(term: Term) -> Product:
    match term:
        case Product():
            return term
        case Literal(int() | float() as value):
            return Product(constant=value)
        case Literal(value):
            raise RuleError(say("{value} is not a number", value=repr(value)))
    return Product(((term, 1.0),))


def parts(term: _Term) -> tuple[Term, ...]:
    match term:
        case Apply(_, inner) | Either(inner) | Sum(inner):
            return inner
        case Product(factors, implied=implied):
            return tuple(part for part, _ in (*factors, *implied))
        case Named(_, named):
            return (named,)
    return ()


def walk(term: Term) -> Iterator[Term]:
    """Each term once, though spellings share them."""
    pending, seen = [term], set()
    while pending:
        if id(term := pending.pop()) not in seen:
            seen.add(id(term))
            pending += parts(term)
            yield term


def _pairs(left: Term, right: Term) -> Iterator[tuple[Term, Term]]:
    return itertools.product(alternatives(left), alternatives(right))


def _as_sum(term: Term) -> Sum:
    if isinstance(term, Sum):
        return term
    product = as_product(term)
    if product.factors:
        return Sum((product,))
    if product.number is None:
        return Sum(constant=product.constant)
    name, exponent = product.number
    if exponent != 1:
        raise RuleError(say("a power of the number {name} cannot be added", name=name))
    return Sum(number=(name, product.constant))


def _multiply(a: Product, b: Product) -> Term:
    number = _one_number(a, b)
    product = Product(a.factors + b.factors, a.constant * b.constant, number, a.implied + b.implied)
    return _checked(product, len(product.factors))


def _add(a: Sum, b: Sum) -> Term:
    total = Sum(a.terms + b.terms, a.constant + b.constant, _one_number(a, b))
    return _checked(total, len(total.terms))


def _power(base: Product, exponent: float) -> Term:
    factors: list[tuple[Term, float]] = []
    for term, own in base.factors:
        total = own * exponent
        factors += [(term, 1.0)] * int(total) if total in REPEATED_POWERS else [(term, total)]
    number = base.number and (base.number[0], base.number[1] * exponent)
    constant = math.pow(base.constant, exponent)
    product = replace(base, factors=tuple(factors), constant=constant, number=number)
    return _checked(product, len(factors))


def _one_number(a: Product | Sum, b: Product | Sum) -> tuple[str, float] | None:
    if a.number and b.number:
        message = say("the numbers {a} and {b} cannot be told apart", a=a.number[0], b=b.number[0])
        raise RuleError(message)
    return a.number or b.number


def _checked(term: Product | Sum, operands: int) -> Term:
    if operands > MAX_OPERANDS:
        raise RuleError(say("a sum or product has more than {limit} tensors", limit=MAX_OPERANDS))
    return term if operands or term.number else Literal(term.constant)
