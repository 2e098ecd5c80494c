"""What a profiler's trace leaves out: which tensor an input is, and the values of arguments.

An input becomes a guess among the latest results of its shape, and the matcher tries each. A
missing value becomes each value that it usually has; later shapes then rule most of them out.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from rules_app.advisor.engine.graph.lowering import Arguments
from rules_app.advisor.engine.graph.nodes import GUESS, PARTS, RESHAPE, UNKNOWN, VIEWS, Node, Shape
from traces_app.engine.inputs import Input

MAX_AGE = 48  # calls
MAX_COMPUTED_OPTIONS = 6  # calls; views may be older, as programs make several ahead of their use
MAX_OPTIONS = 16
MAX_SHAPELESS_AGE = 2

EQUATIONS = (
    "bhqd,bhkd->bhqk",
    "bqhd,bkhd->bhqk",
    "bhqk,bhkd->bhqd",
    "bhqk,bkhd->bqhd",
    "bqd,bkd->bqk",
    "bqk,bkd->bqd",
)
# The arguments after the first, where the trace has no values for them.
USUAL_VALUES: dict[str, Sequence[Arguments]] = {
    "add": [(UNKNOWN, 1)],
    "sub": [(UNKNOWN, 1)],
    "rsub": [(UNKNOWN, 1)],
    "addcmul": [(UNKNOWN, UNKNOWN, 1)],
    "baddbmm": [(UNKNOWN, UNKNOWN, 1, UNKNOWN), (UNKNOWN, UNKNOWN, 0, UNKNOWN)],
    "pow": [(2,), (3,), (-0.5,)],
    "mean": [(-1, True)],
    "sum": [(-1, True)],
    "softmax": [(-1,)],
    "cat": [(-1,)],
    "stack": [(-1,)],
    "transpose": [(-1, -2)],
    "select": [(0, UNKNOWN)],
    "dropout": [(0, False)],
}


class Results:
    """The latest results, by shape."""

    def __init__(self) -> None:
        self._by_shape: dict[Shape | None, deque[Node]] = defaultdict(self._queue)
        self._all = self._queue()
        self._spent: dict[Shape | None, int] = {}

    @staticmethod
    def _queue() -> deque[Node]:
        return deque(maxlen=2 * MAX_OPTIONS)

    def add(self, node: Node) -> None:
        self._by_shape[node.shape].appendleft(node)
        self._all.appendleft(node)

    def spend(self, read: Node, made: Node) -> None:
        """A layer has read this shape, so earlier results of it are no step of a later block."""
        # In silu(gate(x)) * up(x) with equal widths, the second layer only seems to read silu's.
        if read.shape != made.shape or read.nearest.operator not in ("silu", "gelu"):
            self._spent[read.shape] = made.row
            if read.nearest.operator == RESHAPE:
                self._spent[read.nearest.operands[0].shape] = made.row

    @property
    def last_shape(self) -> Shape | None:
        return self._all[0].shape if self._all else None

    def guess(self, shape: Shape | None, dtype: str | None, row: int) -> Node:
        if shape is None:
            recent = [*self._all]
        else:
            recent = [*self._by_shape[shape]]
            unshaped = self._by_shape[None]
            if unshaped and row - unshaped[0].row <= MAX_SHAPELESS_AGE:
                recent += [node for node in unshaped if row - node.row <= MAX_SHAPELESS_AGE]
                recent.sort(key=lambda node: -node.row)
        oldest = max(row - MAX_AGE, self._spent.get(shape, 0))
        options = []
        computed: set[int] = set()
        for node in recent:
            if node.row < oldest:
                break
            if dtype and node.dtype and node.dtype != dtype:
                continue
            if node.operator not in VIEWS:
                computed.add(node.row)
            if node.operator in VIEWS or len(computed) <= MAX_COMPUTED_OPTIONS:
                options.append(node)
        return Node(GUESS, tuple(options[:MAX_OPTIONS]), shape, dtype, is_held=True)


def readings(
    name: str, inputs: Sequence[Input] | None, results: Results, row: int
) -> Iterator[tuple[str, Arguments]]:
    """Each call that this one may have been."""

    def tensor(shape: Shape | None, dtype: str | None = None) -> Node:
        return results.guess(shape, dtype, row)

    def argument(given: Input) -> object:
        if given.kind == "tensors":
            shapes = [item.shape for item in given.items] or [results.last_shape] * 2
            return [tensor(shape) for shape in shapes]
        if given.kind == "tensor":
            is_number = given.shape == () and given.dtype in ("DT_DOUBLE", "DT_INT64")
            return UNKNOWN if is_number else tensor(given.shape, given.dtype)
        return UNKNOWN if given.value is None and given.kind != "blank" else given.value

    if not inputs:
        return
    first, *rest = map(argument, inputs)
    lacks_values = any(given.value is None and given.kind in ("scalar", "list") for given in inputs)
    if name == "einsum":
        yield from ((name, [equation, *rest]) for equation in EQUATIONS)
    elif name == "mul" and rest == [UNKNOWN] and _is_reciprocal(first):
        yield from ((name, [first, number]) for number in (UNKNOWN, 1))  # PyTorch's 1 / x
    elif not lacks_values:
        yield name, [first, *rest]
    elif name in ("slice", "chunk", "split", "narrow"):
        yield from ((part, [first]) for part in (PARTS if name == "slice" else PARTS[:2]))
    else:
        for usual in USUAL_VALUES.get(name, [rest]):
            given = [*rest, *[UNKNOWN] * len(usual)]
            filled = (b if a is UNKNOWN else a for a, b in zip(given, usual, strict=False))
            yield name, [first, *filled]


def _is_reciprocal(argument: object) -> bool:
    return isinstance(argument, Node) and argument.nearest.made_by == "reciprocal"
