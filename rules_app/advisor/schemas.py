from typing import Literal

from ninja import Field, Schema

from rules_app.advisor.engine.report import Role

Certainty = Literal["confirmed", "likely"]


class AdviceQuery(Schema):
    rules: str = Field("", description="A rule set's slug. Default: the default rule set.")
    revision: int | None = Field(None, description="Default: the latest.")
    cann: str = Field("", description="Default: the trace's own.")
    torch: str = Field("", description="Default: the trace's own.")
    chip: str = Field("", description="The chip to choose APIs for. Default: the trace's own.")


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


class OperandOut(Schema):
    name: str
    shape: list[int] | None
    dtype: str | None
    made_by: str


class PassedOverApi(Schema):
    api: str
    reason: str


class ReplacementOut(Schema):
    code: str
    operands: list[OperandOut]
    notes: list[str] = Field(description="What else must change.")
    passed_over: list[PassedOverApi] = Field(description="They fuse more, but cannot be used.")


class CostAtSite(TraceCost):
    call_site: CallSiteOut | None


class BlockCost(CostAtSite):
    match: int
    certainty: Certainty
    replacement: ReplacementOut | None = Field(description="Null if only a name pattern matched.")


class RefutedCost(CostAtSite, PassedOverApi):
    pass


class SynchronisationCost(CostAtSite):
    operator: str


class ApiCost(TraceCost):
    api: str
    per_step: dict[int, int | float] = Field(description="Matches on one rank, by step number.")
    per_rank: dict[str, TraceCost]
    call_sites: list[CallSiteCost]
    certainty: Certainty
    confirmed: int = Field(description="How many of its blocks the dataflow confirms.")
    cann: str | None = Field(description="The first version that has it, if a source says.")
    source: str
    blocks: list[BlockCost]


class NewerCannGain(TraceCost):
    cann: str
    api: str


class UncoveredCost(CostAtSite):
    pattern: str


class AdviceInputs(AdviceQuery):
    opatlas: str


class AdviceOut(Schema):
    findings: list[PatternCost]
    apis: list[ApiCost]
    refuted: list[RefutedCost]
    synchronisations: list[SynchronisationCost]
    evidence: Literal["names", "shapes", "dataflow"]
    chip: str | None
    newer_cann: list[NewerCannGain]
    uncovered: list[UncoveredCost]
    operators: TraceCost
    elapsed_us: float
    steps: list[int]
    ranks: list[str]
    rules: dict[str, str] | None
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
