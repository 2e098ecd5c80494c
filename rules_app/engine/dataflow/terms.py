"""A pattern's normal form. All arithmetic is sums and products, whatever its spelling."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dashboard.phrases import say
from rules_app.engine.dataflow.syntax import RuleError

MAX_ALTERNATIVES = 64
MAX_OPERANDS = 6  # of one sum or product
REPEATED_POWERS = (2, 3)  # x ** 2 is held as x * x


@dataclass(frozen=True, slots=True)
class Capture:
    """Any tensor or argument, the same one wherever the name recurs. "_" need not be the same."""

    name: str


@dataclass(frozen=True, slots=True)
class Literal:
    value: object


@dataclass(frozen=True, slots=True)
class Apply:
    operator: str
    arguments: tuple["Term", ...]
    output: int = 0


@dataclass(frozen=True, slots=True)
class Product:
    factors: tuple[tuple["Term", float], ...] = ()  # each with its exponent
    constant: float = 1.0
    number: tuple[str, float] | None = None  # a captured factor, and its exponent
    implied: tuple[tuple["Term", object], ...] = ()  # arguments that this spelling fixes


@dataclass(frozen=True, slots=True)
class Sum:
    terms: tuple[Product, ...] = ()
    constant: float = 0.0
    number: tuple[str, float] | None = None  # a captured term, and its coefficient


@dataclass(frozen=True, slots=True)
class Either:
    options: tuple["Term", ...]


@dataclass(frozen=True, slots=True)
class Named:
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


def parts(term: Term) -> tuple[Term, ...]:
    match term:
        case Apply(_, inner) | Either(inner) | Sum(inner):
            return inner
        case Product(factors, implied=implied):
            return tuple(part for part, _ in (*factors, *implied))
        case Named(_, named):
            return (named,)
    return ()


def walk(term: Term) -> Iterator[Term]:
    yield term
    for part in parts(term):
        yield from walk(part)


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
