"""Builds the graph of a stretch of calls: the true one of a recording, or a probable one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from rules_app.advisor.engine.graph.guessing import Results, readings
from rules_app.advisor.engine.graph.lowering import Lowering, flattened, plain_name
from rules_app.advisor.engine.graph.nodes import CAST, INPUT, PERMUTE, UNKNOWN, Node
from traces_app.engine.details import Call
from traces_app.engine.inputs import Input

LAYERS = ("linear", "baddbmm", "conv1d", "conv2d")


class Graph(Struct):
    is_exact: bool
    rows: dict[str, list[int]]  # those that apply each operator, also inside a call
    inputs: list[list[Node]] = []  # by row: the tensors that it reads
    outputs: list[list[Node]] = []
    results: dict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))  # by operator
    # Rows that return their input unchanged, such as dropout when not training.
    idle_rows: dict[Node, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add_row(self, name: str, inputs: list[Node], outputs: list[Node]) -> None:
        self.inputs.append(inputs)
        self.outputs.append(outputs)
        for node in outputs:
            node.is_held, node.made_by = True, name
            result = node
            if node.operator == PERMUTE and node.operands[0].row == node.row:
                result = node.operands[0]  # einsum, whose product a pattern may end in
                result.dtype, result.requires_grad = node.dtype, node.requires_grad
            self.results[result.operator].append(result)
            if node.operator == CAST and (source := node.operands[0].nearest).cast is None:
                source.cast = node


class Flow(Struct, frozen=True):
    """The values that a row of a recording takes and gives, and how often each output is read."""

    inputs: Sequence[int]
    outputs: Sequence[int]
    uses: Sequence[int]


def tensors_read(name: str, given: int) -> int:
    """How many of a call's tensors, from the first on, it takes more of than the shape or dtype."""
    if name.endswith("_like") or name.startswith("new_"):
        return 0
    return 1 if name == "to" or name.endswith("_as") else given


def recorded_graph(calls: Sequence[Call], flows: Sequence[Flow]) -> Graph:
    lowering = Lowering()
    graph = Graph(True, lowering.rows)
    nodes: dict[int, Node] = {}
    for lowering.row, (call, flow) in enumerate(zip(calls, flows, strict=True)):
        name = plain_name(call.name)
        inputs = []
        for value, given in zip(flow.inputs, call.tensors, strict=False):
            if value not in nodes:
                nodes[value] = Node(INPUT, (), given.shape, given.dtype, is_held=True)
            nodes[value].requires_grad = given.requires_grad
            nodes[value].made_by = given.role or nodes[value].made_by
            inputs.append(nodes[value])
        if len(flow.outputs) == 1 and flow.outputs[0] in flow.inputs[:1]:
            graph.idle_rows[inputs[0]].append(lowering.row)
            graph.add_row(name, [], [])
            continue
        remaining = iter(inputs)
        arguments = [_recorded_argument(given, remaining) for given in call.inputs or ()]
        outputs = lowering.lower(name, arguments, len(flow.outputs))[: len(flow.outputs)]
        for node, value, uses, made in zip(
            outputs, flow.outputs, flow.uses, call.outputs, strict=False
        ):
            node.shape, node.dtype, node.uses = made.shape, made.dtype, uses
            node.requires_grad = made.requires_grad
            nodes[value] = node
        graph.add_row(name, inputs[: tensors_read(name, len(inputs))], outputs)
    return graph


def _recorded_argument(given: Input, tensors: Iterator[Node]) -> object:
    if given.kind == "tensors":
        return [_recorded_argument(item, tensors) for item in given.items]
    if given.kind == "tensor" and not given.is_number:
        return next(tensors, UNKNOWN)
    return UNKNOWN if given.value is None and given.kind in ("scalar", "tensor") else given.value


def probable_graph(calls: Sequence[Call]) -> Graph:
    lowering, results = Lowering(), Results()
    graph = Graph(False, lowering.rows)
    for lowering.row, call in enumerate(calls):
        name = plain_name(call.name)
        inputs: list[Node] = []
        outputs: list[Node] = []
        for reading, arguments in readings(name, call.inputs, results, lowering.row):
            inputs = [each for each in flattened(arguments) if isinstance(each, Node)]
            outputs += lowering.lower(reading, arguments)
        graph.add_row(name, inputs, outputs)
        if name in LAYERS and inputs and outputs:
            results.spend(inputs[name == "baddbmm" and len(inputs) > 1], outputs[0])
        for node in outputs:
            results.add(node)
    return graph
