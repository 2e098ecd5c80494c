"""Places the backward pass's operators at the forward lines that they differentiate.

Their own stack is empty, or ends at `loss.backward()`. But a flow leads from each forward operator
into the autograd node that computes its gradient.
"""

import numpy as np
from msgspec.structs import replace

from traces_app.engine.digest import NO_SITE, Track
from traces_app.engine.origins import CallSite
from traces_app.engine.spans import Integers, Mask, innermost, look_up
from traces_app.engine.tables import Columns, Numbering, PerThread, Table, ThreadKey

GRADIENT_FLOW = "fwdbwd"
NODE_PREFIX = "autograd::engine::evaluate_function"


class BackwardPass:
    def __init__(self) -> None:
        self.departures = PerThread(lambda: Table(starts="q", ids="q"))
        self.arrivals = PerThread(lambda: Table(starts="q", ids="q"))
        self.nodes = PerThread(lambda: Table(starts="q", durations="q"))

    def place(
        self, tracks: dict[ThreadKey, Track], sites: Numbering[CallSite | None]
    ) -> dict[ThreadKey, Track]:
        """The tracks that have backward operators, with those operators' call sites filled in."""
        flows = self._forward_sites(tracks)
        if not len(flows["sites"]):
            return {}
        known = list(sites)
        as_backward = np.full(len(known), NO_SITE, np.int32)
        for number in set(flows["sites"].tolist()):
            if site := known[number]:
                as_backward[number] = sites[replace(site, backward=True)]

        placed = {}
        for thread in tracks.keys() & self.nodes.keys():
            track = tracks[thread]
            own = np.full(len(track.names), NO_SITE) if track.sites is None else track.sites
            found = as_backward[self._node_sites(thread, track.starts, flows)]
            # Checkpointing runs forward operators again inside a node; they keep their own line.
            is_placed = (found != NO_SITE) & (as_backward[own] == NO_SITE)
            placed[thread] = replace(track, sites=np.where(is_placed, found, own).astype(np.int32))
        return placed

    def covers(self, thread: ThreadKey, times: Integers) -> Mask:
        """Whether the thread was in the backward pass at each time."""
        starts, durations = self.nodes[thread].columns.values()
        return innermost(starts, starts + durations, times) >= 0

    def _forward_sites(self, tracks: dict[ThreadKey, Track]) -> Columns:
        """The call site of each flow's forward operator. The column "starts" has the flow ids."""
        flows = Table(starts="q", sites="i")
        for thread, table in self.departures.items():
            if (track := tracks.get(thread)) and track.sites is not None:
                times, ids = table.columns.values()
                operators = innermost(track.starts, track.starts + track.host, times)
                flows.extend(ids, np.append(track.sites, NO_SITE)[operators])
        return flows.take()

    def _node_sites(self, thread: ThreadKey, times: Integers, flows: Columns) -> Integers:
        """For each time, the forward call site of the autograd node that was running."""
        starts, durations = self.nodes[thread].columns.values()
        arrived_at, ids = self.arrivals[thread].columns.values()
        node_sites = np.full(len(starts) + 1, NO_SITE)
        reached = innermost(starts, starts + durations, arrived_at)
        node_sites[reached] = look_up(flows["starts"], flows["sites"], ids, default=NO_SITE)
        node_sites[-1] = NO_SITE  # for what is in no node
        return node_sites[innermost(starts, starts + durations, times)]
