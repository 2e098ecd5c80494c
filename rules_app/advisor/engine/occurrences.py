"""Where each verdict holds in a whole trace: blocks, optimizer steps and matches of names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rules_app.advisor.engine.blocks import Candidate, Search
from rules_app.advisor.engine.repeats import LOOKAHEAD, REACH, find_chunks
from rules_app.advisor.engine.threads import Thread
from rules_app.advisor.engine.verdicts import Verdict
from traces_app.engine.digest import NO_SITE
from traces_app.engine.spans import Integers, Mask, positions


class Verdicts(dict[Verdict, int]):
    """Numbers each distinct verdict, in order."""

    def __missing__(self, verdict: Verdict) -> int:
        self[verdict] = len(self)
        return self[verdict]


class Occurrences(NamedTuple):
    """Groups of one track's operators. The first two arrays go together, and so do the rest."""

    members: Integers  # positions in the track, group after group
    is_computed: Mask  # false for a view or a cast, which several groups may share
    sizes: Integers
    verdicts: Integers
    sites: Integers

    @property
    def starts(self) -> Integers:
        return np.cumsum(self.sizes) - self.sizes

    def each_member(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, self.sizes)

    def totals(self, values: np.ndarray) -> Integers:
        """Of a value for each member."""
        running = np.append(0, np.cumsum(values))
        totals: Integers = running[self.starts + self.sizes] - running[self.starts]
        return totals

    def where(self, kept: Mask) -> "Occurrences":
        members = self.each_member(kept)
        by_group = (self.sizes[kept], self.verdicts[kept], self.sites[kept])
        return Occurrences(self.members[members], self.is_computed[members], *by_group)


def find_blocks(
    thread: Thread, forms: Sequence[Candidate], named: dict[str, Mask], verdicts: Verdicts
) -> Occurrences:
    """Searches the first chunk of each kind, and copies what it finds to the others."""
    forward = thread.forward
    chunks = find_chunks(thread, named.values())
    by_anchor: dict[int, tuple[int, list[int], list[bool]]] = {}
    for start, end in chunks.new_stretches() if forms else ():
        first = max(start - REACH, 0)
        stretch = forward[first : end + LOOKAHEAD]
        marks = {api: mask[stretch].tolist() for api, mask in named.items()}
        wanted = [f for f in forms if not f.rule.checks_only or f.rule.api in marks]
        for found in Search(thread.graph(stretch), thread.assumes_gradients).blocks(wanted, marks):
            if start <= first + found.anchor < end:
                by_anchor[first + found.anchor] = (
                    verdicts[found.verdict],
                    [row - found.anchor for row in found.rows],
                    [row in found.computed for row in found.rows],
                )

    anchors = np.array(sorted(by_anchor), np.int64)
    blocks = [by_anchor[anchor] for anchor in anchors.tolist()]
    numbers = np.array([number for number, _, _ in blocks], np.int64)
    sizes = np.array([len(offsets) for _, offsets, _ in blocks], np.int64)
    offsets = np.array([each for _, its, _ in blocks for each in its], np.int64)
    is_computed = np.array([each for _, _, its in blocks for each in its], np.bool_)

    low, high = (np.searchsorted(anchors, edge[chunks.kinds]) for edge in chunks[:2])
    originals = positions(low, high)
    moved = anchors[originals] + np.repeat(chunks.starts - chunks.starts[chunks.kinds], high - low)
    ends = np.cumsum(sizes)[originals]
    members = positions(ends - sizes[originals], ends)
    sites = thread.track.sites
    return Occurrences(
        forward[offsets[members] + np.repeat(moved, sizes[originals])],
        is_computed[members],
        sizes[originals],
        numbers[originals],
        np.full(len(moved), NO_SITE) if sites is None else sites[forward[moved]],
    )
