"""Reads what `opatlas record` wrote. Each process is a rank."""

from array import array
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from dashboard.dtypes import find_dtype
from dashboard.files.problems import InputError
from dashboard.phrases import say
from traces_app.engine import journal
from traces_app.engine.blocks import Blocks
from traces_app.engine.collector import Collector, RankRead, Shared
from traces_app.engine.companions import RELEASE
from traces_app.engine.dataflow import NOWHERE, Dataflow
from traces_app.engine.details import Call, CallLog, OptimizerStep
from traces_app.engine.inputs import SCALAR_TYPE_NUMBERS, Input
from traces_app.engine.journal import DamagedLineError
from traces_app.engine.origins import CallSite, Frame, Setup
from traces_app.engine.sections import OPERATOR_SECTION, OPTIMIZER_SECTION, SECTIONS
from traces_app.engine.spans import Integers
from traces_app.engine.tables import MAX_THREADS

THIS_CALL, AS_BASE = 1, 2  # a value's origin; 0 is unknown
MAX_LOST_VALUES = 100_000  # Ctrl-C may come between numbering a call's values and writing its line
MAX_TREE_SIZE = 1_000_000  # calls share their children, so a few lines can describe far more


def read_recording(
    path: Path, name: str, shared: Shared, on_read: Callable[[int], None]
) -> list[RankRead]:
    processes: list[_Process] = []
    number = 1
    with path.open("rb") as file:
        try:
            for line in journal.read_lines(Blocks(file, on_read)):
                if isinstance(line, journal.Process):
                    processes.append(_Process(line, shared, len(processes)))
                else:
                    processes[-1].add(line)
                number += 1
        except (DamagedLineError, LookupError):
            message = "{file} is damaged or cut off at line {line}. It is analysed up to there."
            shared.notices.append(say(message, file=name, line=number))
    reads = [read for process in processes if process.rows and (read := process.finish())]
    if not reads:
        raise InputError(say("is a recording, but has no calls that can be read"), line=number)
    return sorted(reads, key=lambda read: read.rank.label.zfill(9) if read.rank else "")


