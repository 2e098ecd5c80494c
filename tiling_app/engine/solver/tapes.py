"""Lays formulas out as tapes: lists of steps over registers, for the kernel to interpret."""

from collections.abc import Iterable, Sequence

from tiling_app.engine.expressions import Expr, Op, walk
from tiling_app.engine.solver.intervals import high_name, low_name
from tiling_app.engine.solver.kernel.state import BATCH, INPUTS, Opcode

OPCODES = {op: Opcode[op.name] for op in Op if op.name in Opcode.__members__}


class Tapes:
    """The fields are those of `State`.

    What depends on no size is computed once, into a scalar register. So are `scalars`, which may
    use the ends of the whole box. Each list in `batches` becomes a tape over batch registers.
    """

    def __init__(
        self, sizes: Sequence[str], scalars: Iterable[Expr], batches: Iterable[list[Expr]]
    ) -> None:
        self.code: list[int] = []
        self.outputs: list[int] = []
        self.register_count = INPUTS + 2 * len(sizes) * BATCH
        self._inputs: dict[str, tuple[int, int]] = {}  # the register of a count, and its size
        for at, name in enumerate(sizes):
            self._inputs[name] = self._inputs[low_name(name)] = (INPUTS + at * BATCH, at)
            self._inputs[high_name(name)] = (INPUTS + (len(sizes) + at) * BATCH, at)
        self._varying = frozenset(self._inputs)
        self._spread: dict[Expr, int] = {}
        self._temporaries: list[int] = []
        batch_tapes = [end for formulas in batches for end in self._batch_tape(formulas)]

        nodes = walk([*self._spread, *scalars])
        self.scalars = {node: at for at, node in enumerate(nodes, self.register_count)}
        self.leaves = [(at, node) for node, at in self.scalars.items() if not node.args]
        self.register_count += len(nodes)
        start = self._steps
        for node in nodes:
            if node.args:
                self._emit(OPCODES[node.op], *(self.scalars[each] for each in (node, *node.args)))
        middle = self._steps
        for node, register in self._spread.items():
            self._emit(Opcode.SPREAD, register, self.scalars[node])
        self.tapes = [start, middle, 0, 0, middle, self._steps, 0, 0, *batch_tapes]

    @property
    def _steps(self) -> int:
        return len(self.code) // 5

    def _emit(self, opcode: int, target: int, *operands: int) -> None:
        self.code += [opcode, target, *(operands * 3)[:3]]

    def _new_batch(self) -> int:
        self.register_count += BATCH
        return self.register_count - BATCH

    def _batch_tape(self, formulas: list[Expr]) -> list[int]:
        """A register is reused after its last use, so that all stay in the processor's cache."""
        nodes = walk(formulas, lambda node: self._varying.isdisjoint(node.symbols))
        last_use = {arg: node for node in nodes for arg in node.args}
        free = self._temporaries[::-1]
        registers: dict[Expr, int] = {}

        def register_of(node: Expr) -> int:
            if node not in registers and node not in self._spread:
                self._spread[node] = self._new_batch()
            return registers.get(node) or self._spread[node]

        start, first_output = self._steps, len(self.outputs)
        for node in nodes:
            if not free:
                free.append(self._new_batch())
                self._temporaries += free
            registers[node] = free.pop()
            if node.args:
                self._emit(OPCODES[node.op], registers[node], *map(register_of, node.args))
            else:
                self._emit(Opcode.SIZE, registers[node], *self._inputs[node.name])
            spent = (arg for arg in dict.fromkeys(node.args) if last_use[arg] is node)
            free += [registers[arg] for arg in spent if arg in registers and arg not in formulas]
        self.outputs += map(register_of, formulas)
        return [start, self._steps, first_output, len(self.outputs)]
