"""Turns a call into nodes. Spellings that compute the same become the same nodes here."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from rules_app.advisor.engine.graph import shapes
from rules_app.advisor.engine.graph.nodes import (
    CAST,
    INPUT,
    ONE,
    PARTS,
    PERMUTE,
    PRODUCT,
    RESHAPE,
    SUM,
    UNKNOWN,
    VIEWS,
    ZERO,
    Node,
    Number,
    Shape,
)
from rules_app.engine.dataflow.patterns import POWERS
from traces_app.engine.inputs import SCALAR_TYPES

Arguments = Sequence[object]  # a Node, a list of them, a constant, None or UNKNOWN
MAX_PARTS = 8  # a split into more is of no interest to a pattern

SYNONYMS = {
    "multiply": "mul",
    "divide": "div",
    "true_divide": "div",
    "subtract": "sub",
    "negative": "neg",
    "concat": "cat",
    "concatenate": "cat",
    "mm": "matmul",
    "bmm": "matmul",
    "addmm": "baddbmm",
    "swapaxes": "transpose",
    "_softmax": "softmax",
    "_safe_softmax": "softmax",
    "_log_softmax": "log_softmax",
    "_to_copy": "to",
    "type_as": "to",
    "clip": "clamp",
    "logical_not": "bitwise_not",
    "split_with_sizes": "split",
    "native_dropout": "dropout",
    "norm": "linalg_vector_norm",
    "linalg_norm": "linalg_vector_norm",
}
RESHAPES = ("view", "reshape", "_unsafe_view", "view_as", "reshape_as", "flatten", "unflatten")


def plain_name(name: str) -> str:
    """A call that writes in place gives a new value, so add_ is add."""
    bare = name.removeprefix("aten::")
    bare = bare if bare.endswith("__") else bare.removesuffix("_")
    return SYNONYMS.get(bare, bare)


def flattened(arguments: Arguments) -> list[object]:
    return [item for each in arguments for item in (each if isinstance(each, list) else (each,))]


class Lowering:
    """Each method gives the call's outputs, or None if its arguments are not of the usual kind."""

    def __init__(self) -> None:
        self.row = 0
        self.rows: dict[str, list[int]] = defaultdict(list)  # those that apply each operator

    def lower(self, name: str, arguments: Arguments, outputs: int = 1) -> list[Node]:
        method = METHODS.get(name)
        try:
            lowered = method and method(self, name, arguments)
            return lowered or self.other(name, arguments, outputs)
        except (LookupError, ValueError, ArithmeticError, TypeError):
            return []  # the arguments do not fit the shapes, so the call failed or was misread

    def other(self, name: str, arguments: Arguments, outputs: int) -> list[Node]:
        flat = flattened(arguments)
        first = next((each for each in flat if isinstance(each, Node)), None)
        shape = shapes.result_shape(name, first, arguments[1:]) if first else None
        # A view or a sum with unusual arguments must not pass for the usual one.
        operator = INPUT if name in (*VIEWS, "sum") and (name in METHODS or not first) else name
        nodes = [self.apply(operator, flat, shape) for _ in range(2 if name == "topk" else outputs)]
        for at, node in enumerate(nodes):
            node.output, node.dtype = at, None
        return nodes

    def apply(self, operator: str, arguments: Arguments, shape: Shape | None) -> Node:
        arguments = flattened(arguments)
        operands = tuple(each for each in arguments if isinstance(each, Node))
        dtype = operands[0].dtype if operands else None
        node = Node(operator, operands, shape, dtype, self.row, tuple(arguments))
        node.heads = frozenset((operator, "mean") if operator == "sum" else (operator,))
        for head in node.heads:
            self.rows[head].append(self.row)
        if node.is_transparent:
            node.heads = node.heads.union(*(source.node.heads for source in node.sources))
        return node

    # Arithmetic

    def combine(self, operator: str, *parts: tuple[object, float]) -> Node:
        """Beside a tensor with axes, one with none is a number of unknown value."""
        has_axes = any(isinstance(part, Node) and part.shape != () for part, _ in parts)
        operands, weights = [], []
        constant = ONE if operator == PRODUCT else ZERO
        for part, weight in parts:
            if isinstance(part, Node) and not (has_axes and part.shape == ()):
                operands.append(part)
                weights.append(weight)
            elif operator == PRODUCT:
                is_known = isinstance(part, int | float)
                constant = constant.times(Number(part if is_known else 1, is_known).power(weight))  # type: ignore[arg-type]
            elif isinstance(part, int | float):
                constant = constant.plus(Number(part * weight))
            else:
                constant = constant.plus(Number(0, is_known=False))
        shape = shapes.broadcast(*(operand.shape for operand in operands))
        node = Node(operator, tuple(operands), shape, shapes.promoted(operands), self.row)
        node.weights, node.constant = tuple(weights), constant
        node.heads = node.heads.union(*(s.node.heads for each in operands for s in each.sources))
        return node

    def arithmetic(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "mul", a, b:
                return [self.combine(PRODUCT, (a, 1), (b, 1))]
            case ("div", a, b) | ("div", a, b, None):
                return [self.combine(PRODUCT, (a, 1), (b, -1))]
            case "neg", a:
                return [self.combine(PRODUCT, (a, 1), (-1, 1))]
            case "pow", Node() as a, int() | float() as exponent:
                return [self.combine(PRODUCT, (a, exponent))]
            case _, a if name in POWERS:
                return [self.combine(PRODUCT, (a, POWERS[name]))]
            case "add" | "sub", a, b, int() | float() as alpha:
                return [self.combine(SUM, (a, 1), (b, alpha if name == "add" else -alpha))]
            case "rsub", a, b, int() | float() as alpha:
                return [self.combine(SUM, (b, 1), (a, -alpha))]
            case "addcmul" | "addcdiv", a, b, c, int() | float() as value:
                product = self.combine(PRODUCT, (b, 1), (c, 1 if name == "addcmul" else -1))
                return [self.combine(SUM, (a, 1), (product, value))]
        return None

    def reduction(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "linalg_vector_norm", Node() as x, 2 | None, (int(),) as axes, keep, *_:
                squares = self.combine(PRODUCT, (x, 2))
                total = self.lower("sum", [squares, axes, keep])[0]
                return [self.combine(PRODUCT, (total, 0.5))]
            case "linalg_vector_norm", Node() as x, order, None | (), *_:
                return [self.apply(name, (x, order), ())]
            case "max", Node(), Node():
                return self.lower("maximum", arguments)
            case "mean" | "sum" | "amax" | "max", Node() as x, int(axis) | (int(axis),), keep, *_:
                axis = shapes.from_the_end(axis, x.shape)
                operator = "amax" if name == "max" else name
                node = self.apply(operator, (x, axis), shapes.with_axis(x.shape, axis, 1))
                return [node if keep else self.reshape(node, shapes.with_axis(x.shape, axis))]
        return None

    def activation(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "softmax" | "log_softmax", Node() as x, int(axis), *_:
                node = self.apply(name, (x, shapes.from_the_end(axis, x.shape)), x.shape)
                node.dtype = None
                return [node]
            case "gelu", Node() as x, *kind:
                return [self.apply(name, (x, (kind[0] or UNKNOWN) if kind else "none"), x.shape)]
            case "dropout", Node() as x, rate, is_training:
                if rate == 0 or is_training is False:
                    return [self.apply(CAST, (x,), x.shape)]
                return [self.apply(name, (x, rate), x.shape)]
        return None

    def masking(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "where", Node() as mask, fill, Node() as x if _is_scalar(fill):
                pass
            case "where", Node() as kept, Node() as x, fill if _is_scalar(fill):
                mask = self.apply("bitwise_not", (kept,), kept.shape)
            case ("maximum" | "clamp_min", Node() as x, fill) | ("clamp", Node() as x, fill, None):
                floor = UNKNOWN if isinstance(fill, Node) else fill
                return [self.apply("clamp_min", (x, floor), x.shape)] if _is_scalar(fill) else None
            case "masked_fill", Node() as x, Node() as mask, fill:
                pass
            case _:
                return None
        fill = UNKNOWN if isinstance(fill, Node) else fill
        return [self.apply("masked_fill", (x, mask, fill), shapes.broadcast(x.shape, mask.shape))]

    # Matrix products

    def matmul(self, a: Node, b: Node) -> Node:
        node = self.apply("matmul", (a, b), shapes.multiplied(a.shape, b.shape))
        node.dtype = None  # autocast may change it
        return node

    def contraction(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "matmul", Node() as a, Node() as b:
                return [self.matmul(a, b)]
            case "linear", Node() as x, Node() as weight, bias:
                product = self.matmul(x, self.permute(weight, (-1, -2)))
                return [self.combine(SUM, (product, 1), (bias, 1)) if bias else product]
            case "baddbmm", bias, Node() as a, Node() as b, int() | float() as beta, alpha:
                product = self.combine(PRODUCT, (self.matmul(a, b), 1), (alpha, 1))
                if beta not in (0, 1):
                    return None
                return [self.combine(SUM, (product, 1), (bias, 1)) if beta else product]
            case "einsum", str(equation), [Node() as a, Node() as b], *_:
                return self.einsum(equation, a, b)
        return None

    def einsum(self, equation: str, a: Node, b: Node) -> list[Node] | None:
        """One that is a batched matrix product, between permutations."""
        if a.shape is None or b.shape is None or "->" not in equation:
            return None
        hidden = "".join(map(str, range(len(a.shape) - equation.index(",") + 3)))
        if " " in equation:
            return self.einsum(equation.replace(" ", ""), a, b)
        left, right, result = equation.replace("...", hidden).replace("->", ",").split(",")
        sizes = dict(zip(left, a.shape, strict=True))
        if any(sizes.get(axis, size) != size for axis, size in zip(right, b.shape, strict=True)):
            return None
        batch = [axis for axis in result if axis in left and axis in right]
        own = (set(left) - set(right), set(left) - set(result), set(right) - set(left))
        if any(len(axes) != 1 for axes in own) or len({*left}) + len({*right}) != 2 * len(result):
            return None
        (row,), (inner,), (column,) = own

        def arranged(node: Node, old: Sequence[str], new: Sequence[str]) -> Node:
            return self.permute(node, tuple(old.index(axis) - len(old) for axis in new))

        product = self.matmul(
            arranged(a, left, [*batch, row, inner]), arranged(b, right, [*batch, inner, column])
        )
        return [arranged(product, [*batch, row, column], result)]

    # Views

    def cast(self, name: str, arguments: Arguments) -> list[Node] | None:
        x, *rest = arguments
        if not isinstance(x, Node):
            return None
        node = self.apply(CAST, (x,), x.shape)
        if name == "to":
            node.dtype = _target_dtype(rest, x.dtype)
            if node.dtype != x.dtype and not {x.dtype, node.dtype} <= {None, *shapes.FLOATS}:
                dtype, node = node.dtype, self.apply(name, (x,), x.shape)
                node.dtype = dtype
        return [node]

    def permute(self, x: Node, order: Shape) -> Node:
        """`order` has the last axes, numbered from the end; those before them stay."""
        if x.operator == PERMUTE and not x.is_held:
            x, order = x.operands[0], compose(x.arguments[1], order)  # type: ignore[arg-type]
        while order and order[0] == -len(order):
            order = order[1:]
        if not order:
            return x
        shape = x.shape and (*x.shape[: -len(order)], *(x.shape[axis] for axis in order))
        return self.apply(PERMUTE, (x, order), shape)

    def permutation(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "t" | "mT" | "numpy_T", Node() as x if name == "mT" or len(x.shape or "ab") == 2:
                order = [-1, -2]
            case "transpose", Node() as x, int(a), int(b):
                a, b = (shapes.from_the_end(axis, x.shape) for axis in (a, b))
                order = list(range(min(a, b), 0))
                order[a], order[b] = b, a
            case "permute", Node() as x, tuple(axes):
                order = [axis % len(axes) - len(axes) for axis in axes]
            case _:
                return None
        node = self.permute(x, tuple(order))
        return [self.apply(CAST, (x,), x.shape) if node is x else node]

    def reshape(self, x: Node, shape: Shape | None) -> Node:
        stack = x.nearest
        if stack.operator == "stack" and stack.arguments[2:] == (-1,):
            old = stack.operands[0].shape
            merged = old and (*old[:-1], 2 * old[-1])
            if merged is None or shape in (None, merged):
                node = self.apply("interleave", stack.operands, merged)
                node.operands += (stack,)  # so that its row counts as part of a block
                return node
        return self.apply(RESHAPE, (x,), shape)

    def reshaping(self, name: str, arguments: Arguments) -> list[Node] | None:
        match arguments:
            case Node(shape=None) as x, *_:
                return [self.reshape(x, None)]
            case Node(shape=tuple(shape)) as x, *rest:
                return [self.reshape(x, shapes.reshaped(name, shape, rest))]
        return None

    def joining(self, name: str, arguments: Arguments) -> list[Node] | None:
        match arguments:
            case [[Node() as first, *_] as parts, int(axis)]:
                shape = first.shape
                if shape is not None and name == "stack":
                    axis = shapes.from_the_end(axis, (*shape, 0))
                    at = len(shape) + 1 + axis
                    shape = (*shape[:at], len(parts), *shape[at:])
                elif shape is not None:
                    sizes = (part.shape for part in parts if isinstance(part, Node))
                    full = [each for each in sizes if each and each != (0,)] or [shape]
                    axis = shapes.from_the_end(axis, full[0])
                    shape = shapes.with_axis(full[0], axis, sum(each[axis] for each in full))
                return [self.apply(name, (*parts, axis), shape)]
        return None

    def part(self, name: str, arguments: Arguments) -> list[Node] | None:
        match arguments:
            case [Node() as x]:
                return [self.apply(name, (x,), x.shape and (*x.shape[:-1], x.shape[-1] // 2))]
        return None

    def slice(self, x: Node, axis: int, taken: range) -> Node:
        shape = x.shape or ()
        size, half = shape[axis], shape[axis] // 2
        if len(taken) == size:
            return self.apply(CAST, (x,), shape)
        if shapes.from_the_end(axis, shape) == -1 and size == 2 * half:
            parts = (range(half), range(half, size), range(0, size, 2), range(1, size, 2))
            if taken in parts:
                return self.lower(PARTS[parts.index(taken)], [x])[0]
        return self.apply("slice", (x,), shapes.with_axis(shape, axis, len(taken)))

    def slicing(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "slice", Node(shape=tuple(shape)) as x, int(axis), start, stop, step:
                return [self.slice(x, axis, range(shape[axis])[start:stop:step])]  # type: ignore[index]
            case "narrow", Node(shape=tuple(shape)) as x, int(axis), int(start), int(length):
                return [self.slice(x, axis, range(shape[axis])[start:][:length])]
            case "chunk" | "tensor_split", Node(shape=tuple(shape)) as x, int(count), int(axis):
                sizes: Sequence[int] = [math.ceil(shape[axis] / count)] * min(count, MAX_PARTS)
            case "split", Node(shape=tuple(shape)) as x, int(size), int(axis):
                sizes = [size] * min(math.ceil(shape[axis] / size), MAX_PARTS)
            case "split", Node(shape=tuple(shape)) as x, tuple(sizes), int(axis):
                pass
            case _:
                return None
        edges = pairwise(accumulate(sizes[:MAX_PARTS], initial=0))
        return [self.slice(x, axis, range(shape[axis])[start:stop]) for start, stop in edges]

    def select(self, x: Node, axis: int, index: object) -> Node:
        """One of a pair of axes that were split from the last one is a part of that axis."""
        shape, last = shapes.with_axis(x.shape, axis), shapes.from_the_end(axis, x.shape)
        whole = x.nearest
        if shape and whole.operator == RESHAPE and last >= -2 and index in (0, 1):
            unsplit = whole.operands[0]
            if unsplit.shape == (*shape[:-1], 2 * shape[-1]):
                node = self.lower(PARTS[2 * (last == -1) + (index == 1)], [unsplit])[0]
                node.operands += (whole,)
                return node
        return self.apply("select", (x, axis, index), shape)

    def selection(self, name: str, arguments: Arguments) -> list[Node] | None:
        match name, *arguments:
            case "select", Node() as x, int(axis), index:
                return [self.select(x, axis, index)]
            case "unbind", Node(shape=tuple(shape)) as x, int(axis):
                return [self.select(x, axis, at) for at in range(min(shape[axis], MAX_PARTS))]
        return None


def compose(first: Shape, second: Shape) -> Shape:
    """The one permutation that does both."""
    length = max(len(first), len(second))
    first, second = ((*range(-length, -len(order)), *order) for order in (first, second))
    return tuple(first[axis] for axis in second)


def _is_scalar(argument: object) -> bool:
    return not isinstance(argument, Node) or argument.shape == ()


def _target_dtype(arguments: Arguments, own: str | None) -> str | None:
    for argument in arguments[:2]:
        if isinstance(argument, Node):
            return argument.dtype
        if argument is UNKNOWN:
            return None
        if type(argument) is int:
            return SCALAR_TYPES.get(argument, (None, None))[1]
        if argument is None and type(arguments[2:3] and arguments[2]) is not bool:
            break  # the overload whose dtype is optional, and comes before a layout
    return own


Method = Callable[[Lowering, str, Arguments], list[Node] | None]
_NAMES: dict[Method, Sequence[str]] = {
    Lowering.arithmetic: (
        *("mul", "div", "neg", "pow", "add", "sub", "rsub", "addcmul", "addcdiv"),
        *POWERS,
    ),
    Lowering.reduction: ("mean", "sum", "amax", "max", "linalg_vector_norm"),
    Lowering.activation: ("softmax", "log_softmax", "gelu", "dropout"),
    Lowering.masking: ("where", "masked_fill", "maximum", "clamp_min", "clamp"),
    Lowering.contraction: ("matmul", "linear", "baddbmm", "einsum"),
    Lowering.cast: ("to", "contiguous", "clone", "alias"),
    Lowering.permutation: ("t", "mT", "numpy_T", "transpose", "permute"),
    Lowering.reshaping: (*RESHAPES, "unsqueeze", "squeeze"),
    Lowering.joining: ("cat", "stack"),
    Lowering.part: PARTS,
    Lowering.slicing: ("slice", "narrow", "chunk", "tensor_split", "split"),
    Lowering.selection: ("select", "unbind"),
}
METHODS = {name: method for method, names in _NAMES.items() for name in names}
