"""ascend_pytorch_profiler.db: the SQLite form of an Ascend trace."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from traces_app.engine.backward import NODE_PREFIX
from traces_app.engine.callsites import is_own, parse_function, site_of_stack
from traces_app.engine.collector import NO_FRAME, Collector
from traces_app.engine.details import Call
from traces_app.engine.digest import NO_SITE
from traces_app.engine.inputs import ascend_inputs
from traces_app.engine.kernels import NOT_RECORDED, Kernel, kernel_core, kernel_type, parse_tensors
from traces_app.engine.nesting import CALL_NAME
from traces_app.engine.sections import SECTIONS
from traces_app.engine.spans import Integers, innermost, look_up
from traces_app.engine.tables import ThreadKey

SQLITE_MAGIC = b"SQLite format 3\0"
ROWS_AT_A_TIME = 1 << 16
MAX_STEPS_PER_BYTE = 20  # of SQLite's virtual machine; a sound file takes about 2
STEPS_IN_A_ROUND = 100_000

# The profiler declares the times as text.
EVENTS = """
    SELECT CAST(globalTid AS INTEGER), CAST(startNs AS INTEGER),
           CAST(endNs AS INTEGER) - CAST(startNs AS INTEGER), CAST(name AS INTEGER),
           COALESCE(CAST(callchainId AS INTEGER), -1), {inputs}
    FROM PYTORCH_API
    WHERE globalTid NOT NULL AND name NOT NULL
      AND CAST(endNs AS INTEGER) >= CAST(startNs AS INTEGER)
"""
INPUTS = "COALESCE(CAST(inputDtypes AS INTEGER), -1), COALESCE(CAST(inputShapes AS INTEGER), -1)"
INPUT_TEXTS = """
    SELECT CAST(id AS INTEGER), CAST(value AS TEXT) FROM STRING_IDS WHERE value NOT NULL
    AND id IN (SELECT inputDtypes FROM PYTORCH_API UNION SELECT inputShapes FROM PYTORCH_API)
"""
NAMES = """
    SELECT CAST(id AS INTEGER), CAST(value AS TEXT) FROM STRING_IDS
    WHERE id IN (SELECT name FROM PYTORCH_API) AND value NOT NULL ORDER BY 1
"""
STACKS = """
    SELECT CAST(chain.id AS INTEGER), CAST(text.value AS TEXT)
    FROM PYTORCH_CALLCHAINS chain JOIN STRING_IDS text ON text.id = chain.stack
    WHERE chain.id NOT NULL AND text.value NOT NULL ORDER BY 1, chain.stackDepth
"""
# TASK also has waits, and wrappers and parts of other tasks. Adding those would count time twice.
EVERY_TASK = "SELECT startNs, endNs, connectionId FROM TASK"
KERNELS = f"{EVERY_TASK} WHERE globalTaskId IN (SELECT globalTaskId FROM COMPUTE_TASK_INFO)"
COLLECTIVES = "SELECT startNs, endNs, connectionId FROM COMMUNICATION_OP"
COPIES = f"{EVERY_TASK} WHERE taskType IN (SELECT id FROM STRING_IDS WHERE value LIKE 'MEMCPY%')"
LAUNCHES = """
    SELECT CAST(api.globalTid AS INTEGER), CAST(api.startNs AS INTEGER),
           CAST(task.endNs AS INTEGER) - CAST(task.startNs AS INTEGER)
    FROM {callers} api JOIN ({tasks}) task USING (connectionId)
    WHERE api.globalTid NOT NULL AND api.startNs NOT NULL AND task.endNs >= task.startNs
"""
KERNEL_COLUMNS = [
    "name",
    "opType",
    "taskType",
    "inputShapes",
    "inputDataTypes",
    "inputFormats",
    "outputShapes",
    "outputDataTypes",
    "outputFormats",
]
KERNEL_DETAILS = f"""
    SELECT CAST(endNs - startNs AS INTEGER), {", ".join(f"info.{each}" for each in KERNEL_COLUMNS)}
    FROM COMPUTE_TASK_INFO info JOIN TASK USING (globalTaskId) WHERE endNs >= startNs
    ORDER BY startNs
"""
COLLECTIVE_DETAILS = """
    SELECT CAST(endNs - startNs AS INTEGER), opName, opType FROM COMMUNICATION_OP
    WHERE endNs >= startNs ORDER BY startNs
"""
ALL_TEXTS = "SELECT id, CAST(value AS TEXT) FROM STRING_IDS WHERE value NOT NULL"
PYTORCH_CALLERS = """(
    SELECT globalTid, startNs, link.connectionId
    FROM PYTORCH_API event JOIN CONNECTION_IDS link ON link.id = event.connectionId
)"""
QUEUE_EVENTS = """
    SELECT CAST(globalTid AS INTEGER), CAST(startNs AS INTEGER), CAST(endNs AS INTEGER),
           CAST(link.connectionId AS INTEGER)
    FROM PYTORCH_API event JOIN CONNECTION_IDS link ON link.id = event.connectionId
    WHERE name IN (SELECT id FROM STRING_IDS WHERE value LIKE '{name}%')
      AND globalTid NOT NULL AND startNs NOT NULL AND endNs NOT NULL AND link.connectionId NOT NULL
    ORDER BY {order}
