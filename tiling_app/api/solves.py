import msgspec
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import any_role, signed_in_user
from dashboard.api.auth import ApiAuth
from dashboard.phrases import in_english
from tiling_app.api.schemas import EvaluationOut, ExplanationOut, LandscapeOut
from tiling_app.api.studies import StudyOut, TargetIn, matching
from tiling_app.engine.studies.loss import loss
from tiling_app.models import Solve
from tiling_app.studies import delete_study, landscape_of, try_tiling
from tiling_app.tasks import start_solve

router = Router()


class SolveIn(TargetIn):
    shape: dict[str, int | str] = Field({}, description='Sizes by axis. A dtype may be "bf16".')


class TilingIn(Schema):
    tiling: dict[str, int]


class ComparedTilingOut(EvaluationOut):
    loss: float | None


class SolveOut(StudyOut):
    status: str
    cost: float | None


class ExplainedSolveOut(SolveOut):
    time_us: float | None = Field(description="The cost, if the model states its unit.")
    explanation: ExplanationOut | None

    @staticmethod
    def resolve_explanation(solve: Solve) -> object:
        return in_english(solve.explanation) if solve.job.succeeded else None


@router.post("/models/{slug:pk}/solves", response={202: SolveOut})
def create_solve(request: HttpRequest, pk: str, body: SolveIn) -> Status[Solve]:
    return Status(202, start_solve(*body.resolved(pk), body.shape, signed_in_user(request)))


@router.get("/solves", response=list[SolveOut])
@paginate
def list_solves(request: HttpRequest, q: str = "", model: int | None = None) -> QuerySet[Solve]:
    return matching(Solve.objects.all(), q, model)


@router.get("/solves/{int:pk}", response=ExplainedSolveOut)
def get_solve(request: HttpRequest, pk: int) -> Solve:
    """The solution, its alternatives, and the same shape with larger buffers and on each chip."""
    return get_object_or_404(Solve, pk=pk)


@router.get("/solves/{int:pk}/landscape", response=LandscapeOut)
def get_landscape(request: HttpRequest, pk: int, x: str = "", y: str = "") -> object:
    return landscape_of(get_solve(request, pk), x, y)


@router.post("/solves/{int:pk}/compare", response=ComparedTilingOut, auth=ApiAuth(any_role))
def compare_tiling(request: HttpRequest, pk: int, body: TilingIn) -> object:
    """What a tiling costs and breaks at this solve's shape, and its loss against the best."""
    solve = get_object_or_404(Solve, pk=pk)
    best = solve.explanation.solution
    yours = try_tiling(solve, body.tiling)
    share = None if best.cost is None else loss(yours.cost, best.cost)
    return in_english(msgspec.structs.asdict(yours) | {"loss": share})


@router.delete("/solves/{int:pk}", response={204: None})
def delete_solve(request: HttpRequest, pk: int) -> None:
    delete_study(get_object_or_404(Solve, pk=pk))
