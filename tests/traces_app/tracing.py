"""Small traces, written as the profilers write them."""

import json
import sqlite3
from contextlib import closing

from rules_app.engine.loading import parse_rulebook
from traces_app.engine.reader import read_trace

EPOCH = 1_704_161_511_000_000  # microseconds, too many for a float to keep their fraction

RULES = """
- cann_version: 8.0.0
  torch_version: 2.1.0
  unique_id: 1
  operator_rules:
    aten:
      add:
        fused.swiglu: ["(chunk|slice)-silu-mul", "silu-mul"]
        fused.gelu: [gelu]
    Optimizer:
      add:
        fused.Adam: [Adam.step]
- cann_version: 8.1.RC1
  torch_version: 2.1.0
  unique_id: 2
  inherit_unique_id: 1
  operator_rules:
    aten:
      add:
        fused.norm: [pow-mean]
"""
KERNELS = b"""Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types
aclnnMm_MatMulV2,MatMulV2,AI_CORE,1,10,"8,16;16,4",DT_BF16;DT_BF16
aclnnMm_MatMulV2,MatMulV2,AI_CORE,20,5,"4,16;16,4",DT_BF16;DT_BF16
aclnnMm_MatMulV2,MatMulV2,AI_CORE,30,20,"8,16;16,4",DT_BF16;DT_BF16
"""
BOOK = parse_rulebook(RULES, "rules.yaml")


def stamp(microseconds):
    whole, fraction = divmod(round(microseconds * 1000), 1000)
    return f"{EPOCH + whole}.{fraction:03}"


def event(name, start, duration=1, tid=1, **fields):
    timing = {"pid": 1, "tid": tid, "ts": stamp(start), "dur": duration}
    return {"ph": "X", "name": name, **timing, "cat": "cpu_op", **fields}


def operators(names, start=0, **fields):
    """One every 10 µs, each lasting 2."""
    return [
        event(f"aten::{name}", start + 10 * at, 2, **fields)
        for at, name in enumerate(names.split())
    ]


def shaped(name, start, dtype, shape=(2, 3)):
    """An operator of one tensor, as profiled with record_shapes."""
    return event(f"aten::{name}", start, 2, args={"Input type": [dtype], "Input Dims": [shape]})


def stack(*frames):
    return {"Call stack": ";\r\n".join(frames)}


def launch(host_start, kernel_start, duration):
    """A flow from the host to the device, and the kernel that it ends at."""
    flow = {"name": "torch_to_npu", "id": round(kernel_start * 1000), "cat": "async_npu"}
    on_device = {"pid": 800, "tid": 3, "ts": stamp(kernel_start)}
    return [
        {"ph": "s", **flow, "pid": 1, "tid": 1, "ts": stamp(host_start)},
        {"ph": "f", **flow, **on_device},
        {"ph": "X", "name": "Kernel", **on_device, "dur": duration},
    ]


def write(path, events):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(events if isinstance(events, bytes) else json.dumps(events).encode())
    return path


def read(folder, events):
    return read_trace(write(folder / "trace.json", events))


def names_of(trace, section="aten"):
    """Each track's operators, as text."""
    return [
        " ".join(trace.names[code] for code in track.names)
        for _, track in trace.tracks
        if track.section == section
    ]


def write_rank(folder, rank, events, cann="8.0.0"):
    home = folder / f"worker_{rank}_ascend_pt"
    info = {"cann_version": cann, "torch_npu_version": "2.1.0.post8", "rank_id": str(rank)}
    write(home / f"profiler_info_{rank}.json", info)
    return write(home / "ASCEND_PROFILER_OUTPUT" / "trace_view.json", events)


def write_db(path, rows, other_tables=0):
    """Each row is a name, a start and an end in nanoseconds, stack frames and a kernel's time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        for number in range(other_tables):
            db.execute(f"CREATE TABLE OTHER_{number} (startNs INTEGER /* {'-' * 200} */)")
        db.executescript("""
            CREATE TABLE STRING_IDS (id INTEGER, value TEXT);
            CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid INTEGER,
                connectionId INTEGER, name INTEGER, callchainId INTEGER);
            CREATE TABLE PYTORCH_CALLCHAINS (id INTEGER, stack INTEGER, stackDepth INTEGER);
            CREATE TABLE CONNECTION_IDS (id INTEGER, connectionId INTEGER);
            CREATE TABLE TASK (startNs INTEGER, endNs INTEGER, connectionId INTEGER);
            CREATE TABLE NPU_INFO (id INTEGER, name TEXT);
            CREATE TABLE RANK_DEVICE_MAP (rankId INTEGER, deviceId INTEGER);
            INSERT INTO NPU_INFO VALUES (0, 'Ascend910B3');
            INSERT INTO RANK_DEVICE_MAP VALUES (5, 0);
        """)
        strings = {}

        def number(text):
            return strings.setdefault(text, 2**28 + len(strings))

        def insert(table, *values):
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)

        for at, (name, start, end, frames, kernel) in enumerate(rows):
            times = (EPOCH * 1000 + start, EPOCH * 1000 + end)
            links = (at if kernel else None, number(name), at if frames else None)
            insert("PYTORCH_API", *times, (7 << 32) + 8, *links)
            for depth, frame in reversed(list(enumerate(frames))):
                insert("PYTORCH_CALLCHAINS", at, number(frame), depth)
            if kernel:
                insert("CONNECTION_IDS", at, 900 + at)
                insert("TASK", 0, kernel, 900 + at)
        for text, key in strings.items():
            insert("STRING_IDS", key, text)
    return path
