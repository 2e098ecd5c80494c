"""Writes a synthetic bare-array trace of any size, in the Ascend profiler's form."""

import json
import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path

BLOCKS = (
    "to pow mean add rsqrt mul type_as mul",
    "linear view transpose linear view transpose",
    "mul slice slice neg cat mul add",
    "matmul mul add softmax dropout matmul transpose contiguous reshape",
    "linear chunk silu mul linear add",
    "add layer_norm linear gelu linear",
    "t mm t t mm sum view add_",
    "index_select argsort cumsum clone masked_fill_ where",
)
CHILDREN = ("empty", "as_strided", "copy_", "resize_")
PID, DEVICE_PID = 41_000, 800
# What is in a trace besides operators: nothing, Python calls, or queues, kernels and flows.
MIXES = ("device", "operators", "stacks")


def write_trace(path: Path, size: int, mix: str, seed: int) -> None:
    with path.open("w") as file:
        written = file.write("[")
        for number, event in enumerate(_events(mix, random.Random(seed))):
            written += file.write(", " * bool(number) + json.dumps(event))
            if written >= size:
                break
        file.write("]")


def _events(mix: str, chance: random.Random) -> Iterator[dict[str, object]]:
    now = 1_704_161_511_000_000_000
    for step in count(1):
        step_start = now
        for _ in range(1000):
            number = chance.randrange(len(BLOCKS))
            block_start = now
            for line, name in enumerate(BLOCKS[number].split()):
                duration = chance.randrange(8_000, 90_000)
                yield from _operator(name, now, duration, chance)
                if mix == "device":
                    yield from _launch(name, now, chance.randrange(1_000, 7_000))
                elif mix == "stacks":
                    call = f"<built-in method {name} of Tensor object at 0x{now % 4096:x}>"
                    caller = {"CallFrom": f"model.py:{100 * number + line}"}
                    yield _complete(call, now - 100, duration + 200, "python_function", caller)
                now += duration + chance.randrange(500, 9_000)
            if mix == "stacks":
                function = f"model.py({100 * number}): forward"
                yield _complete(function, block_start - 200, now - block_start, "python_function")
        yield _complete("Optimizer.step#AdamW.step", now, 900_000, "cpu_op")
        now += 1_000_000
        yield _complete(f"ProfilerStep#{step}", step_start, now - step_start, "cpu_op")


def _operator(
    name: str, start: int, duration: int, chance: random.Random
) -> Iterator[dict[str, object]]:
    args = {"Sequence number": chance.randrange(-1, 9999), "Fwd thread id": 0}
    for child in range(chance.randrange(4)):  # the profiler writes each event as it ends
        name_inside = f"aten::{chance.choice(CHILDREN)}"
        yield _complete(name_inside, start + 2_000 * child + 300, 1_500, "cpu_op", args)
    yield _complete(f"aten::{name}", start, duration, "cpu_op", args)


def _launch(name: str, start: int, duration: int) -> Iterator[dict[str, object]]:
    begins = start + 250_000
    on_device = {"pid": DEVICE_PID, "tid": 3, "ts": _stamp(begins)}
    flow = {"bp": "e", "name": "torch_to_npu", "id": begins, "cat": "async_npu"}
    queued = {"correlation_id": start % 10**6}
    task = {"Task Type": "AI_CORE", "Stream Id": 3, "Task Id": start % 65_536}
    yield _complete("Enqueue", start + 7_000, 900, "enqueue", queued)
    yield _complete(f"Dequeue@aclnn{name}", start + 90_000, 7_000, "dequeue", queued) | {"tid": 2}
    yield {"name": f"aclnn{name}", **on_device, "dur": duration / 1000, "args": task, "ph": "X"}
    yield {"ph": "s", **flow, "pid": PID, "tid": PID, "ts": _stamp(start)}
    yield {"ph": "f", **flow, **on_device}


def _complete(
    name: str, start: int, duration: int, category: str, args: object = None
) -> dict[str, object]:
    timing = {"pid": PID, "tid": PID, "ts": _stamp(start), "dur": duration / 1000}
    return {"ph": "X", "name": name, **timing, "cat": category, "args": args or {}}


def _stamp(nanoseconds: int) -> str:
    return f"{nanoseconds // 1000}.{nanoseconds % 1000:03}"
