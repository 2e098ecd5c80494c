"""The engine's answers as the API gives them. Every cost is a model's estimate."""

from ninja import Field, Schema


class BranchOut(Schema):
    name: str
    children: list["BranchOut"]
    align: int | None
    upper: str
    default: int | str | None
    values: list[int]
    is_power_of_two: bool


class OutlineOut(Schema):
    axes: list[BranchOut]
    pipes: dict[str, str]
    buffers: dict[str, str]
    constraints: list[str]
    terms: dict[str, str]
    constants: dict[str, str]
    coefficients: dict[str, str]
    chip: list[str]
    unit: str


class BreachOut(Schema):
    subject: str
    message: str


class EvaluationOut(Schema):
    tiling: dict[str, int]
    cost: float | None
    pipes: dict[str, float | None]
    usage: dict[str, int | float | None]
    broken: list[BreachOut]


class ObstacleOut(Schema):
    constraint: str
    message: str
    limit: int | None
    least_capacity: int | None


class SolutionOut(Schema):
    status: str
    cost: float | None
    lower_bound: float | None
    gap: float | None
    tiling: dict[str, int]
    pipes: dict[str, float]
    bottleneck: str
    usage: dict[str, int | float]
    alternatives: list[EvaluationOut]
    obstacles: list[ObstacleOut]
    shape: dict[str, int]
    limits: dict[str, int]
    solve_seconds: float


class TrialOut(Schema):
    limits: dict[str, int]
    solution: SolutionOut | None
    problem: str


class ExplanationOut(Schema):
    solution: SolutionOut
    larger_buffers: dict[str, list[TrialOut]]
    chips: dict[str, TrialOut]


class LandscapeOut(Schema):
    x: str
    y: str
    xs: list[int]
    ys: list[int]
    costs: list[list[float | None]] = Field(description="A row for each of `ys`.")
    overflows: list[list[str]]


class ChoiceOut(Schema):
    count: int
    tilings: list[list[int]] = Field(description="Each has its sizes in the model's order.")
    worst_loss: float | None
    mean_loss: float | None
    is_proven: bool
    candidates: int


class CoefficientOut(Schema):
    before: float
    after: float
    is_informed: bool
    is_confounded: bool


class ErrorsOut(Schema):
    mean: float
    worst: float


class FitOut(Schema):
    definition: str
    coefficients: dict[str, CoefficientOut]
    predicted: list[float]
    is_held_back: list[bool]
    fitted_before: ErrorsOut
    fitted_after: ErrorsOut
    held_back_before: ErrorsOut
    held_back_after: ErrorsOut
    objection: str | None = Field(description="Why it cannot be saved.")
