"""A report and its parts. Times are nanoseconds at stake, not promised savings.

This module loads no NumPy, so that a page can show a cached report without it.
"""

from typing import Literal

import msgspec

from dashboard.phrases import Message, Phrase
from rules_app.engine.versions import VersionPair
from traces_app.engine.origins import CallSite


class Cost(msgspec.Struct, frozen=True):
    count: int = 0
    host: int = 0
    device: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.count + other.count, self.host + other.host, self.device + other.device)

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.count - other.count, self.host - other.host, self.device - other.device)


class SiteCost(msgspec.Struct, frozen=True):
    site: CallSite
    cost: Cost
    match: int  # the number of the first match there


class Operand(msgspec.Struct, frozen=True):
    """A tensor that a replacement names."""

    name: str
    shape: tuple[int, ...] | None
    dtype: str | None
    made_by: str  # an operator, "parameter" or "buffer"; empty if that is not known


class Objection(msgspec.Struct, frozen=True):
    api: str
    reason: Phrase


class Replacement(msgspec.Struct, frozen=True):
    code: str
    operands: tuple[Operand, ...] = ()
    notes: tuple[Message, ...] = ()  # what else must change; plain text is a rule's own
    passed_over: tuple[Objection, ...] = ()  # APIs that would fuse more, but cannot be used


class Block(msgspec.Struct, frozen=True):
    """The matches at one line that take the same code. Shapes are those of the first."""

    site: CallSite | None
    cost: Cost
    match: int  # the number of the first
    is_confirmed: bool  # by dataflow; otherwise it is likely, from names, shapes and dtypes
    replacement: Replacement | None  # None where only a name pattern matched


class Finding(msgspec.Struct, frozen=True):
    """A fused API that is advised. No operator counts for two findings."""

    api: str
    cost: Cost
    patterns: dict[str, Cost]  # the name patterns that matched, each counted alone
    in_steps: Cost  # without the matches that fall in no step
    per_step: dict[int, float]  # matches on one rank, by step number
    per_rank: dict[str, Cost]
    sites: tuple[SiteCost, ...]  # the costliest
    site_count: int
    costliest_match: int
    confirmed: int = 0  # how many of its matches
    blocks: tuple[Block, ...] = ()  # the costliest
    cann: str = ""  # the first version that has the API; empty if no source gives it
    source: str = ""  # of what its dataflow rule says about the API

    @property
    def certainty(self) -> Literal["confirmed", "likely"]:
        return "confirmed" if self.confirmed == self.cost.count else "likely"

    @property
    def is_from_names(self) -> bool:
        return not any(block.replacement for block in self.blocks)


class PatternCost(msgspec.Struct, frozen=True):
    """All matches of a name pattern, whatever the evidence says of them."""

    api: str
    pattern: str
    cost: Cost


class Refuted(msgspec.Struct, frozen=True):
    """Matches that are no advice."""

    api: str
    reason: Phrase
    cost: Cost
    site: CallSite | None  # the costliest


class Synchronisation(msgspec.Struct, frozen=True):
    """Calls at one line that make the host wait for the device."""

    operator: str
    cost: Cost
    site: CallSite | None


class Upgrade(msgspec.Struct, frozen=True):
    """What an API's rules would find beyond today's, from this CANN version on."""

    cann: str
    api: str
    gain: Cost


class Uncovered(msgspec.Struct, frozen=True):
    """A repeated run of aten operators that no rule covers."""

    names: tuple[str, ...]
    cost: Cost
    site: CallSite | None  # the costliest

    @property
    def pattern(self) -> str:
        return "-".join(self.names)


class Report(msgspec.Struct, frozen=True):
    rules: VersionPair | None  # the pair whose name rules were applied, if there are any
    notices: tuple[Phrase, ...]  # on the trace
    total: Cost  # of all top-level aten operators
    total_in_steps: Cost
    steps: tuple[int, ...]
    ranks: tuple[str, ...]
    step_runs: int  # steps, summed over the ranks
    elapsed: int  # wall-clock time, summed over the ranks
    has_device_time: bool
    has_call_sites: bool
    findings: tuple[Finding, ...]  # by host time
    upgrades: tuple[Upgrade, ...]
    uncovered: tuple[Uncovered, ...]
    matches: tuple[PatternCost, ...] = ()
    refuted: tuple[Refuted, ...] = ()  # by host time
    synchronisations: tuple[Synchronisation, ...] = ()  # by host time
    evidence: Literal["names", "shapes", "dataflow"] = "names"
    chip: str = ""  # the family that APIs were chosen for; empty if it is not known

    @property
    def largest(self) -> Cost:
        """The most that any one finding has of each figure."""
        costs = [msgspec.structs.astuple(found.cost) for found in self.findings]
        return Cost(*map(max, zip(*costs, strict=True)))

    @property
    def step_time(self) -> float | None:
        return self.elapsed / self.step_runs if self.step_runs else None

    def finding(self, api: str) -> Finding | None:
        return next((found for found in self.findings if found.api == api), None)

    def ranked(self, by_device: bool) -> list[Finding]:
        return sorted(self.findings, key=lambda found: -found.cost.device if by_device else 0)

    def describe_steps(self, finding: Finding) -> str:
        """Matches in a step of one rank: "12", or "0–12" where the steps differ."""
        counts = [round(finding.per_step.get(step, 0), 2) for step in self.steps]
        extremes = sorted({min(counts), max(counts)}) if counts else []
        return "–".join(f"{count:,.10g}" for count in extremes)


Role = Literal["matched", "inside", "around"]


class Operator(msgspec.Struct, frozen=True):
    name: str
    start: int  # from the start of the match
    host: int
    device: int | None
    site: CallSite | None
    role: Role


class Timeline(msgspec.Struct, frozen=True):
    """One match, with the operators that ran around it."""

    number: int
    match_count: int
    rank: str
    thread: str
    step: int | None
    site: CallSite | None
    operators: tuple[Operator, ...]  # by start
