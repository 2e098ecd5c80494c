"""What changes between two traces under one set of rules."""

import msgspec

from rules_app.advisor.engine.report import Cost, Report


class Rate(msgspec.Struct, frozen=True):
    """A cost for each step of each rank, or for the whole trace."""

    count: float
    host: float
    device: float


class Difference(msgspec.Struct, frozen=True):
    api: str  # empty for all operators
    before: Rate
    after: Rate

    @property
    def host(self) -> float:
        return self.after.host - self.before.host

    @property
    def device(self) -> float:
        return self.after.device - self.before.device


class Comparison(msgspec.Struct, frozen=True):
    is_per_step: bool  # true if both traces mark steps; they may differ in how many
    has_device_time: bool
    elapsed: tuple[float, float]  # wall-clock time, before and after
    total: Difference
    apis: tuple[Difference, ...]  # the largest change in host time first

    @property
    def rows(self) -> tuple[Difference, ...]:
        return *self.apis, self.total


def compare_reports(before: Report, after: Report) -> Comparison:
    is_per_step = bool(before.step_runs and after.step_runs)

    def runs(report: Report) -> int:
        return report.step_runs if is_per_step else 1

    def rate(report: Report, cost: Cost) -> Rate:
        return Rate(*(figure / runs(report) for figure in msgspec.structs.astuple(cost)))

    def costs(report: Report) -> dict[str, Cost]:
        return {f.api: f.in_steps if is_per_step else f.cost for f in report.findings}

    def total(report: Report) -> Rate:
        return rate(report, report.total_in_steps if is_per_step else report.total)

    old, new = costs(before), costs(after)
    apis = [
        Difference(api, rate(before, old.get(api, Cost())), rate(after, new.get(api, Cost())))
        for api in old | new
    ]
    return Comparison(
        is_per_step,
        before.has_device_time and after.has_device_time,
        (before.elapsed / runs(before), after.elapsed / runs(after)),
        Difference("", total(before), total(after)),
        tuple(sorted(apis, key=lambda difference: -abs(difference.host))),
    )
