"""Parameter packs: `f(values...)` and `(f(values), ...)`."""

from collections.abc import Iterator
from functools import reduce

from tree_sitter import Node

from cpp_eval.machine import Machine, expression
from cpp_eval.operators import apply, is_true
from cpp_eval.scope import Scope
from cpp_eval.syntax import field, leaves, text, unsupported
from cpp_eval.templates import Pack


def rounds_of(pattern: Node, scope: Scope) -> list[Scope] | None:
    """A scope for each entry of the packs that `pattern` names. None if it names none."""
    named = {name: scope.find(name) for name in map(text, leaves(pattern))}
    packs = {name: pack.items for name, pack in named.items() if isinstance(pack, Pack)}
    if not packs:
        return None
    if len(set(map(len, packs.values()))) > 1:
        raise unsupported(pattern)
    rounds = []
    for entries in zip(*packs.values(), strict=True):
        rounds.append(Scope(scope))
        rounds[-1].names.update(zip(packs, entries, strict=True))
    return rounds


@expression("parameter_pack_expansion")
def _expansion(run: Machine, node: Node, scope: Scope) -> Pack:
    pattern = field(node, "pattern")
    rounds = rounds_of(pattern, scope)
    if rounds is None:
        raise unsupported(node)
    return Pack([run.evaluate(pattern, each) for each in rounds])


def _operands(run: Machine, fold: Node, scope: Scope) -> Iterator[object]:
    for operand in fold.named_children:
        rounds = rounds_of(operand, scope)
        yield from (run.value(operand, each) for each in ([scope] if rounds is None else rounds))


@expression("fold_expression")
def _fold(run: Machine, node: Node, scope: Scope) -> object:
    operator = field(node, "operator").type
    operands = _operands(run, node, scope)
    if operator in ("&&", "||"):
        return (all if operator == "&&" else any)(map(is_true, operands))
    values = list(operands)
    if operator == "," or not values:
        return values[-1] if values else None
    if rounds_of(field(node, "left"), scope) is None:
        return reduce(lambda left, right: apply(run, operator, left, right), values)
    return reduce(lambda right, left: apply(run, operator, left, right), reversed(values))
