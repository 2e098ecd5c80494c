"""Listing, reading and deleting the rows of any kind of study."""

from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet

from dashboard.files.problems import InputError
from dashboard.jobs.models import Job
from dashboard.phrases import say
from tiling_app.models import Calibration, CostModel, Selection, Solve, Study, Sweep

S = TypeVar("S", bound=Study)

RECENT = 5
LARGE_FIELDS = {"result", "shapes", "measurements"}


def with_context(studies: QuerySet[S]) -> QuerySet[S]:
    """With all that a page says of each, in the one query. Large fields load when they are used."""
    large = [field.name for field in studies.model._meta.fields if field.name in LARGE_FIELDS]
    joined = studies.select_related("version__cost_model", "job__created_by")
    return joined.defer("version__source", "version__definition", *large)


def recent(studies: QuerySet[S]) -> QuerySet[S]:
    """Picks by key first, so that the database joins and sorts only a few rows."""
    return with_context(studies.filter(pk__in=list(studies.values_list("pk", flat=True)[:RECENT])))


def require_result(study: Study) -> None:
    if not study.job.succeeded:
        raise InputError(say("there is no result, as the job has not succeeded"))


def delete_study(study: Study) -> None:
    selections = study.selections.values_list("job", flat=True) if isinstance(study, Sweep) else []
    _delete(study, [study.job_id, *selections])


def delete_model(cost_model: CostModel) -> None:
    """With its versions and studies."""
    kinds = (Solve, Sweep, Selection, Calibration)
    studies = (kind.objects.filter(version__cost_model=cost_model) for kind in kinds)
    _delete(cost_model, [job for each in studies for job in each.values_list("job", flat=True)])


@transaction.atomic
def _delete(row: Study | CostModel, jobs: list[int]) -> None:
    """A worker stops a job whose row has gone."""
    row.delete()
    Job.objects.filter(pk__in=jobs).delete()
