"""Sums the occurrences of verdicts into findings and refutations."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from rules_app.advisor.engine.report import Block, Cost, Finding, Refuted, SiteCost
from rules_app.advisor.engine.scanner import cost_of
from rules_app.advisor.engine.weighing import Weighing
from rules_app.engine.dataflow.rules import DataflowRule
from traces_app.engine.digest import NO_STEP, Trace
from traces_app.engine.spans import Integers

MAX_SITES_LISTED = 50
COLUMNS = ("track", "first", "part", "group", "verdict", "site", "step", "host", "device")


class Ledger:
    """A row for each occurrence, track by track and in order. An API's are numbered from 1."""

    def __init__(self, weighing: Weighing) -> None:
        self.weighing = weighing
        self.trace = weighing.scanner.trace
        self.verdicts = weighing.verdicts
        table = np.concatenate([np.zeros((len(COLUMNS), 0), np.int64), *self._parts()], axis=1)
        self.columns = dict(zip(COLUMNS, table[:, np.lexsort(table[1::-1])], strict=True))

    def _parts(self) -> Iterator[Integers]:
        for at, parts in self.weighing.occurrences.items():
            rank, track = self.weighing.scanner.tracks[at]
            for part, found in enumerate(parts):
                first = found.members[found.starts]
                host = found.totals(track.host[found.members])
                device = 0 if track.device is None else found.totals(track.device[found.members])
                steps = rank.step_numbers(track.starts[first])
                columns = (at, first, part, np.arange(len(first)), found.verdicts, found.sites)
                yield np.stack(np.broadcast_arrays(*columns, steps, host, device))

    def rows_of(self, api: str) -> Integers:
        wanted = [n for n, each in enumerate(self.verdicts) if each.api == api and not each.refusal]
        return np.flatnonzero(np.isin(self.columns["verdict"], wanted))

    def members(self, row: int) -> tuple[int, Integers]:
        """The track of an occurrence, and its operators' positions there."""
        at, part, group = (int(self.columns[name][row]) for name in ("track", "part", "group"))
        found = self.weighing.occurrences[at][part]
        return at, found.members[found.starts[group] :][: found.sizes[group]]

    def findings(self, patterns: dict[str, dict[str, Cost]]) -> tuple[Finding, ...]:
        found = [
            self._finding(api, rows, patterns.get(api, {}))
            for api in {verdict.api for verdict in self.verdicts}
            if len(rows := self.rows_of(api))
        ]
        return tuple(sorted(found, key=lambda finding: (-finding.cost.host, finding.api)))

    def refuted(self) -> tuple[Refuted, ...]:
        found = []
        for number, verdict in enumerate(self.verdicts):
            rows = np.flatnonzero(self.columns["verdict"] == number) if verdict.refusal else ()
            if verdict.refusal and len(rows):
                rows = np.asarray(rows)
                site = self.trace.sites[self._grouped(rows, self.columns["site"][rows])[0][0]]
                found.append(Refuted(verdict.api, verdict.refusal, self._cost(rows), site))
        return tuple(sorted(found, key=lambda refuted: (-refuted.cost.host, refuted.api)))

    def _cost(self, rows: Integers) -> Cost:
        return cost_of(self.columns["host"][rows], self.columns["device"][rows])

    def _grouped(self, rows: Integers, keys: Integers) -> list[tuple[int, Cost, int]]:
        """Each key, its cost and the number of its first match; the costliest first."""
        distinct, firsts, groups, counts = np.unique_all(keys)
        host, device = (np.bincount(groups, self.columns[n][rows]) for n in ("host", "device"))
        return [
            (
                int(distinct[n]),
                Cost(int(counts[n]), int(host[n]), int(device[n])),
                int(firsts[n]) + 1,
            )
            for n in np.argsort(-host, kind="stable")
        ]

    def _finding(self, api: str, rows: Integers, patterns: dict[str, Cost]) -> Finding:
        trace, rule = self.trace, self.weighing.rules.get(api) or DataflowRule(api)
        tracks, verdicts, sites, steps, host = (
            self.columns[name][rows] for name in ("track", "verdict", "site", "step", "host")
        )
        per_rank: dict[str, Cost] = defaultdict(Cost)
        for at, cost, _ in sorted(self._grouped(rows, tracks), key=lambda group: group[0]):
            per_rank[self.weighing.scanner.tracks[at][0].label] += cost
        by_site = [
            SiteCost(site, cost, match)
            for number, cost, match in self._grouped(rows, sites)
            if (site := trace.sites[number])
        ]
        blocks = []
        for key, cost, match in self._grouped(rows, verdicts * len(trace.sites) + sites)[
            :MAX_SITES_LISTED
        ]:
            verdict, site = (
                self.verdicts[key // len(trace.sites)],
                trace.sites[key % len(trace.sites)],
            )
            blocks.append(Block(site, cost, match, verdict.is_confirmed, verdict.replacement))
        return Finding(
            api=api,
            cost=self._cost(rows),
            patterns=patterns,
            in_steps=self._cost(rows[steps != NO_STEP]),
            per_step=_per_step(trace, steps),
            per_rank=dict(per_rank),
            sites=tuple(by_site[:MAX_SITES_LISTED]),
            site_count=len(by_site),
            costliest_match=int(host.argmax()) + 1,
            confirmed=int(np.array([each.is_confirmed for each in self.verdicts])[verdicts].sum()),
            blocks=tuple(blocks),
            cann=rule.cann,
            source=rule.source,
        )


def _per_step(trace: Trace, steps: Integers) -> dict[int, float]:
    """`steps` has each match's step number. A count is averaged over the ranks that ran it."""
    runs = Counter(step.number for rank in trace.ranks for step in rank.steps)
    numbers, counts = (each.tolist() for each in np.unique_counts(steps[steps != NO_STEP]))
    return {
        step: count / runs[step] if count % runs[step] else count // runs[step]
        for step, count in zip(numbers, counts, strict=True)
    }
