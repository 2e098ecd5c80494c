"""`c ? a : b`, whose type is common to both branches: `(c ? 1 : 2.0) / 2` is 0.5.

Types are known only from values, and one branch must not run. So a sample stands for that branch:
a number that has its type.
"""

from tree_sitter import Node

from cpp_eval.errors import BudgetError, CppError, unknown_type
from cpp_eval.language.declarators import resolve_type
from cpp_eval.language.functions import FUNCTION, Match
from cpp_eval.language.overloads import Overloads
from cpp_eval.machine import Machine, expression
from cpp_eval.operator_tables import COMPARISONS
from cpp_eval.operators import is_true
from cpp_eval.scalars import UINT64, Enumerator, ScalarType, common_type
from cpp_eval.scope import Scope, Slot, load
from cpp_eval.stdlib.functional import Wrapper
from cpp_eval.stdlib.maps import Keyed
from cpp_eval.stdlib.sequences import List
from cpp_eval.stdlib.strings import STD_STRING
from cpp_eval.syntax import excerpt, field, leaves, text
from cpp_eval.values import AUTO, Reference, copy

_NAMES = ("identifier", "qualified_identifier", "primitive_type", "template_function")
_PLAIN = (*_NAMES, "number_literal", "char_literal", "true", "false", "sizeof_expression")
_LOGICAL = (*COMPARISONS, "&&", "||", "!", "and", "or", "not", "not_eq")
_TEMPORARIES = ("compound_literal_expression", "cast_expression")
_EXACT_IN_ANY_TYPE = range(2**24)


@expression("conditional_expression")
def _conditional(run: Machine, node: Node, scope: Scope) -> object:
    chosen, other = field(node, "consequence"), field(node, "alternative")
    if not is_true(run.evaluate(field(node, "condition"), scope)):
        chosen, other = other, chosen
    result = run.evaluate(chosen, scope)
    value = load(result)
    if type(value) is str and STD_STRING.holds(_sample(run, other, scope)):
        return STD_STRING.convert(run, value)
    if not isinstance(value, int | float):
        is_copied = isinstance(result, Slot) and other.type in _TEMPORARIES
        return copy(run, value) if is_copied else result
    rival = _sample(run, other, scope)
    if isinstance(rival, int | float):
        return result if type(rival) is type(value) else common_type(value, rival).cast(value)
    if rival is None and _type_matters(run, node, value, scope):
        raise unknown_type(excerpt(other))
    return result


def _type_matters(run: Machine, node: Node, value: float, scope: Scope) -> bool:
    """False if the result initialises a typed variable that gets the same value either way."""
    if type(value) is float:
        return False
    user = node.parent
    while user and user.type in ("parenthesized_expression", "init_declarator"):
        user = user.parent
    if isinstance(value, Enumerator):
        return bool(user and user.type == "binary_expression")
    if user is None or (isinstance(value, int) and int(value) not in _EXACT_IN_ANY_TYPE):
        return True
    if user.type == "return_statement" and isinstance(match := scope.find(FUNCTION), Match):
        return match.function.result_type(run, scope) is AUTO
    if user.type == "declaration":
        return text(field(user, "type")) == "auto"
    return user.type != "assignment_expression" or field(user, "operator").type != "="


def _sample(run: Machine, node: Node, scope: Scope) -> object:
    """A number of the expression's type, found without running it. None if that is unknown."""
    run.spend(1)
    try:
        return _sample_by_kind(run, node, scope)
    except BudgetError:
        raise
    except CppError:
        return None


def _sample_by_kind(run: Machine, node: Node, scope: Scope) -> object:
    if node.type in _PLAIN or (node.type == "field_expression" and _only_reads(node)):
        return run.value(node, scope)
    match node.type:
        case "parenthesized_expression":
            return _sample(run, node.children[1], scope)
        case "unary_expression" | "binary_expression":
            operator, operands = field(node, "operator").type, node.named_children
            if operator in _LOGICAL:
                return True
            return _common(run, operands[:1] if operator in ("<<", ">>") else operands, scope)
        case "conditional_expression":
            left, right = (_sample(run, each, scope) for each in node.named_children[-2:])
            return left if type(left) is type(right) else common_type(left, right).cast(1)
        case "cast_expression" | "compound_literal_expression":
            return _of_type(resolve_type(run, field(node, "type"), scope))
        case "subscript_expression":
            return _element(_sample(run, field(node, "argument"), scope))
        case "call_expression":
            return _returned(run, field(node, "function"), scope)
    return None


def _only_reads(node: Node) -> bool:
    return not any(leaf.type in ("(", "[", "{") for leaf in leaves(node))


def _common(run: Machine, operands: list[Node], scope: Scope) -> object:
    samples = [_sample(run, each, scope) for each in operands]
    return common_type(samples[0], samples[-1]).cast(1)


def _of_type(declared: object) -> object:
    declared = declared.target if isinstance(declared, Reference) else declared
    return declared.cast(1) if isinstance(declared, ScalarType) else None


def _element(container: object) -> object:
    if isinstance(container, Keyed):
        return _of_type(container.type.mapped)
    return _of_type(container.type.element) if isinstance(container, List) else None


def _returned(run: Machine, function: Node, scope: Scope) -> object:
    method = text(field(function, "field")) if function.type == "field_expression" else ""
    owner = _sample(run, field(function, "argument"), scope) if method else None
    if isinstance(owner, List | str) and method in ("size", "length"):
        return UINT64.cast(1)
    if method in ("at", "front", "back"):
        return _element(owner)
    callee = _sample(run, function, scope)
    if isinstance(callee, Wrapper):
        return _of_type(callee.type.result)
    if not isinstance(callee, Overloads):
        return _of_type(callee)
    results = {each.result_type(run, each.scope) for each in callee.functions}
    return _of_type(results.pop()) if len(results) == 1 else None
