"""Compiles names, operators and assignments."""

from tree_sitter import Node

from cpp_eval.language.literals import number_value
from cpp_eval.symbolic.atoms import FALSE, FREE, TRUE, Items, Pointer, Record, Unknown
from cpp_eval.symbolic.containers import element, entry, items, member, size
from cpp_eval.symbolic.declarations import (
    Function,
    Global,
    Names,
    names_of,
    template_arguments,
    type_of,
)
from cpp_eval.symbolic.diagrams import Atom, Value, constant
from cpp_eval.symbolic.functions import overloads
from cpp_eval.symbolic.logic import project, select
from cpp_eval.symbolic.objects import cast, convert, initial_value
from cpp_eval.symbolic.operators import BINARY, as_bool, negation
from cpp_eval.symbolic.run import Expression, Run
from cpp_eval.symbolic.scope import ADDRESSES, EXPRESSIONS, THIS, Scope, fixed
from cpp_eval.syntax import child_of_type, field, has_word, text

_WORDS = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "bitand": "&", "bitor": "|"}
_NAMES = "identifier qualified_identifier type_identifier template_function"
CASTS = ("static_cast", "const_cast", "reinterpret_cast", "dynamic_cast")

EXPRESSIONS.of("true")(lambda scope, node: fixed(TRUE))
EXPRESSIONS.of("false null nullptr")(lambda scope, node: fixed(FALSE))
EXPRESSIONS.of("char_literal concatenated_string raw_string_literal")(
    lambda scope, node: fixed(FREE)
)
EXPRESSIONS.of("string_literal")(lambda scope, node: fixed(constant(node.text)))
EXPRESSIONS.of("this")(lambda scope, node: _this)
EXPRESSIONS.of("parenthesized_expression")(lambda s, node: s.expression(node.named_children[0]))
EXPRESSIONS.of("type_descriptor")(lambda scope, node: scope.expression(field(node, "type")))
ADDRESSES.of("parenthesized_expression")(lambda s, node: s.address(node.named_children[0]))
ADDRESSES.of("cast_expression")(lambda scope, node: scope.address(field(node, "value")))


def _this(run: Run) -> Value:
    return run.cells.get(run.frame + THIS, FREE)


def _sign(node: Node) -> str:
    sign = field(node, "operator").type
    return _WORDS.get(sign, sign)


@EXPRESSIONS.of("number_literal")
def _number(scope: Scope, node: Node) -> Expression:
    try:
        number = number_value(text(node))
    except (ValueError, ArithmeticError):
        return fixed(FREE)
    return fixed(constant(int(number)) if isinstance(number, int) else FREE)


@EXPRESSIONS.of("sizeof_expression")
def _sizeof(scope: Scope, node: Node) -> Expression:
    """Every entry counts as one byte, so `sizeof(a) / sizeof(a[0])` is right. All else is free."""
    parent, operand = node.parent, node.child_by_field_name("value")
    if operand and child_of_type(node, "..."):
        pack = scope.expression(operand)
        return lambda run: size(pack(run))
    if parent and parent.type == "binary_expression" and _sign(parent) == "/":
        left, right = field(parent, "left"), field(parent, "right")
        if left.type == right.type and node == right:
            return fixed(TRUE)
        if left.type == right.type and (operand := operand or node.child_by_field_name("type")):
            array = scope.expression(operand)
            return lambda run: size(array(run))
    return fixed(FREE)


@EXPRESSIONS.of(_NAMES)
def _name(scope: Scope, node: Node) -> Expression:
    names = names_of(node)
    local = scope.local(names[0]) if len(names) == 1 else None
    if local and not local.type.is_alias:
        slot, unset = local.slot, constant(Unknown(names[0], scope.place(node)))
        return lambda run: run.cells.get(run.frame + slot, unset)
    if address := _name_address(scope, node):
        return lambda run: run.load(address(run))
    if found := _global(scope, names):
        return fixed(_evaluated(scope, found))
    if known := scope.library.constant(names):
        return fixed(known)
    return _function_value(scope, node)


def _function_value(scope: Scope, node: Node) -> Expression:
    names = names_of(node)
    declared = scope.find(names, Function)
    defined = overloads(scope, names[-1:], declared)
    if len(defined) != 1:  # code tests a weak symbol, which an installation may or may not have
        return fixed(FREE if declared and not defined else scope.unknown(node))
    template = list(map(scope.expression, template_arguments(node)))
    return lambda run: constant(defined[0]._replace(template=tuple(e(run) for e in template)))


def _global(scope: Scope, names: Names) -> Global | None:
    found = scope.find(names, Global)
    return next((e for e in found if e.initialiser or not has_word(e.node, b"extern")), None)


