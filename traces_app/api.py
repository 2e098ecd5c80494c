from django.db.models import QuerySet
from django.forms import model_to_dict
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, ModelSchema, Router, Schema
from ninja.pagination import paginate

from dashboard.api.forms import filtered, validated
from traces_app.engine.kernels import KernelGroup
from traces_app.filters import TraceFilters
from traces_app.forms import TraceForm
from traces_app.models import StoredTrace

router = Router(tags=["traces"])


class TraceOut(ModelSchema):
    url: str = Field(alias="get_absolute_url")
    created_by: str | None = Field(None, alias="created_by.username")

    class Meta:
        model = StoredTrace
        exclude = ["digest", "created_by"]


class TensorOut(Schema):
    shape: list[int] | None
    dtype: str | None
    format: str


class KernelOut(Schema):
    type: str
    name: str
    core: str
    inputs: list[TensorOut]
    outputs: list[TensorOut]
    count: int
    time_us: float

    @staticmethod
    def resolve_time_us(group: KernelGroup) -> float:
        return group.duration / 1000


class TraceChange(Schema):
    name: str = ""
    cann: str = ""
    torch: str = ""
    chip: str = ""


@router.get("/traces", response=list[TraceOut])
@paginate
def list_traces(request: HttpRequest, q: str = "") -> QuerySet[StoredTrace]:
    """To add one, post its files to /imports."""
    return filtered(TraceFilters({"q": q}, StoredTrace.objects.select_related("created_by")))


@router.get("/traces/{int:pk}", response=TraceOut)
def get_trace(request: HttpRequest, pk: int) -> StoredTrace:
    return get_object_or_404(StoredTrace, pk=pk)


@router.get("/traces/{int:pk}/kernels", response=list[KernelOut])
@paginate
def list_kernels(request: HttpRequest, pk: int) -> list[KernelGroup]:
    """Grouped by type, core and tensors, the longest in total first."""
    return get_trace(request, pk).kernels()


@router.patch("/traces/{int:pk}", response=TraceOut)
def change_trace(request: HttpRequest, pk: int, change: TraceChange) -> StoredTrace:
    trace = get_trace(request, pk)
    values = model_to_dict(trace) | change.dict(exclude_unset=True)
    return validated(TraceForm(values, instance=trace)).save()


@router.delete("/traces/{int:pk}", response={204: None})
def delete_trace(request: HttpRequest, pk: int) -> None:
    get_trace(request, pk).delete()
