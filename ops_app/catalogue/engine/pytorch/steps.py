"""Reads one implementation into steps: the meaning of its expressions and calls."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.syntax import excerpt, row_of, text
from ops_app.catalogue.engine.pytorch import aten, library
from ops_app.catalogue.engine.pytorch.functions import Function, Functions, best_fits, parameters_of
from ops_app.catalogue.engine.pytorch.schemas import Schema
from ops_app.catalogue.engine.pytorch.statements import Statements, operands_of, tuple_member
from ops_app.catalogue.engine.pytorch.terms import (
    ABSENT,
    FALSE,
    TRUE,
    UNKNOWN,
    Term,
    apply,
    bounded,
    choice,
    conjunction,
    constant,
    negation,
    parts,
    unknown,
    usually,
)
from ops_app.catalogue.engine.pytorch.values import Repository, Source, Step, StepKind
from traces_app.engine.inputs import parse_value

MAX_EXPRESSIONS = 50_000  # for one overload, with the functions that it calls

_LAUNCHES = re.compile(r"EXEC_(?!GET_MAX)\w*CMD\w*")
_IGNORED = re.compile(
    r"\w*WARN\w*|\w*_LOG\w*|FLOP_COUNT|\w+_ERROR|TORCH_INTERNAL_ASSERT\w*"
    r"|GetOpApi\w*|check_tensor|check_memory|CheckOut|CheckMemory|propagate_names\w*|compute_\w*names\w*"
)
_CASTS = ("to", "toType", "type_as", "npu_dtype_cast", "_npu_dtype_cast")
_LOGICAL = {"and": "&&", "or": "||"}
_SIGNS = ("==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%")
_TENSOR_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_RESULT_KINDS = {
    **dict.fromkeys(("new", "cast", "reinterpret", "member", "tensor"), "tensor"),
    **dict.fromkeys(("dtype", "result_type", "promote"), "dtype"),
    "list": "tensors",
    "sizes": "list",
    "item": "scalar",
    "scalar": "scalar",
}


class Scope(NamedTuple):
    """Where an implementation finds what it calls."""

    repository: Repository
    functions: Functions
    folders: re.Pattern[str]
    custom: Container[str]  # the names of torch_npu's own operators


class TooLongError(Exception):
    pass


class StepReader(Statements):
    def __init__(self, scope: Scope, schema: Schema) -> None:
        super().__init__()
        self.scope = scope
        self.schema = schema
        self.steps: list[Step] = []
        self._kinds = {parameter.name: parameter.kind for parameter in schema.parameters}
        self._lambdas: list[Function] = []
        self._budget = MAX_EXPRESSIONS

    def read(self, function: Function) -> None:
        self.enter(function, [Term("argument", name) for name in self._kinds])

    def note(self, kind: StepKind, name: str, line: int, arguments: Sequence[Term] = ()) -> None:
        when = tuple(dict.fromkeys(term for term in self.path if term != TRUE))
        if FALSE not in when:
            source = Source(self.scope.repository, self.frame.function.file, line)
            self.steps.append(Step(kind, name, source, when, tuple(map(bounded, arguments))))

    def note_unread(self, name: str, line: int) -> None:
        self.note("unread", name, line)

    def kind_of(self, term: Term) -> str:
        """The term's kind, such as "tensor" or "dtype", or "" if it is not known."""
        if term.op == "argument":
            return self._kinds[str(term.value)]
        if term.op == "constant":
            is_text = isinstance(term.value, str)
            return ("dtype" if str(term.value).startswith("DT_") else "other") if is_text else ""
        if term.op == "?":
            return self.kind_of(term.operands[1]) or self.kind_of(term.operands[2])
        if term.op in ("view", "host", "device", "or_else"):
            return self.kind_of(term.operands[0]) or self.kind_of(term.operands[-1])
        if term.op == "member" and self.kind_of(term.operands[0]) != "tensors":
            return ""
        return _RESULT_KINDS.get(term.op, "")

    def value(self, node: Node | None) -> Term:
        if node is None:
            return UNKNOWN
        self._budget -= 1
        if self._budget < 0:
            raise TooLongError
        reader = getattr(self, f"_read_{node.type}", None)
        term: Term = reader(node) if reader else UNKNOWN
        return unknown(excerpt(node)) if term == UNKNOWN else term

    def _field(self, node: Node, name: str) -> Term:
        return self.value(node.child_by_field_name(name))

    def _read_identifier(self, node: Node) -> Term:
        name = text(node)
        if known := self.frame.variables.get(name) or library.named_constant(name):
            return known
        return self.value(self.scope.functions.file(self.frame.function.file).constants.get(name))

    _read_qualified_identifier = _read_identifier

    def _read_number_literal(self, node: Node) -> Term:
        number = parse_value(text(node).rstrip("fFuUlL"))
        return constant(number) if isinstance(number, int | float) else UNKNOWN

    def _read_string_literal(self, node: Node) -> Term:
        return constant(text(node).strip('"')[:80])

    def _read_true(self, node: Node) -> Term:
        return constant(node.type == "true")

    _read_false = _read_true

    def _read_null(self, _: Node) -> Term:
        return ABSENT

    def _read_parenthesized_expression(self, node: Node) -> Term:
        return [UNKNOWN, *map(self.value, operands_of(node))][-1]

    _read_comma_expression = _read_pointer_expression = _read_parenthesized_expression

    def _read_cast_expression(self, node: Node) -> Term:
        return self._field(node, "value")

    def _read_initializer_list(self, node: Node) -> Term:
        return apply("tuple", *map(self.value, operands_of(node)))

    def _read_subscript_expression(self, node: Node) -> Term:
        subject = self._field(node, "argument")
        kind = self.kind_of(subject)
        if kind == "list":
            index = self.value(next(iter(operands_of(node.child_by_field_name("indices"))), None))
            if subject.op == "sizes":
                return apply("size", *subject.operands, index)
            return apply("element", subject, index)
        return (
            apply("member" if kind == "tensors" else "view", subject)
            if "tensor" in kind
            else UNKNOWN
        )

    def _read_unary_expression(self, node: Node) -> Term:
        operand = self._field(node, "argument")
        if node.children[0].type == "-" and isinstance(operand.value, int | float):
            return constant(-operand.value) if operand.op == "constant" else UNKNOWN
        return negation(operand) if node.children[0].type in ("!", "not") else UNKNOWN

    def _read_conditional_expression(self, node: Node) -> Term:
        condition = self._field(node, "condition")
        with self.assuming(condition):
            then = self._field(node, "consequence")
        with self.assuming(negation(condition)):
            return choice(condition, then, self._field(node, "alternative"))

    def _read_binary_expression(self, node: Node) -> Term:
        sign = text(node.child_by_field_name("operator") or node)
        sign = _LOGICAL.get(sign, sign)
        left = self._field(node, "left")
        if sign in ("&&", "||"):
            with self.assuming(left if sign == "&&" else negation(left)):
                right = self._field(node, "right")
            if sign == "&&":
                return bounded(conjunction(left, right))
            if "constant" in (left.op, right.op):
                return negation(conjunction(negation(left), negation(right)))
            return bounded(apply("||", left, right))
        right = self._field(node, "right")
        if sign in _TENSOR_OPERATORS and self.kind_of(left) == "tensor":
            return self._call_operator(f"aten::{_TENSOR_OPERATORS[sign]}", [left, right], node)
        if sign == "+" and self.kind_of(left) == "tensors":
            return left  # a pointer into a list
        if left.op in ("numel", "size", "length") and right == constant(0):
            return _compared_with_zero(sign, left)
        is_open = sign not in _SIGNS or "unknown" in (left.op, right.op)
        return UNKNOWN if is_open else bounded(apply(sign, left, right))

    def _read_assignment_expression(self, node: Node) -> Term:
        value, target = self._field(node, "right"), text(node.children[0])
        if target.startswith("std::tie("):
            self.unpack(re.findall(r"[\w:]+", target)[1:], value)
        elif target.isidentifier():
            if node.children[1].type == "=":
                self.frame.variables[target] = value
            elif self.kind_of(self.frame.variables.get(target, UNKNOWN)) != "tensor":
                self.frame.variables[target] = unknown(target)
        return value

    def _read_update_expression(self, node: Node) -> Term:
        self.frame.variables[text(node).strip("+- ")] = UNKNOWN
        return UNKNOWN

    def _read_lambda_expression(self, node: Node) -> Term:
        parameters = parameters_of(node.child_by_field_name("declarator"))
        body = node.child_by_field_name("body") or node
        self._lambdas.append(
            Function("lambda", "", self.frame.function.file, parameters, body, TRUE)
        )
        return Term("lambda", len(self._lambdas) - 1)

    def _read_call_expression(self, node: Node) -> Term:
        callee = node.children[0]
        nodes = operands_of(node.child_by_field_name("arguments"))
        if callee.type == "field_expression":
            name = text(callee.children[-1]).partition("<")[0]
            operands = [self._field(callee, "argument"), *map(self.value, nodes)]
            return self._call_method(name, operands, node)
        if callee.type == "lambda_expression":
            return self._call_lambda(self.value(callee), [self.value(each) for each in nodes])
        scope, _, name = text(callee).partition("<")[0].strip().rpartition("::")
        if _IGNORED.fullmatch(name) or scope.endswith("op_infer"):
            return UNKNOWN
        if re.fullmatch(r"DO_\w*COMPAT\w*", name) and nodes:
            return self._fall_back(nodes[0], nodes[-1])
        if _LAUNCHES.fullmatch(name) and nodes:
            arguments = [self.value(each) for each in nodes[1:]]
            kind: StepKind = "api" if text(nodes[0]).startswith("aclnn") else "unread"
            self.note(kind, text(nodes[0]), row_of(node) + 1, arguments)
            return UNKNOWN
        if name.startswith("TORCH_CHECK") and nodes:
            return self._check(self.value(nodes[0]), node)
        return self._call_function(scope, name, [self.value(each) for each in nodes], node)

    def _fall_back(self, api: Node, fallback: Node) -> Term:
        """What runs on a CANN that lacks the API. It is of interest if it is another API."""
        if not text(fallback).startswith("acl_op::"):
            with self.assuming(usually(f"lacks_{text(api)}", False)):
                self.value(fallback)
        return UNKNOWN

    def _check(self, condition: Term, node: Node) -> Term:
        """Notes a TORCH_CHECK of a dtype or the chip. Other checks would fail on a CPU too."""
        deciding = self.path[-1] if condition == FALSE else condition
        if any(part.op in ("dtype", "chip") for part in parts(deciding)):
            message = re.search(r'"((?:[^"\\]|\\.)*)"', text(node))
            with self.assuming(negation(condition)):
                self.note("refusal", message[1][:200] if message else "", row_of(node) + 1)
        return UNKNOWN

    def _call_lambda(self, term: Term, operands: Sequence[Term]) -> Term:
        return self.enter(self._lambdas[int(term.value or 0)], operands, self.frame.variables)[0]

    def _call_method(self, name: str, operands: Sequence[Term], node: Node) -> Term:
        subject = operands[0]
        if name in ("push_back", "emplace_back") and len(operands) == 2:
            holder = text(node.children[0].children[0])
            is_tensor = self.kind_of(operands[1]) == "tensor"
            self.frame.variables[holder] = apply("list", operands[1]) if is_tensor else UNKNOWN
            return UNKNOWN
        if name == "Name" and len(operands) == 2:
            self.note("acl_op", str(operands[1].value or ""), row_of(node) + 1)
            return UNKNOWN
        if name in _CASTS and len(operands) > 1:
            return self._cast("aten::_to_copy", operands, node)
        if known := library.known_call(name, operands, self.kind_of, is_method=True):
            return UNKNOWN if subject.op == "unknown" and known.operands == (subject,) else known
        if self.kind_of(subject) == "tensor" and aten.is_computation(name):
            return self._call_operator(f"aten::{name}", operands, node)
        return self._view(name, operands)

    def _view(self, name: str, operands: Sequence[Term]) -> Term:
        name = name.removesuffix("_symint")
        if not operands or not aten.is_view(name) or self.kind_of(operands[0]) != "tensor":
            return UNKNOWN
        reinterprets = re.search("real|imag|complex|indices", name) or any(
            self.kind_of(each) == "dtype" for each in operands
        )
        return apply("new", UNKNOWN) if reinterprets else apply("view", operands[0])

    def _call_function(self, scope: str, name: str, operands: Sequence[Term], node: Node) -> Term:
        if (local := self.frame.variables.get(name)) and local.op == "lambda":
            return self._call_lambda(local, operands)
        if name in ("static_cast", "const_cast", "optional", "Scalar", "Tensor") and operands:
            return operands[0]
        if name in ("make_tuple", "tie", "tuple", "make_pair", "forward_as_tuple"):
            return apply("tuple", *operands)
        if (index := re.match(r"std::get<(\d)>", text(node.children[0]))) and operands:
            return tuple_member(operands[0], int(index[1]))
        if name in _CASTS and len(operands) > 1:
            return self._cast("npu::_npu_dtype_cast", operands, node)
        bare = name.removesuffix("_symint")
        if known := library.known_call(bare, operands, self.kind_of, is_method=False):
            return known
        if scope == "acl_op" and "aclops" not in self.frame.function.file:
            self.note("acl_op", name, row_of(node) + 1)
            return UNKNOWN
        if functions := self._definitions(scope, name, operands):
            return self._inline(functions, operands, node)
        return self._call_external(scope, bare, operands, node)

    def _definitions(self, scope: str, name: str, operands: Sequence[Term]) -> list[Function]:
        if scope.startswith(("at::", "c10", "std")) or scope == "at" or "custom_ops" in scope:
            return []
        kinds = [self.kind_of(each) for each in operands]
        functions = self.scope.functions
        for found in (
            functions.file(self.frame.function.file).functions.get(name, []),
            functions.named(name, self.scope.folders),
        ):
            is_member = scope.endswith("Functions")
            owned = [each for each in found if not is_member or scope.endswith(each.owner)]
            active = [frame.function for frame in self.frames]
            if fits := best_fits([each for each in owned if each not in active], kinds):
                fits = [each for each in fits if each.guard == self.frame.function.guard] or fits
                return list({each.guard: each for each in reversed(fits)}.values())
        return []

    def _inline(self, functions: Sequence[Function], operands: Sequence[Term], node: Node) -> Term:
        result = None
        for function in functions:
            value, variables = self.enter(function, operands)
            result = choice(function.guard, value, result) if result else value
            passed = operands_of(node.child_by_field_name("arguments"))
            for parameter, argument in zip(function.parameters, passed, strict=False):
                if parameter.is_written and argument.type == "identifier":
                    self.frame.variables[text(argument)] = variables.get(parameter.name, UNKNOWN)
        return result or UNKNOWN

    def _call_external(self, scope: str, name: str, operands: Sequence[Term], node: Node) -> Term:
        """A function whose source is not at hand."""
        line, base = row_of(node) + 1, re.sub(r"_outf?$", "", name)
        for operand in operands:
            if operand.op == "lambda":
                with self.assuming(unknown(name)):
                    self._call_lambda(operand, [])
        if base in self.scope.custom and scope != "at":
            return self._call_operator(f"npu::{base}", operands, node)
        if scope in ("at", "op_api", "op_plugin") and aten.is_computation(base):
            # at::x_out takes its result first, and its dtype is not that of an input.
            inputs = operands[1:] if scope == "at" and name.endswith("_out") else operands
            return self._call_operator(f"aten::{base}", inputs, node)
        if scope == "at::native" and (aten.is_computation(base) or re.search("_slow|_cpu", name)):
            self.note("cpu" if any(map(_is_on_host, operands)) else "generic", name, line)
        return self._view(name, operands)

    def _call_operator(self, name: str, operands: Sequence[Term], node: Node) -> Term:
        bare = name.partition("::")[2]
        tensors = [each for each in operands if self.kind_of(each).startswith("tensor")]
        if library.CPU in operands or (tensors and _is_on_host(tensors[0])):
            if bare.rstrip("_") == self.schema.name.rstrip("_") or "::" in text(node.children[0]):
                self.note("cpu", name, row_of(node) + 1)
            return apply("host", apply("new", UNKNOWN))
        self.note("call", name, row_of(node) + 1, operands)
        if re.fullmatch(r"(new_)?(zeros|ones|full)(_like)?|scalar_tensor", bare) and operands:
            return library.allocation(operands, self.kind_of)
        keeps_dtype = re.fullmatch(r"\w*[^_]_|clone|repeat|flip|index_select|gather", bare)
        return apply("view", operands[0]) if keeps_dtype and operands else apply("new", UNKNOWN)

    def _cast(self, operator: str, operands: Sequence[Term], node: Node) -> Term:
        tensor, *rest = operands
        if library.CPU in rest or "CPU" in str(rest[0].value):
            return apply("host", tensor)
        targets = [each for each in rest if self.kind_of(each) in ("dtype", "tensor")]
        if not targets and (
            rest[0].op == "place" or "device" in str(rest[0].value) or rest[0] == library.NPU
        ):
            return apply("device", tensor.operands[0] if tensor.op == "host" else tensor)
        dtype = apply("dtype", (targets or rest)[0])
        if _is_on_host(tensor):
            return apply("host", apply("cast", tensor, dtype))
        differs = bounded(apply("!=", apply("dtype", tensor), dtype))
        with self.assuming(conjunction(apply("is_npu", tensor), differs)):
            self.note("call", operator, row_of(node) + 1, [tensor, dtype])
        return bounded(apply("cast", tensor, dtype))


def _is_on_host(term: Term) -> bool:
    return _is_on_host(term.operands[0]) if term.op == "view" else term.op == "host"


def _compared_with_zero(sign: str, count: Term) -> Term:
    """`x.numel() == 0` becomes `is_empty(x)`, which can be decided without a shape."""
    is_empty = apply("is_empty", count.operands[0])
    if count.op == "size":
        is_empty = conjunction(is_empty, apply("==", count, constant(0)))
    outcomes = {"==": is_empty, "<=": is_empty, "!=": negation(is_empty), ">": negation(is_empty)}
    return outcomes.get(sign, UNKNOWN)