"""
ENQUEUES = QUEUE_EVENTS.format(name="Enqueue", order=4)
DEQUEUES = QUEUE_EVENTS.format(name="Dequeue", order=2)


def is_profiler_db(path: Path) -> bool:
    """Asks SQLite, as the list of tables may lie anywhere in the file."""
    try:
        with _connect(path) as db:
            return not _tables(db).isdisjoint({"PYTORCH_API", "STRING_IDS"})
    except (sqlite3.Error, UnicodeDecodeError):
        return "profiler" in path.name  # so that reading it names the damage


def read_profiler_db(path: Path, collector: Collector, on_read: Callable[[int], None]) -> None:
    size = path.stat().st_size
    rounds = count()
    try:
        with _connect(path) as db:
            # Ids that repeat would make a small file's joins give billions of rows.
            db.set_progress_handler(
                lambda: next(rounds) * STEPS_IN_A_ROUND > MAX_STEPS_PER_BYTE * size,
                STEPS_IN_A_ROUND,
            )
            _Reader(db, collector, lambda share: on_read(int(share * size))).read()
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite may quote a damaged schema
        is_stopped = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
        cause = say("its ids repeat far too often") if is_stopped else error
        raise InputError(
            say("cannot be read as the profiler's database: {cause}", cause=cause)
        ) from error


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as db:
        db.text_factory = lambda data: data.decode(errors="replace")
        db.execute("PRAGMA trusted_schema = OFF")
        yield db


def _tables(db: sqlite3.Connection) -> set[str]:
    """Without views, which could compute for ever."""
    rows = db.execute("SELECT upper(name) FROM sqlite_master WHERE rootpage > 0")
    return {table for (table,) in rows}


class _Reader:
    def __init__(
        self, db: sqlite3.Connection, collector: Collector, on_share: Callable[[float], None]
    ) -> None:
        self.db = db
        self.collector = collector
        self.on_share = on_share
        self.tables = _tables(db)

    def read(self) -> None:
        if not {"PYTORCH_API", "STRING_IDS"} <= self.tables:
            return
        self.collector.chip = self._first("NPU_INFO", "name")
        self.collector.rank_id = self._first("RANK_DEVICE_MAP", "rankId").removeprefix("-1")
        self._read_events()
        if {"CONNECTION_IDS", "TASK"} <= self.tables:
            self._read_launches()
        has_kernels = "TASK" in self.tables and self._has("COMPUTE_TASK_INFO", KERNEL_COLUMNS)
        if has_kernels and self.collector.shared.with_kernels:
            self.collector.kernels += self._kernels()

    def _has(self, table: str, columns: Iterable[str]) -> bool:
        rows = self.db.execute("SELECT name FROM pragma_table_info(?)", [table])
        return table in self.tables and {name for (name,) in rows}.issuperset(columns)

    def _kernels(self) -> Iterator[Kernel]:
        texts = defaultdict(lambda: NOT_RECORDED, self.db.execute(ALL_TEXTS))
        tensors = cache(parse_tensors)
        for duration, *keys in self.db.execute(KERNEL_DETAILS):
            name, kind, core, *cells = (texts[key] for key in keys)
            sides = tensors(*cells[:3]), tensors(*cells[3:])
            yield Kernel(
                name, kernel_type(name, kind), kernel_core(core), None, duration, *sides, 0
            )
        if self._has("COMMUNICATION_OP", ("opName", "opType")):
            for duration, name, kind in self.db.execute(COLLECTIVE_DETAILS):
                kind = kernel_type(texts[name], texts[kind])
                yield Kernel(texts[name], kind, "HCCL", None, duration, (), (), 0)

    def _read_launches(self) -> None:
        tasks = [KERNELS if "COMPUTE_TASK_INFO" in self.tables else EVERY_TASK]
        if {"COMPUTE_TASK_INFO", "COMMUNICATION_OP"} <= self.tables:
            tasks.append(COLLECTIVES)
        for query in tasks:
            self._add_launches(self._batches(LAUNCHES.format(callers=PYTORCH_CALLERS, tasks=query)))
        if {"COMPUTE_TASK_INFO", "CANN_API"} <= self.tables:
            self._add_launches([self._copies()])

    def _copies(self) -> Integers:
        """The profiler links a copy only to its call into CANN, not to an operator.

        The task queue's thread makes that call, inside a Dequeue event. So the copy counts as
        launched where the matching Enqueue event is. With the queue off, the call itself does.
        """
        copies = self._all(LAUNCHES.format(callers="CANN_API", tasks=COPIES), columns=3)
        enqueues, dequeues = (self._all(query, columns=4) for query in (ENQUEUES, DEQUEUES))
        callers, times, _ = copies.T.copy()
        for thread in np.intersect1d(callers, dequeues[:, 0]):
            rows = np.flatnonzero(callers == thread)
            _, starts, ends, ids = dequeues[dequeues[:, 0] == thread].T
            around = innermost(starts, ends, times[rows])
            enqueued = look_up(enqueues[:, 3], np.arange(len(enqueues)), ids[around], default=-1)
            is_queued = (around >= 0) & (enqueued >= 0)
            copies[rows[is_queued], :2] = enqueues[enqueued[is_queued], :2]
        return copies

    def _add_launches(self, batches: Iterable[Integers]) -> None:
        for key, (starts, durations) in _by_thread(batches):
            self.collector.threads[key].launches.extend(starts, durations)

    def _first(self, table: str, column: str) -> str:
        if table not in self.tables:
            return ""
        row = self.db.execute(f"SELECT {column} FROM {table} WHERE {column} NOT NULL").fetchone()
        return str(row[0]) if row else ""

    def _read_events(self) -> None:
        shared = self.collector.shared
        texts: dict[int, str] = dict(self.db.execute(NAMES))
        operators = {
            section: _mapping(
                {
                    key: shared.names[text.removeprefix(prefix)]
                    for key, text in texts.items()
                    if text.startswith(prefix)
                }
            )
            for section, prefix in SECTIONS.items()
        }
        functions = {key: f for key, text in texts.items() if (f := parse_function(text, False))}
        frames = _mapping({key: shared.frames[f] for key, f in functions.items()})
        own_frames = _mapping({key: shared.frames[f] for key, f in functions.items() if is_own(f)})
        steps = _mapping(
            {k: n for k, text in texts.items() if (n := shared.step_of(text)) is not None}
        )
        nodes = [key for key, text in texts.items() if text.startswith(NODE_PREFIX)]
        calls = [key for key, text in texts.items() if CALL_NAME.fullmatch(text)]
        sites = self._sites_by_chain()
        has_inputs = shared.with_details and self._has(
            "PYTORCH_API", ("inputDtypes", "inputShapes")
        )
        events = self._batches(EVENTS.format(inputs=INPUTS if has_inputs else "-1, -1"))
        texts |= self.db.execute(INPUT_TEXTS) if has_inputs else ()

        @cache
        def head(name: int, types: int, dims: int) -> int:
            both = texts.get(types, ""), texts.get(dims, "")
            inputs = ascend_inputs(*both) if any(both) else None
            return shared.trees.head(Call(texts[name], inputs))

        (total,) = self.db.execute("SELECT count(*) FROM PYTORCH_API").fetchone()
        done = 0
        for key, (starts, durations, keys, chains, types, dims) in _by_thread(events):
            thread = self.collector.threads[key]
            for section, mapping in operators.items():
                names = look_up(*mapping, keys, default=-1)
                if (rows := names >= 0).any():
                    at = look_up(*sites, chains[rows], default=NO_SITE)
                    thread.operators[section].extend(starts[rows], durations[rows], names[rows], at)
            inner, own = (look_up(*of, keys, default=NO_FRAME) for of in (frames, own_frames))
            rows = inner != NO_FRAME
            thread.calls.extend(starts[rows], durations[rows], inner[rows], own[rows])
            numbers = look_up(*steps, keys, default=-1)
            rows = numbers >= 0
            self.collector.steps.extend(starts[rows], durations[rows], numbers[rows])
            if shared.with_details:
                rows = np.isin(keys, calls)
                heads = map(head, *(column[rows].tolist() for column in (keys, types, dims)))
                at = look_up(*sites, chains[rows], default=NO_SITE)
                thread.nested.extend(
                    starts[rows], durations[rows], np.fromiter(heads, np.int32), at
                )
                rows = np.isin(keys, nodes)
                self.collector.backward.nodes[key].extend(starts[rows], durations[rows])
            done += len(keys)
            self.on_share(done / total)

    def _sites_by_chain(self) -> tuple[Integers, Integers]:
        if "PYTORCH_CALLCHAINS" not in self.tables:
            return _mapping({})
        sites = self.collector.shared.sites
        pairs = (
            (chain, sites[site_of_stack(text.rstrip(";") for _, text in frames)])
            for chain, frames in groupby(self.db.execute(STACKS), itemgetter(0))
        )
        chains, numbers = np.fromiter(pairs, np.dtype((np.int64, 2))).T
        return chains.copy(), numbers

    def _batches(self, query: str) -> Iterator[Integers]:
        cursor = self.db.execute(query)
        while batch := cursor.fetchmany(ROWS_AT_A_TIME):
            yield np.array(batch, np.int64)

    def _all(self, query: str, columns: int) -> Integers:
        return np.concatenate([np.zeros((0, columns), np.int64), *self._batches(query)])


def _by_thread(batches: Iterable[Integers]) -> Iterator[tuple[ThreadKey, Integers]]:
    """Splits rows by their first column, the thread, and gives the other columns."""
    for rows in batches:
        for global_id in np.unique(rows[:, 0]).tolist():
            yield divmod(global_id, 1 << 32), rows[rows[:, 0] == global_id, 1:].T


def _mapping(values: dict[int, int]) -> tuple[Integers, Integers]:
    return np.array(list(values), np.int64), np.array(list(values.values()), np.int64)
