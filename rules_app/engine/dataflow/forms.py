"""A form with its texts parsed and checked against one another."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from dashboard.phrases import say
from rules_app.engine.dataflow import syntax, terms
from rules_app.engine.dataflow.expressions import check_expression
from rules_app.engine.dataflow.patterns import ANYTHING, parse_pattern
from rules_app.engine.dataflow.rules import Form
from rules_app.engine.dataflow.syntax import RuleError

MAX_EXPANDED_NODES = 5000
CHIP = "chip"  # in `limits`: a family such as "ascend310p", or "" if none is chosen


@dataclass(frozen=True, eq=False)
class ParsedForm:
    pattern: terms.Named
    names: frozenset[str]  # all that a match may bind
    outputs: frozenset[str]  # those that the replacement assigns, so other code may use them
    exceptions: tuple[terms.Named, ...]
    conditions: dict[str, ast.expr]  # by their text
    limits: dict[str, ast.expr]
    dtype: ast.expr | None
    replacement: list[ast.stmt]
    notes: tuple[str, ...]

    @cached_property
    def placeholders(self) -> list[ast.expr]:
        """The expressions that are evaluated to write the replacement, each once."""
        return list({ast.dump(each): each for each in _placeholders(self.replacement)}.values())


def parse_form(form: Form) -> ParsedForm:
    """For a form that has `match`. Raises RuleError."""
    abbreviations = _Abbreviations()
    with _field("let"):
        for name, text in form.let.items():
            abbreviations.meanings[name] = abbreviations.expression(text)
    with _field("where"):
        conditions = {text: abbreviations.expression(text) for text in form.where}
    with _field("limits"):
        limits = {text: abbreviations.expression(text) for text in form.limits}
    with _field("dtype"):
        dtype = abbreviations.expression(form.dtype) if form.dtype else None
    with _field("replace"):
        replacement = [abbreviations.visit(each) for each in parse_replacement(form)]
    with _field("unless"):
        exceptions = tuple(parse_pattern(text, (), ()) for text in form.unless)

    trees = [*replacement, *conditions.values(), *limits.values(), *filter(None, [dtype])]
    mentioned = [name for tree in trees for name in syntax.names_in(tree)]
    with _field("match"):
        pattern = parse_pattern(
            form.match, form.numbers, {*mentioned, *(e.name for e in exceptions)}
        )
        if not all(map(_computes, terms.alternatives(pattern.term))):
            raise RuleError(say("must compute something from a tensor"))
    names = _names(pattern)
    outputs = frozenset(syntax.assigned_names(replacement))

    expressions: dict[str, Iterable[ast.expr]] = {
        "numbers": (ast.Name(name, lineno=1) for name in form.numbers),
        "unless": (ast.Name(exception.name, lineno=1) for exception in exceptions),
        "where": conditions.values(),
        "limits": limits.values(),
        "dtype": [dtype] if dtype else [],
        "replace": _placeholders(replacement),
    }
    for field, its_expressions in expressions.items():
        with _field(field):
            for expression in its_expressions:
                check_expression(expression, names | {CHIP} if field == "limits" else names)

    tensors = (name for name in mentioned if name in names - outputs - {*form.numbers})
    if dtype is None and (first := next(tensors, None)):
        dtype = ast.Attribute(ast.Name(first), "dtype")
    return ParsedForm(
        pattern, names, outputs, exceptions, conditions, limits, dtype, replacement, form.notes
    )


def parse_replacement(form: Form) -> list[ast.stmt]:
    with _field("replace"):
        return syntax.parse_statements(form.replace)


@contextmanager
def _field(name: str) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        raise RuleError(error.phrase, error.line, name) from error


class _Abbreviations(ast.NodeTransformer):
    def __init__(self) -> None:
        self.meanings: dict[str, ast.expr] = {}
        self.expanded = 0

    def expression(self, text: str) -> ast.expr:
        expanded: ast.expr = self.visit(syntax.parse_expression(text))
        syntax.check_depth(expanded)
        return expanded

    def visit_Name(self, node: ast.Name) -> ast.expr:
        meaning = self.meanings.get(node.id)
        if meaning is None:
            return node
        self.expanded += sum(1 for _ in ast.walk(meaning))
        if self.expanded > MAX_EXPANDED_NODES:
            limit = MAX_EXPANDED_NODES
            raise RuleError(say("has more than {limit:,} terms when written out", limit=limit))
        return meaning


def _computes(term: terms.Term) -> bool:
    return isinstance(term, terms.Apply | terms.Sum | terms.Product) and bool(terms.parts(term))


def _names(pattern: terms.Term) -> frozenset[str]:
    names = set()
    for term in terms.walk(pattern):
        match term:
            case terms.Capture(name) | terms.Named(name):
                names.add(name)
            case terms.Sum(number=(name, _)) | terms.Product(number=(name, _)):
                names.add(name)
    return frozenset(names - {ANYTHING})


def _placeholders(statements: list[ast.stmt]) -> Iterator[ast.expr]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Set([expression]) | ast.IfExp(expression):
                yield expression
            case ast.Set():
                raise syntax.unsupported(node)
