"""A large, plain JSON trace decoded on several cores."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from io import BufferedReader
from itertools import cycle
from multiprocessing.connection import Connection
from pathlib import Path

from dashboard.files.text import MIB
from traces_app.engine import blocks
from traces_app.engine.batches import BLOCKS_IN_A_BATCH, Batch, to_batch
from traces_app.engine.events import NEARBY, Event, decode_run, first_boundary

DEFAULT_PROCESSES = min(os.cpu_count() or 1, 4)


def batches_in_parallel(
    path: Path, first: int, processes: int, with_inputs: bool = False
) -> Iterator[tuple[Batch, int]]:
    """From the event at offset `first` of a plain file: each batch, and the offset after it.

    It stops before the first batch that is not a clean run of events, such as the last one.
    What is left is for `EventStream`, which can mend it.
    """
    # Not a pool: a full pipe holds a decoder back, so results never pile up in memory.
    context = multiprocessing.get_context("fork")
    offsets = range(first, path.stat().st_size, blocks.BLOCK_BYTES * BLOCKS_IN_A_BATCH)
    with ExitStack() as cleanup:
        pipes = []
        for turn in range(processes):
            ours, theirs = context.Pipe()
            pipes.append(cleanup.enter_context(ours))
            work = (ours, theirs, path, first, offsets[turn::processes], with_inputs)
            decoder = context.Process(target=_send_batches, args=work)
            with theirs:
                decoder.start()
            cleanup.callback(decoder.join)
            cleanup.callback(decoder.kill)
        with suppress(EOFError):
            for pipe in cycle(pipes):
                yield pipe.recv()


def _send_batches(
    unused: Connection, pipe: Connection, path: Path, first: int, offsets: range, with_inputs: bool
) -> None:
    unused.close()  # or this process would not notice its parent's death
    bytes(4 * MIB)  # freeing this raises glibc's mmap threshold, so blocks reuse their memory
    with pipe, path.open("rb") as file, suppress(EOFError, ConnectionError, KeyboardInterrupt):
        decoder = _Decoder(file, first, with_inputs)
        for offset in offsets:
            batch = to_batch(decoder.runs(offset))
            pipe.send((batch, decoder.end))


class _Decoder:
    def __init__(self, file: BufferedReader, first: int, with_inputs: bool) -> None:
        self.file = file
        self.with_inputs = with_inputs
        self.first = first
        self.end = first  # the offset after the last run
        self.data = bytearray(blocks.BLOCK_BYTES + NEARBY)  # reused, as fresh pages are slow

    def runs(self, offset: int) -> Iterator[Sequence[Event]]:
        """A batch's events, block by block. EOFError where the clean events end.

        Adjacent blocks search the same bytes for their boundary, so all processes agree on it.
        """
        data, size = self.data, blocks.BLOCK_BYTES
        for at in range(offset, offset + size * BLOCKS_IN_A_BATCH, size):
            self.file.seek(at)
            del data[self.file.readinto(data) :]
            opening = (0, 0) if at == self.first else first_boundary(data, 0)
            closing = first_boundary(data, size)
            if not (opening and closing):
                raise EOFError
            if (events := decode_run(data, opening[1], closing[0], self.with_inputs)) is None:
                raise EOFError
            self.end = at + closing[1]
            yield events