class _Process:
    def __init__(self, header: journal.Process, shared: Shared, index: int) -> None:
        if header.format != journal.FORMAT:
            raise InputError(say("was recorded by another version of OpAtlas; record it again"))
        if index >= MAX_THREADS:
            raise InputError(say("has more than {limit:,} processes", limit=MAX_THREADS))
        self.shared = shared
        self.label = header.rank or str(index)
        release = RELEASE.match(header.torch)
        self.setup = Setup(torch=release[0] if release else "")
        self.calls: dict[int, tuple[int, int, int]] = {}  # its index, and its counts of tensors
        self.tree_sizes: dict[int, int] = {}
        self.sites: dict[int, int] = {}
        self.rows = array("q")  # nine numbers for each call
        self.inputs, self.outputs, self.new_values = array("i"), array("i"), array("i")
        self.optimizers: list[journal.OptimizerLine] = []
        self.collector = Collector(shared)

    def add(self, line: journal.Line) -> None:
        """Raises LookupError if the line refers to one that is not there."""
        match line:
            case journal.CallLine():
                self._add_call(line)
            case journal.Signature():
                self._add_signature(line)
            case journal.Site():
                self.sites[line.number] = self.shared.sites[_call_site(line)]
            case journal.OptimizerLine():
                row = line.start, line.duration, self.shared.names[line.name], self.sites[line.site]
                table = self.collector.threads[self.label, line.thread].operators[OPTIMIZER_SECTION]
                table.extend(*np.array([row]).T)
                self.optimizers.append(line)
            case journal.StepLine():
                row_of_step = line.start, line.duration, self.shared.steps[line.number]
                self.collector.steps.extend(*np.array([row_of_step]).T)
            case journal.Chip():
                self.setup = replace(self.setup, chip=line.name)
            case journal.Stopped():
                notice = say("Recording stopped early: {cause}.", cause=line.cause[:200])
                self.shared.notices.append(notice)

    def _add_call(self, line: journal.CallLine) -> None:
        call, inputs, outputs = self.calls[line.signature]
        new, rest = divmod(len(line.new_values), 3)
        if rest or inputs != len(line.inputs) or outputs != len(line.outputs):
            raise DamagedLineError
        site = self.sites[line.site]
        self.rows.fromlist(
            [call, site, line.thread, line.phase, line.start, line.duration, inputs, outputs, new]
        )
        self.inputs.fromlist(line.inputs)
        self.outputs.fromlist(line.outputs)
        self.new_values.fromlist(line.new_values)

    def _add_signature(self, line: journal.Signature) -> None:
        try:
            inputs, outputs = (tuple(map(_input, each)) for each in (line.inputs, line.outputs))
            call = Call(
                line.name, inputs, (), line.overload, outputs, line.grad_enabled, line.writes
            )
            msgspec.msgpack.encode(call)  # refuses an integer that could not be stored
        except (ValueError, OverflowError, RecursionError) as error:
            raise DamagedLineError from error
        size = 1 + sum(self.tree_sizes[child] for child in line.children)
        if size > MAX_TREE_SIZE or any(position >= len(inputs) for position in line.writes):
            raise DamagedLineError
        trees = self.shared.trees
        index = trees.tree(trees.head(call), tuple(self.calls[each][0] for each in line.children))
        self.calls[line.number] = index, len(call.tensors), len(outputs)
        self.tree_sizes[line.number] = size

    def finish(self) -> RankRead | None:
        """None if it called no aten operator."""
        columns = np.frombuffer(self.rows, np.int64).reshape(-1, 9).T
        calls, sites, thread_ids, phases, starts, host, *counts = columns
        ids, threads = np.unique(thread_ids, return_inverse=True)
        names = self._operator_names(calls)
        for number, thread in enumerate(ids.tolist()):
            table = self.collector.threads[self.label, thread].operators[OPERATOR_SECTION]
            rows = (threads == number) & (names >= 0)
            table.extend(starts[rows], host[rows], names[rows], sites[rows])
        ends = np.maximum.accumulate(starts + host)  # the rows are in the order in which they ended
        log = CallLog(
            calls.astype(np.int32),
            threads.astype(np.int16),
            starts.copy(),
            host.copy(),
            None,
            sites.astype(np.int32),
            phases.astype(np.int8),
            tuple(f"{self.label}/{thread}" for thread in ids.tolist()),
            tuple(
                OptimizerStep(s.name, *ends.searchsorted((s.start, s.start + s.duration)).tolist())
                for s in self.optimizers
            ),
            self._dataflow(*counts),
        )
        rank, _ = self.collector.finish(self.label)
        return RankRead(rank, log, [], self.setup) if rank.tracks else None

    def _operator_names(self, calls: Integers) -> Integers:
        """For each call, its index in `Trace.names`, or -1 if it is no aten operator."""
        prefix = SECTIONS[OPERATOR_SECTION]
        distinct, kinds = np.unique(calls, return_inverse=True)
        names = (self.shared.trees.calls[call].name for call in distinct.tolist())
        numbers = [
            self.shared.names[name.removeprefix(prefix)] if name.startswith(prefix) else -1
            for name in names
        ]
        return np.array(numbers, np.int32)[kinds]

    def _dataflow(self, input_counts: Integers, output_counts: Integers, new: Integers) -> Dataflow:
        inputs, outputs = (np.frombuffer(each, np.int32) for each in (self.inputs, self.outputs))
        values, bases, origins = np.frombuffer(self.new_values, np.int32).reshape(-1, 3).T
        size = 1 + max(int(each.max(initial=-1)) for each in (inputs, outputs, values))
        rows = np.repeat(np.arange(len(new), dtype=np.int32), new)
        contradiction = InputError(say("is damaged: its calls contradict one another"))
        if size > len(values) + MAX_LOST_VALUES or (bases >= values).any():
            raise contradiction
        producers, all_bases = np.full((2, size), NOWHERE, np.int32)
        all_bases[values] = bases
        producers[values[origins == THIS_CALL]] = rows[origins == THIS_CALL]
        producers[values[origins == AS_BASE]] = producers[bases[origins == AS_BASE]]
        if (producers[inputs] >= np.repeat(np.arange(len(new)), input_counts)).any():
            raise contradiction  # a walk back along such a graph might never end
        input_starts, output_starts = (
            np.append(0, np.cumsum(counts)) for counts in (input_counts, output_counts)
        )
        return Dataflow(input_starts, inputs, output_starts, outputs, producers, all_bases)


def _call_site(line: journal.Site) -> CallSite | None:
    frames = (Frame(file, number, function) for file, number, function in line.frames)
    frame = next(frames, None)
    return CallSite(frame, next(frames, None), line.is_backward) if frame else None


def _input(written: Input) -> Input:
    """The recorder names dtypes as torch does, and writes an infinity as a text."""
    dtype, value = find_dtype(written.dtype or ""), written.value
    if isinstance(value, str) and written.kind != "blank":
        value = float(value)
    if written.kind == "scalar" and dtype:
        value = SCALAR_TYPE_NUMBERS.get(dtype)
    items = tuple(map(_input, written.items))
    if len(dtypes := {item.dtype for item in items if item.kind == "tensor"}) == 1:
        dtype = dtypes.pop()
    return replace(written, dtype=dtype, value=value, items=items)
