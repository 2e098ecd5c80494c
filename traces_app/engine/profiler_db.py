"""ascend_pytorch_profiler.db: the SQLite form of an Ascend trace."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from traces_app.engine.callsites import is_own, parse_function, site_of_stack
from traces_app.engine.digest import NO_SITE
from traces_app.engine.recording import NO_FRAME, Recording, Thread
from traces_app.engine.sections import SECTIONS
from traces_app.engine.spans import Integers, look_up

SQLITE_MAGIC = b"SQLite format 3\0"
ROWS_AT_A_TIME = 1 << 16
MAX_STEPS_PER_BYTE = 20  # of SQLite's virtual machine; a sound file takes about 2
STEPS_IN_A_ROUND = 100_000

# The profiler declares the times as text.
EVENTS = """
    SELECT CAST(globalTid AS INTEGER), CAST(startNs AS INTEGER),
           CAST(endNs AS INTEGER) - CAST(startNs AS INTEGER), CAST(name AS INTEGER),
           COALESCE(CAST(callchainId AS INTEGER), -1)
    FROM PYTORCH_API
    WHERE globalTid NOT NULL AND name NOT NULL
      AND CAST(endNs AS INTEGER) >= CAST(startNs AS INTEGER)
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
LAUNCHES = """
    SELECT CAST(api.globalTid AS INTEGER), CAST(api.startNs AS INTEGER),
           CAST(task.endNs AS INTEGER) - CAST(task.startNs AS INTEGER)
    FROM PYTORCH_API api
    JOIN CONNECTION_IDS link ON link.id = api.connectionId
    JOIN TASK task ON task.connectionId = link.connectionId
    WHERE api.globalTid NOT NULL AND api.startNs NOT NULL AND task.endNs >= task.startNs
"""


def read_profiler_db(path: Path, recording: Recording, on_read: Callable[[int], None]) -> None:
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    size = path.stat().st_size
    rounds = count()
    try:
        with closing(sqlite3.connect(uri, uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("PRAGMA trusted_schema = OFF")
            # Ids that repeat would make a small file's joins give billions of rows.
            db.set_progress_handler(
                lambda: next(rounds) * STEPS_IN_A_ROUND > MAX_STEPS_PER_BYTE * size,
                STEPS_IN_A_ROUND,
            )
            _Reader(db, recording, lambda share: on_read(int(share * size))).read()
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite may quote a damaged schema
        is_stopped = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
        cause = say("its ids repeat far too often") if is_stopped else error
        raise InputError(
            say("cannot be read as the profiler's database: {cause}", cause=cause)
        ) from error


class _Reader:
    def __init__(
        self, db: sqlite3.Connection, recording: Recording, on_share: Callable[[float], None]
    ) -> None:
        self.db = db
        self.recording = recording
        self.on_share = on_share
        # Only real tables: a view of the same name could compute for ever.
        listed = db.execute("SELECT upper(name) FROM sqlite_master WHERE rootpage > 0")
        self.tables = {table for (table,) in listed}

    def read(self) -> None:
        if not {"PYTORCH_API", "STRING_IDS"} <= self.tables:
            return
        self.recording.chip = self._first("NPU_INFO", "name")
        self.recording.rank_id = self._first("RANK_DEVICE_MAP", "rankId").removeprefix("-1")
        self._read_events()
        if {"CONNECTION_IDS", "TASK"} <= self.tables:
            for thread, (starts, durations) in self._by_thread(LAUNCHES):
                thread.launches.extend(starts, durations)

    def _first(self, table: str, column: str) -> str:
        if table not in self.tables:
            return ""
        row = self.db.execute(f"SELECT {column} FROM {table} WHERE {column} NOT NULL").fetchone()
        return str(row[0]) if row else ""

    def _read_events(self) -> None:
        shared = self.recording.shared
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
        sites = self._sites_by_chain()

        (total,) = self.db.execute("SELECT count(*) FROM PYTORCH_API").fetchone()
        done = 0
        for thread, (starts, durations, keys, chains) in self._by_thread(EVENTS):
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
            self.recording.steps.extend(starts[rows], durations[rows], numbers[rows])
            done += len(keys)
            self.on_share(done / total)

    def _sites_by_chain(self) -> tuple[Integers, Integers]:
        if "PYTORCH_CALLCHAINS" not in self.tables:
            return _mapping({})
        sites = self.recording.shared.sites
        pairs = (
            (chain, sites[site_of_stack(text.rstrip(";") for _, text in frames)])
            for chain, frames in groupby(self.db.execute(STACKS), itemgetter(0))
        )
        chains, numbers = np.fromiter(pairs, np.dtype((np.int64, 2))).T
        return chains.copy(), numbers

    def _by_thread(self, query: str) -> Iterator[tuple[Thread, Integers]]:
        """The columns after the first, which is the thread, a batch of rows at a time."""
        cursor = self.db.execute(query)
        while batch := cursor.fetchmany(ROWS_AT_A_TIME):
            rows = np.array(batch, np.int64)
            for global_id in np.unique(rows[:, 0]).tolist():
                thread = self.recording.threads[divmod(global_id, 1 << 32)]
                yield thread, rows[rows[:, 0] == global_id, 1:].T


def _mapping(values: dict[int, int]) -> tuple[Integers, Integers]:
    return np.array(list(values), np.int64), np.array(list(values.values()), np.int64)