def _evaluated(scope: Scope, found: Global) -> Value:
    """Its value at the start of a run. Earlier calls may have changed a number, so that is free."""
    if found.value is None:
        found.value = constant(Unknown(found.name, found.place))  # in case it refers to itself
        home, run = Scope(scope.project, found.module, found.scope), Run()
        is_first = found.offset is not None and not found.initialiser
        value = FALSE if is_first else initial_value(run, home, found.type, found.initialiser)
        if found.offset:
            value = BINARY["+"][value, constant(found.offset)]
        is_variable = found.offset is None and not found.type.is_const
        if is_variable and isinstance(value.only, int):
            value = FREE
        elif is_variable and not found.initialiser and isinstance(value.only, Items):
            value = found.value  # code that is not followed may fill it
        found.value = value
    return found.value


@ADDRESSES.of("identifier")
def _name_address(scope: Scope, node: Node) -> Expression | None:
    name = text(node)
    if local := scope.local(name):
        slot = local.slot
        if local.type.is_alias:
            return lambda run: run.cells.get(run.frame + slot, FREE)
        return lambda run: constant(Pointer(run.frame + slot))
    if declared := scope.field(name):
        if declared.type.is_alias:
            return lambda run: member(run.load(_this(run)), name)
        return lambda run: inside(_this(run), name)
    found = _global(scope, (name,))
    if found is None or found.type.is_const or found.offset is not None:
        return None
    cell, initial = -id(found), _evaluated(scope, found)

    def global_address(run: Run) -> Value:
        run.cells.setdefault(cell, run.globals.setdefault(cell, initial))
        return constant(Pointer(cell))

    return global_address


def inside(pointer: Value, step: str | Value) -> Value:
    """The address of a member or an entry."""

    def of(atom: Atom) -> Value:
        return (
            constant(Pointer(atom.cell, (*atom.path, step))) if isinstance(atom, Pointer) else FREE
        )

    return project(pointer, of)


def object_address(scope: Scope, node: Node) -> Expression:
    """A pointer to the object that is `node`, or that `node` points to."""
    address, value = scope.address(node), scope.expression(node)

    def locate(run: Run) -> Value:
        held = value(run)
        if any(isinstance(atom, Pointer) for atom in held.atoms):
            return held
        return address(run) if address else run.allocate(held)

    return locate


@EXPRESSIONS.of("field_expression")
def _member(scope: Scope, node: Node) -> Expression:
    owner, name = scope.expression(field(node, "argument")), text(field(node, "field"))
    return lambda run: member(run.load(owner(run)), name)


@ADDRESSES.of("field_expression")
def _member_address(scope: Scope, node: Node) -> Expression:
    owner, name = object_address(scope, field(node, "argument")), text(field(node, "field"))
    return lambda run: inside(owner(run), name)


def _index(scope: Scope, node: Node) -> Expression:
    indices = field(node, "indices").named_children
    return scope.expression(indices[0]) if indices else fixed(FREE)


@EXPRESSIONS.of("subscript_expression")
def _subscript(scope: Scope, node: Node) -> Expression:
    container, index = scope.expression(field(node, "argument")), _index(scope, node)
    return lambda run: element(run.load(container(run)), index(run))


@ADDRESSES.of("subscript_expression")
def _entry_address(scope: Scope, node: Node) -> Expression:
    container, index = object_address(scope, field(node, "argument")), _index(scope, node)
    return lambda run: inside(container(run), index(run))


@EXPRESSIONS.of("pointer_expression")
def _indirection(scope: Scope, node: Node) -> Expression:
    operand = field(node, "argument")
    if _sign(node) == "&" and (address := scope.address(operand)):
        return address
    value = scope.expression(operand)
    return value if _sign(node) == "&" else lambda run: run.load(value(run))


@ADDRESSES.of("pointer_expression")
def _referent_address(scope: Scope, node: Node) -> Expression | None:
    return object_address(scope, field(node, "argument")) if _sign(node) == "*" else None


@ADDRESSES.of("call_expression")
def _call_address(scope: Scope, node: Node) -> Expression | None:
    name, arguments = names_of(field(node, "function"))[-1], field(node, "arguments").named_children
    return scope.address(arguments[0]) if name in CASTS and arguments else None


@EXPRESSIONS.of("unary_expression")
def _unary(scope: Scope, node: Node) -> Expression:
    sign, operand = _sign(node), scope.expression(field(node, "argument"))
    if sign == "!":
        return lambda run: negation(run.tested(operand(run)))
    if sign == "-":
        return lambda run: BINARY["-"][FALSE, operand(run)]
    return operand if sign == "+" else lambda run: BINARY["^"][operand(run), FREE]


