from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from dashboard.accounts.access import signed_in_user
from tiling_app.api.sweeps import SweepOut
from tiling_app.models import Sweep
from tiling_app.studies import headroom_of
from tiling_app.tasks import start_trace_sweep
from traces_app.models import StoredTrace

router = Router()


class GainOut(Schema):
    type: str
    model: str
    shape: dict[str, int]
    count: int
    measured_us: float = Field(description="The mean of the runs.")
    estimate_us: float = Field(description="The model's estimate for its best tiling.")
    gain_us: float = Field(description="Estimated, over all the runs.")
    bottleneck: str
    tiling: dict[str, int]


class UncoveredOut(Schema):
    type: str
    total_us: float


class HeadroomOut(Schema):
    chip: str
    is_fitted: bool = Field(description="Whether the models were fitted on the chip's family.")
    total_us: float = Field(description="Of all kernels except communication.")
    covered_us: float
    gain_us: float
    kernels: list[GainOut] = Field(description="The largest gain first.")
    uncovered: list[UncoveredOut]


class TraceSweepIn(Schema):
    model: str = Field(description="The name of a built-in model.")
    chip: str = Field("", description="The trace's by default.")


@router.get("/traces/{int:pk}/headroom", response=HeadroomOut)
def get_headroom(request: HttpRequest, pk: int, chip: str = "") -> object:
    """Each kernel that a built-in model covers, with its measured time and the model's estimate."""
    trace = get_object_or_404(StoredTrace, pk=pk)
    return headroom_of(trace, chip or trace.chip)


@router.post("/traces/{int:pk}/headroom/sweeps", response={202: SweepOut})
def create_trace_sweep(request: HttpRequest, pk: int, body: TraceSweepIn) -> Status[Sweep]:
    """Sweeps a built-in model over the shapes at which the trace ran its kernels."""
    trace = get_object_or_404(StoredTrace, pk=pk)
    user = signed_in_user(request)
    return Status(202, start_trace_sweep(trace, body.model, body.chip or trace.chip, user))
