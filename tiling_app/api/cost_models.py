from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import any_role, signed_in_user
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import filtered, validated
from tiling_app import library, studies
from tiling_app.api.schemas import OutlineOut
from tiling_app.engine.chips import Chip
from tiling_app.engine.library import LIBRARY
from tiling_app.engine.model import Model
from tiling_app.engine.studies.outline import Outline, outline
from tiling_app.filters import ChipFilters, ModelFilters
from tiling_app.forms import EditorForm
from tiling_app.models import CostModel, ImportedChip, ModelVersion

router = Router()


class CostModelOut(Schema):
    id: int | None = Field(description="A built-in model has none until it is studied.")
    name: str
    description: str
    operator: str
    shape_names: list[str]
    searched_names: list[str]
    latest_number: int
    changed_at: datetime


class ModelVersionOut(Schema):
    number: int
    digest: str
    note: str
    created_at: datetime


class WholeModelOut(ModelVersionOut):
    cost_model: CostModelOut
    language: str
    source: str
    yaml: str
    changes: str = Field(description="From the version before, as a unified diff.")
    outline: OutlineOut

    @staticmethod
    def resolve_outline(version: ModelVersion) -> Outline:
        return outline(version.model)


class ModelTextIn(Schema):
    text: str = Field(description="The YAML form. ATT C++ goes to /imports.")
    note: str = ""

    def save(self, request: HttpRequest, base: ModelVersion | None) -> Status[ModelVersion]:
        validated(EditorForm({"text": self.text, "note": self.note}))
        user = signed_in_user(request)
        return Status(201, library.save_typed(self.text, self.note, user, base))


class BuiltInOut(Schema):
    name: str
    description: str = Field(description="What it models, and then its assumptions.")
    operator: str
    shape_names: list[str] = Field(alias="given_names")
    searched_names: list[str]


class ChipLimitsOut(Schema):
    name: str
    limits: dict[str, int]
    rates: dict[str, int] = Field(description="cube_freq in MHz, the rest in bytes per cycle.")


@router.get("/models", response=list[CostModelOut])
@paginate
def list_cost_models(request: HttpRequest, q: str = "") -> QuerySet[CostModel]:
    return filtered(ModelFilters({"q": q}, CostModel.objects.filter(built_in="")))


@router.post("/models", response={201: WholeModelOut})
def create_cost_model(request: HttpRequest, body: ModelTextIn) -> Status[ModelVersion]:
    return body.save(request, None)


@router.post("/models/check", response=OutlineOut, auth=ApiAuth(any_role))
def check_cost_model(request: HttpRequest, body: ModelTextIn) -> Outline:
    """The model's outline, or a 422 with each problem's line. Nothing is stored."""
    return outline(library.check_typed(body.text))


@router.get("/library", response=list[BuiltInOut])
def list_built_in_models(request: HttpRequest) -> list[Model]:
    """Each name may stand for a model's id, to read, solve, sweep or calibrate it."""
    return [each.model for each in LIBRARY.values()]


@router.get("/models/{slug:pk}", response=WholeModelOut)
def get_cost_model(request: HttpRequest, pk: str, version: int | None = None) -> ModelVersion:
    return library.find_version(pk, version)


@router.delete("/models/{slug:pk}", response={204: None})
def delete_cost_model(request: HttpRequest, pk: str) -> None:
    """With all its versions and results. A built-in model stays in the library."""
    studies.delete_model(get_object_or_404(CostModel, pk=library.find_version(pk).cost_model.pk))


@router.get("/models/{int:pk}/versions", response=list[ModelVersionOut])
@paginate
def list_model_versions(request: HttpRequest, pk: int) -> QuerySet[ModelVersion]:
    return get_object_or_404(CostModel, pk=pk).versions.defer("source", "definition")


@router.post("/models/{int:pk}/versions", response={201: WholeModelOut})
def add_model_version(
    request: HttpRequest, pk: int, body: ModelTextIn, latest: int | None = None
) -> Status[ModelVersion]:
    """Give `latest`, the last version that you saw, to be refused if there is a newer one."""
    return body.save(request, library.find_version(pk, latest))


@router.get("/chips", response=list[ChipLimitsOut])
@paginate
def list_chip_limits(request: HttpRequest, q: str = "") -> list[Chip]:
    return ChipFilters({"q": q}).chips


@router.delete("/chips/{name}", response={204: None})
def delete_imported_chip(request: HttpRequest, name: str) -> None:
    get_object_or_404(ImportedChip, name=name).delete()
