"""What every study's request and answer have in common."""

from django.db.models import QuerySet
from ninja import Field, Schema

from dashboard.api.forms import filtered
from dashboard.jobs.schemas import JobOut
from tiling_app.engine.chips import find_chip
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT, MAX_TIME_LIMIT, Target, target_of
from tiling_app.filters import StudyFilters
from tiling_app.library import find_version, known_chips
from tiling_app.models import ModelVersion
from tiling_app.studies import S, with_context


class TargetIn(Schema):
    version: int | None = Field(None, description="The model's latest by default.")
    chip: str = Field("", description="A part, or a family for its commonest part.")
    limits: dict[str, int] = Field({}, description="In place of the chip's.")
    time_limit: float = Field(DEFAULT_TIME_LIMIT, gt=0, le=MAX_TIME_LIMIT)

    def resolved(self, key: str) -> tuple[ModelVersion, Target]:
        version = find_version(key, self.version)
        chip = find_chip(self.chip, known_chips())
        return version, target_of(version.model, chip, self.limits, self.time_limit)


class StudyOut(Schema):
    """Costs are model estimates. There is a result once the job has succeeded."""

    id: int
    model_id: int = Field(alias="version.cost_model_id")
    subject: str
    provenance: dict[str, object] = Field(description="What it was computed from.")
    job: JobOut


def matching(studies: QuerySet[S], q: str, model: int | None) -> QuerySet[S]:
    return filtered(StudyFilters({"q": q, "model": model}, with_context(studies)))
