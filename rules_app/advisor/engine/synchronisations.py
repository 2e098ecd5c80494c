"""The calls that make the host wait for the device, by line."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rules_app.advisor.engine.report import Cost, Synchronisation
from rules_app.advisor.engine.threads import Thread
from traces_app.engine.details import FORWARD, Call
from traces_app.engine.digest import NO_SITE, Trace
from traces_app.engine.operators import SYNCHRONISING_NAMES

MAX_LISTED = 50
HOST = "cpu"
COPY = "copy to the CPU"


def find_synchronisations(trace: Trace, threads: Sequence[Thread]) -> tuple[Synchronisation, ...]:
    """Leaves out autograd's own, and an optimizer's, which reads step counts kept on the host."""
    if not threads:
        return ()
    calls = threads[0].distinct_calls
    has_device = any(made.device not in ("", HOST) for call in calls for made in call.outputs)
    causes = [_cause(call, calls, has_device) for call in calls]
    waits = np.array([bool(cause) for cause in causes])
    costs: dict[tuple[str, int], Cost] = defaultdict(Cost)
    for thread in threads:
        track, at = thread.track, np.flatnonzero(waits[thread.calls] & (thread.phases == FORWARD))
        sites = NO_SITE if track.sites is None else track.sites[at]
        keys, _, groups, counts = np.unique_all(
            thread.calls[at].astype(np.int64) * len(trace.sites) + sites
        )
        host = np.bincount(groups, track.host[at])
        device = 0 * host if track.device is None else np.bincount(groups, track.device[at])
        for key, *figures in zip(keys.tolist(), counts, host, device, strict=True):
            call, site = divmod(key, len(trace.sites))
            costs[causes[call], site] += Cost(*map(int, figures))
    ranked = sorted(costs.items(), key=lambda item: -item[1].host)[:MAX_LISTED]
    return tuple(Synchronisation(cause, cost, trace.sites[site]) for (cause, site), cost in ranked)


def _cause(call: Call, calls: Sequence[Call], has_device: bool) -> str:
    name = call.name.removeprefix("aten::")
    if name in ("to", "_to_copy", "copy_") and call.outputs and call.tensors:
        source, is_later = call.tensors[-1 if name == "copy_" else 0], call.argument("non_blocking")
        comes_back = source.device not in ("", HOST, "meta") and call.outputs[0].device == HOST
        return COPY if comes_back and not (is_later and is_later.value) else ""
    is_by_mask = name in ("index", "index_put", "index_put_", "where") and (
        any(
            calls[child].name in ("aten::nonzero", "aten::nonzero_numpy") for child in call.children
        )
        or (name == "index" and any(each.dtype == "DT_BOOL" for each in call.tensors[1:]))
    )
    if not is_by_mask and name not in SYNCHRONISING_NAMES:
        return ""
    return "" if has_device and all(each.device == HOST for each in call.tensors) else name
