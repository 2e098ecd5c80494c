"""Where patterns match in a whole trace, and what the matched operators cost."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from rules_app.advisor.engine.report import Cost, SiteCost
from rules_app.engine.matching import Matcher, Spans
from rules_app.engine.patterns import parse_pattern
from rules_app.engine.rules import Rule
from traces_app.engine.digest import NO_SITE, Trace, Track
from traces_app.engine.sections import OPERATOR_SECTION
from traces_app.engine.spans import Integers, Mask, sums, union

Matches = dict[int, Spans]  # by position in Trace.tracks, in that order; no empty ones


class Scanner:
    """Caches each pattern's matches, as versions and revisions share most of their rules."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.tracks = trace.tracks
        self.numbers = {name: number for number, name in enumerate(trace.names)}
        self._matchers = [Matcher(track.names, self.numbers) for _, track in self.tracks]
        self._operator_tracks = {
            (rank.label, track.thread): at
            for at, (rank, track) in enumerate(self.tracks)
            if track.section == OPERATOR_SECTION
        }
        self.scanned: dict[tuple[str, str], Matches] = {}

    def of_pattern(self, section: str, pattern: str) -> Matches:
        if (section, pattern) not in self.scanned:
            found = {
                at: self._matchers[at].find(parse_pattern(pattern))
                for at, (_, track) in enumerate(self.tracks)
                if track.section == section
            }
            self.scanned[section, pattern] = {at: s for at, s in found.items() if len(s.starts)}
        return self.scanned[section, pattern]

    def of_rules(self, rules: Iterable[Rule]) -> Matches:
        return merged([self.of_pattern(r.section, text) for r in rules for text in r.patterns])

    def cost(self, matches: Matches) -> Cost:
        return cost_of(*self.times(matches))

    def times(self, matches: Matches) -> tuple[Integers, Integers]:
        """Each match's host time and device time."""
        host, device = [], []
        for at, spans in matches.items():
            track = self.tracks[at][1]
            host.append(sums(track.host, *spans))
            device.append(0 * host[-1] if track.device is None else sums(track.device, *spans))
        return _joined(host), _joined(device)

    def site_numbers(self, matches: Matches) -> Integers:
        return _joined(self._sites(self.tracks[at][1], spans) for at, spans in matches.items())

    def by_site(self, matches: Matches) -> list[SiteCost]:
        """The costliest first."""
        if not self.trace.has_call_sites:
            return []
        numbers, firsts, groups, counts = np.unique_all(self.site_numbers(matches))
        host, device = (np.bincount(groups, times) for times in self.times(matches))
        return [
            SiteCost(
                site, Cost(int(counts[at]), int(host[at]), int(device[at])), int(firsts[at]) + 1
            )
            for at in np.argsort(-host, kind="stable")
            if (site := self.trace.sites[numbers[at]])
        ]

    def operators_during(self, at: int, spans: Spans) -> tuple[int, Spans] | None:
        """The same stretches of time in the aten track of the same thread, if it has one."""
        rank, track = self.tracks[at]
        if track.section == OPERATOR_SECTION:
            return at, spans
        other = self._operator_tracks.get((rank.label, track.thread))
        if other is None:
            return None
        last = spans.ends - 1
        times = (track.starts[spans.starts], track.starts[last] + track.host[last])
        return other, Spans(*(np.searchsorted(self.tracks[other][1].starts, t) for t in times))

    def _sites(self, track: Track, spans: Spans) -> Integers:
        """Each match's call site: of its first operator with an exact line, else of its first."""
        if track.sites is None:
            return np.full(len(spans.starts), NO_SITE)
        chosen = spans.starts.copy()
        open_ = np.flatnonzero(~self._is_exact[track.sites[chosen]])
        offset = 1
        while len(open_ := open_[spans.starts[open_] + offset < spans.ends[open_]]):
            is_exact = self._is_exact[track.sites[spans.starts[open_] + offset]]
            chosen[open_[is_exact]] += offset
            open_, offset = open_[~is_exact], offset + 1
        sites: Integers = track.sites[chosen]
        return sites

    @cached_property
    def _is_exact(self) -> Mask:
        return np.array([bool(site and site.frame.exact) for site in self.trace.sites])


def cost_of(host: Integers, device: Integers | None) -> Cost:
    return Cost(len(host), int(host.sum()), 0 if device is None else int(device.sum()))


def merged(several: list[Matches]) -> Matches:
    """Matches that overlap become one."""
    joined = {}
    for at in sorted({at for matches in several for at in matches}):
        starts, ends = zip(*(matches[at] for matches in several if at in matches), strict=True)
        joined[at] = Spans(*union(np.concatenate(starts), np.concatenate(ends)))
    return joined


def _joined(arrays: Iterable[Integers]) -> Integers:
    return np.concatenate([np.zeros(0, np.int64), *arrays])
