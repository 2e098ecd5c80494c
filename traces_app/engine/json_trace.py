"""Ascend's trace_view.json and PyTorch's own traces: the Chrome trace format."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from dashboard.files.text import MIB, format_size
from dashboard.phrases import Phrase, say
from traces_app.engine.batches import to_batches
from traces_app.engine.blocks import Blocks
from traces_app.engine.collector import Collector
from traces_app.engine.flows import Flows
from traces_app.engine.parallel import batches_in_parallel
from traces_app.engine.routing import Router
from traces_app.engine.stream import EventStream

PARALLEL_FROM = 16 * MIB
RANK_IN_HEAD = re.compile(rb'"distributedInfo"\s*:\s*\{[^{}]*?"rank"\s*:\s*(\d{1,9})')


def read_json_trace(
    path: Path, name: str, collector: Collector, on_read: Callable[[int], None], processes: int
) -> Flows:
    """Fills `collector`. The caller links the flows, as their kernels may be in another file."""
    flows = Flows()
    router = Router(collector, flows)
    with_inputs = collector.shared.with_details
    with path.open("rb") as file:
        blocks = Blocks(file, on_read)
        stream = EventStream(blocks, with_inputs)
        if processes > 1 and not blocks.is_packed and path.stat().st_size >= PARALLEL_FROM:
            for batch, end in batches_in_parallel(path, len(stream.head), processes, with_inputs):
                router.add(batch)
                stream.skip_to(end)
        for batch in to_batches(iter(stream)):
            router.add(batch)
    collector.rank_id = rank_in_head(stream.head)
    collector.shared.notices += _losses(name, stream, router.untimed)
    return flows


def rank_in_head(head: bytes) -> str:
    """PyTorch names the rank of a distributed run before its events."""
    found = RANK_IN_HEAD.search(head)
    return str(int(found[1])) if found else ""


def _losses(file: str, stream: EventStream, untimed: int) -> Iterator[Phrase]:
    size = format_size(stream.blocks.size)
    if stream.obstacle and not stream.is_complete:
        yield say(
            "Reading {file} stopped after {size}, at {obstacle}. It is analysed up to there.",
            file=file,
            size=size,
            obstacle=stream.obstacle,
        )
    elif not stream.is_complete or stream.blocks.is_damaged:
        yield say(
            "{file} is cut off after {size}. It is analysed up to the cut.", file=file, size=size
        )
    if count := stream.skipped + untimed:
        yield say(
            "Damaged events left out of {file}: {count}. The rest is analysed.",
            file=file,
            count=count,
        )