@EXPRESSIONS.of("binary_expression")
def _binary(scope: Scope, node: Node) -> Expression:
    sign, left = _sign(node), scope.expression(field(node, "left"))
    effects = scope.effects
    right = scope.expression(field(node, "right"))
    if sign in ("&&", "||"):

        def truth(run: Run) -> Value:
            return as_bool(run.tested(right(run)))

        a, b = (truth, fixed(FALSE)) if sign == "&&" else (fixed(TRUE), truth)
        return _choice(scope, node, left, a, b, has_effects=scope.effects > effects)
    if sign not in BINARY:
        return fixed(scope.unknown(node))
    operation = BINARY[sign]
    return lambda run: operation[left(run), right(run)]


@EXPRESSIONS.of("conditional_expression")
def _conditional(scope: Scope, node: Node) -> Expression:
    condition = scope.expression(field(node, "condition"))
    effects = scope.effects
    a, b = (scope.expression(field(node, name)) for name in ("consequence", "alternative"))
    return _choice(scope, node, condition, a, b, has_effects=scope.effects > effects)


def _choice(
    scope: Scope, node: Node, condition: Expression, a: Expression, b: Expression, has_effects: bool
) -> Expression:
    place = scope.place(node)

    def choose(run: Run) -> Value:
        value = condition(run)
        if value is TRUE or value is FALSE:
            return a(run) if value is TRUE else b(run)
        if has_effects:
            return run.choose(value, a, b, place)
        return select[run.tested(value), a(run), b(run)]

    return choose


@EXPRESSIONS.of("comma_expression")
def _comma(scope: Scope, node: Node) -> Expression:
    left, right = (scope.expression(field(node, side)) for side in ("left", "right"))
    return lambda run: (left(run), right(run))[1]


@EXPRESSIONS.of("cast_expression")
def _cast(scope: Scope, node: Node) -> Expression:
    kind, value = type_of(field(node, "type")), scope.expression(field(node, "value"))
    return lambda run: cast(run, scope, kind, value(run))


@EXPRESSIONS.of("initializer_list")
def _braces(scope: Scope, node: Node) -> Expression:
    children = node.named_children
    if children and children[0].type == "initializer_pair":
        named = {
            text(each.children[0]).strip(". "): scope.expression(each.children[-1])
            for each in children
        }
        return lambda run: constant(Record(None, {name: e(run) for name, e in named.items()}))
    entries = list(map(scope.expression, children))
    return lambda run: items([each(run) for each in entries])


@EXPRESSIONS.of("compound_literal_expression")
def _literal(scope: Scope, node: Node) -> Expression:
    specifier, value = node.children[0], scope.expression(field(node, "value"))
    kind = type_of(None if specifier.is_missing else node.child_by_field_name("type"))
    return lambda run: convert(run, scope, kind, value(run))


@EXPRESSIONS.of("assignment_expression")
def _assignment(scope: Scope, node: Node) -> Expression:
    target, sign = field(node, "left"), _sign(node)[:-1]
    source = field(node, "right")
    value = scope.expression(source)
    scope.effects += 1
    if target.type == "call_expression" and names_of(field(target, "function"))[-1] == "tie":
        return _unpacking(
            list(map(scope.address, field(target, "arguments").named_children)), value
        )
    address = scope.address(target)
    if address is None:
        return fixed(scope.unknown(node)) if target.type == "template_function" else value
    if sign not in ("", "&", "|") or (
        source.type == "binary_expression"
        and _sign(source) in "+-*/"
        and text(target) in text(source)
    ):
        scope.counters.append(address)
    local = scope.local(text(target))

    def assign(run: Run) -> Value:
        new, pointer = value(run), address(run)
        if sign:
            new = BINARY[sign][run.load(pointer), new]
        elif local:
            new = convert(run, scope, local.type, new)
        run.store(pointer, new)
        return new

    return assign


def _unpacking(addresses: list[Expression | None], value: Expression) -> Expression:
    def unpack(run: Run) -> Value:
        whole = value(run)
        for index, address in enumerate(addresses):
            if address:
                run.store(address(run), entry(whole, constant(index)))
        return whole

    return unpack


@EXPRESSIONS.of("update_expression")
def _update(scope: Scope, node: Node) -> Expression:
    address, operation = scope.address(field(node, "argument")), BINARY[_sign(node)[0]]
    if address is None:
        return fixed(FREE)
    scope.effects += 1
    scope.counters.append(address)
    is_postfix = node.children[0].is_named

    def update(run: Run) -> Value:
        pointer = address(run)
        old = run.load(pointer)
        run.store(pointer, new := operation[old, TRUE])
        return old if is_postfix else new

    return update
