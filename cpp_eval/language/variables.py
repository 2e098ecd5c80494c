"""Declaring a variable: local, static or global."""

from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.errors import BudgetError, CppError, unknown_type
from cpp_eval.language.declarators import layers, wrapped
from cpp_eval.language.expressions import initialised
from cpp_eval.language.functions import FUNCTION, Function, Match
from cpp_eval.language.instances import ClassType
from cpp_eval.language.names import find_path, members_of, split_name
from cpp_eval.machine import Machine
from cpp_eval.scope import Scope, Slot, Unavailable
from cpp_eval.stdlib.functional import FunctionType
from cpp_eval.stdlib.names import deduce_list
from cpp_eval.syntax import child_of_type, field, has_word, leaves, row_of, text, unsupported
from cpp_eval.values import AUTO, Braces, Object, Reference, Type, as_object, bind

_ASSIGNMENTS = {"++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}


class Variable(NamedTuple):
    name: str
    initial_value: object


def declare(name: Node, variable: Slot, scope: Scope) -> None:
    if name.type != "structured_binding_declarator":
        scope.names[text(name)] = variable
        return
    names = [text(child) for child in name.named_children]
    parts = list(as_object(variable.value).elements())
    if len(parts) != len(names):
        raise unsupported(name)
    scope.names.update(zip(names, parts, strict=True))


def home_of(name: Node, scope: Scope) -> tuple[Scope | None, str]:
    """For a declaration of `A::b`: the scope `A`, if it is known, and the name `b`."""
    qualifier, _, last = text(name).rpartition("::")
    last = "".join(last.split())
    if not qualifier:
        return scope, last
    path = split_name(qualifier.encode())
    return members_of(find_path(scope, path)) if path else None, last


def define_variable(
    run: Machine, declaration: Node, base: Type, declarator: Node, value: Node | None, scope: Scope
) -> None:
    wrappers, name = layers(declarator)
    if wrappers and wrappers[-1].type == "function_declarator":  # `T x(a, b);`
        arguments = field(wrappers.pop(), "parameters")
        value = field(run.reparsed(b"_%s" % arguments.text, arguments), "arguments")
    home, last = home_of(name or declarator, scope)
    if name is None or home is None:
        raise unsupported(declarator)
    is_static = not scope.is_local or has_word(declaration, b"static")
    key = (
        (declarator.id, *_instantiation(declaration, scope))
        if is_static and scope.is_local
        else None
    )
    variable = run.statics.get(key) if key else None
    if variable is None:
        declared = wrapped(run, base, wrappers, home)
        if value is None and is_static:
            variable = Slot(declared.construct(run, ()))
        elif value and base is AUTO and value.type == "initializer_list":
            is_copy_form = child_of_type(declarator, "=") is not None
            variable = bind(run, declared, _deduced(run, run.value(value, home), is_copy_form))
        elif isinstance(declared, FunctionType):  # declared first, so that a lambda can recurse
            variable = home.names[last] = Slot(declared.default(run))
            variable.value = initialised(run, declared, value, home).value
        else:
            variable = initialised(run, declared, value, home)
    if key:
        run.statics[key] = variable
    if name.type == "qualified_identifier":
        home.names[last] = variable
    else:
        declare(name, variable, home)
    run.declared.append(Variable(last, variable.value))


def _instantiation(declaration: Node, scope: Scope) -> tuple[object, ...]:
    """Each instance of a function template has static variables of its own."""
    match = scope.find(FUNCTION)
    if not isinstance(match, Match):
        return ()
    if any(each in (AUTO, Reference(AUTO)) for each in match.types) and not match.function.generic:
        raise unsupported(declaration)
    if match.function.generic:
        return (match.function, *match.scope.names.values())
    return () if match.function.node.type == "lambda_expression" else (match.function,)


def _deduced(run: Machine, braces: object, is_copy_form: bool) -> object:
    """`auto x = {1};` is a list, and `auto x{1};` is a number."""
    if not (isinstance(braces, Braces) and braces.items):
        raise unknown_type("{}")
    if not is_copy_form:
        return braces.items[0]
    return deduce_list("std::initializer_list", braces.items).convert(run, braces)


def set_aside(
    run: Machine, declaration: Node, declarator: Node, error: CppError, scope: Scope
) -> None:
    """Lets a global that cannot be evaluated fail only if it is used, where that is safe."""
    if scope.is_local or isinstance(error, BudgetError) or _may_have_effects(run, declaration):
        raise error
    home, last = home_of(layers(declarator)[1] or declarator, scope)
    if home:
        home.names[last] = Unavailable(error.again(row_of(declarator)))


def _may_have_effects(run: Machine, declaration: Node) -> bool:
    """Whether the initialiser could have had side effects, had it finished."""
    if has_word(declaration, b"constexpr"):
        return False
    run.spend(len(run.declared))
    words = [text(leaf) for leaf in leaves(declaration)]
    called = {word for word, following in pairwise(words) if following in ("(", "<")}
    if words.count("=") > 1 or not _ASSIGNMENTS.isdisjoint(words):
        return True
    return any(
        (isinstance(each, Function) and each.name in called)
        or (isinstance(each, ClassType) and each.name in words)
        or (
            isinstance(each, Variable)
            and isinstance(each.initial_value, Object)
            and each.name in words
        )
        for each in run.declared
    )
