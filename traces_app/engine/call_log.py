"""Merges the threads of a rank into one `CallLog`."""

from collections.abc import Sequence

import numpy as np

from traces_app.engine.backward import BackwardPass
from traces_app.engine.details import BACKWARD, FORWARD, OPTIMIZER, CallLog, OptimizerStep
from traces_app.engine.digest import Track
from traces_app.engine.spans import Integers, innermost
from traces_app.engine.tables import Table, ThreadKey


def merge_threads(
    calls: dict[ThreadKey, Track],
    optimizers: dict[ThreadKey, Track],
    backward: BackwardPass,
    names: Sequence[str],
) -> CallLog:
    """The `names` of the tracks in `calls` are indexes into `Details.calls`."""
    table = Table(starts="q", calls="i", threads="h", host="q", device="q", sites="i", phases="b")
    for number, (thread, track) in enumerate(calls.items()):
        phases = np.full(len(track.starts), FORWARD)
        if steps := optimizers.get(thread):
            phases[innermost(steps.starts, steps.starts + steps.host, track.starts) >= 0] = (
                OPTIMIZER
            )
        phases[backward.covers(thread, track.starts)] = BACKWARD
        zeros = np.zeros(len(track.starts), np.int64)
        device, sites = (zeros if each is None else each for each in (track.device, track.sites))
        table.extend(track.starts, track.names, zeros + number, track.host, device, sites, phases)
    columns = table.take()
    device = columns.pop("device")
    return CallLog(
        **columns,  # type: ignore[arg-type]
        device=device if any(track.device is not None for track in calls.values()) else None,
        thread_names=tuple(track.thread for track in calls.values()),
        optimizers=tuple(
            step
            for track in optimizers.values()
            for step in _steps(track, columns["starts"], names)
        ),
    )


def _steps(track: Track, starts: Integers, names: Sequence[str]) -> list[OptimizerStep]:
    firsts, ends = np.searchsorted(starts, (track.starts, track.starts + track.host)).tolist()
    return list(map(OptimizerStep, (names[name] for name in track.names), firsts, ends))
