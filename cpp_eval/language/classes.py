"""Reading the definition of a class."""

from tree_sitter import Node

from cpp_eval.errors import BudgetError, CppError
from cpp_eval.host import HostClass
from cpp_eval.language.declarations import define_function
from cpp_eval.language.declarators import function_layer, layers, resolve_type
from cpp_eval.language.instances import ClassType, Field, Methods
from cpp_eval.language.names import name_and_arguments, split_name
from cpp_eval.language.overloads import in_template
from cpp_eval.language.variables import define_variable, set_aside
from cpp_eval.machine import Machine, expression
from cpp_eval.scope import Scope
from cpp_eval.syntax import child_of_type, field, has_word, text, unsupported
from cpp_eval.values import Type


@expression("class_specifier", "struct_specifier")
def _class(run: Machine, node: Node, scope: Scope) -> object:
    """If the class cannot be evaluated, the error is deferred until an object is created."""
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if body is None:
        return run.evaluate(field(node, "name"), scope)
    defined = ClassType(name_and_arguments(name)[0] if name else "class", node, scope)
    scope.names[defined.name] = defined
    run.declared.append(defined)
    try:
        for base in _bases(run, node, scope):
            defined.add_base(base)
        for member in body.named_children:
            _add_member(run, defined, member)
    except BudgetError:
        raise
    except CppError as error:
        defined.obstacle = error
    return defined


def _bases(run: Machine, node: Node, scope: Scope) -> list[Type]:
    clause = child_of_type(node, "base_class_clause")
    if clause is None:
        return []
    names = [child for child in clause.named_children if child.type != "access_specifier"]
    bases = [resolve_type(run, name, scope) for name in names]
    # A compiler does not look for bare names in a base that depends on template arguments.
    if in_template(node) and any("<" in text(name) or text(name) in scope.names for name in names):
        raise unsupported(clause)
    if has_word(clause, b"virtual") or not all(isinstance(b, ClassType | HostClass) for b in bases):
        raise unsupported(clause)
    return bases


def _add_member(run: Machine, owner: ClassType, node: Node) -> None:
    if node.type == "field_declaration":
        _add_fields(run, owner, node)
    elif node.type == "using_declaration":
        path = split_name(node.named_children[-1].text or b"")
        if len(path) < 2 or isinstance(owner.members.member(path[-1]), Methods):
            raise unsupported(node)
        owner.inherits_constructors |= path[-1] == path[-2]
    elif node.type == "friend_declaration":
        if function := child_of_type(node, "function_definition"):
            define_function(run, function, owner.members.parent or owner.members)
    else:
        run.execute(node, owner.members)


def _add_fields(run: Machine, owner: ClassType, node: Node) -> None:
    declarators = node.children_by_field_name("declarator")
    if not declarators:
        run.execute(field(node, "type"), owner.members)
    if child_of_type(node, "bitfield_clause"):
        raise unsupported(node)
    for declarator in declarators:
        following = declarator.next_named_sibling
        default = following if following in node.children_by_field_name("default_value") else None
        wrappers, name = layers(declarator)
        if function_layer(declarator):
            define_function(run, node, owner.members)
        elif not has_word(node, b"static"):
            member = Field(text(name or declarator), node, wrappers, default)
            owner.fields.append(member)
            owner.members.names[member.name] = member
        elif default or has_word(node, b"inline"):
            try:
                base = resolve_type(run, field(node, "type"), owner.members)
                define_variable(run, node, base, declarator, default, owner.members)
            except CppError as error:
                set_aside(run, node, declarator, error, owner.members)
