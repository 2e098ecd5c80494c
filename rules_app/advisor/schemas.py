from ninja import Field, Schema

from rules_app.advisor.engine.report import Role


class AdviceQuery(Schema):
    rules: str = Field("", description="A rule set's slug. Default: the default rule set.")
    revision: int | None = Field(None, description="Default: the latest.")
    cann: str = Field("", description="Default: the trace's own.")
    torch: str = Field("", description="Default: the trace's own.")


class TraceCost(Schema):
    count: int | float
    host_time_us: float
    device_time_us: float | None = Field(description="Null if no kernel is linked to the host.")


class CallSiteOut(Schema):
    file: str
    line: int
    function: str
    exact: bool = Field(description="If false, `line` is where the function is defined.")
    via: str | None = Field(description="For a line in a library, your own that led there.")
    backward: bool


class CallSiteCost(TraceCost, CallSiteOut):
    match: int


class PatternCost(TraceCost):
    api: str
    pattern: str


class ApiCost(TraceCost):
    api: str
    per_step: dict[int, int | float] = Field(description="Matches on one rank, by step number.")
    per_rank: dict[str, TraceCost]
    call_sites: list[CallSiteCost]


class NewerCannGain(TraceCost):
    cann: str
    api: str


class UncoveredCost(TraceCost):
    pattern: str
    call_site: CallSiteOut | None


class AdviceInputs(AdviceQuery):
    opatlas: str


class AdviceOut(Schema):
    findings: list[PatternCost]
    apis: list[ApiCost]
    newer_cann: list[NewerCannGain]
    uncovered: list[UncoveredCost]
    operators: TraceCost
    elapsed_us: float
    steps: list[int]
    ranks: list[str]
    rules: dict[str, str]
    notices: list[str]
    inputs: AdviceInputs


class TimelineOperator(Schema):
    name: str
    role: Role
    start_us: float
    host_time_us: float
    device_time_us: float | None
    call_site: CallSiteOut | None


class TimelineOut(Schema):
    match: int
    matches: int
    rank: str
    thread: str
    step: int | None
    operators: list[TimelineOperator]


class CostChange(Schema):
    before: TraceCost
    after: TraceCost


class ApiCostChange(CostChange):
    api: str


class TraceComparisonOut(Schema):
    per_step: bool
    elapsed_us: dict[str, float]
    operators: CostChange
    apis: list[ApiCostChange]
    notices: list[str]
    inputs: AdviceInputs
