"""What starting any study takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import msgspec
from django.db import transaction

from dashboard.accounts.models import User
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import enqueue
from tiling_app.engine.chips import DEFAULT_CHIP, find_chip
from tiling_app.engine.inputs import limits_for
from tiling_app.library import known_chips
from tiling_app.models import ModelVersion
from tiling_app.studies.rows import S


@dataclass(frozen=True)
class Target:
    """The fields of a ChipStudy, checked."""

    version: ModelVersion
    chip: str
    overrides: dict[str, int]
    limits: dict[str, int]
    time_limit: float

    @classmethod
    def of(
        cls, version: ModelVersion, chip: str, overrides: Mapping[str, int], time_limit: float
    ) -> Self:
        found = find_chip(chip or DEFAULT_CHIP.name, known_chips())
        limits = limits_for(version.model, found, overrides)
        given = set(map(str.upper, overrides))
        used = {name: size for name, size in limits.items() if name.upper() in given}
        return cls(version, found.name, used, limits, time_limit)


@transaction.atomic
def launch(study: S, kind: type[JobKind[Any]], user: User, queue: str = "") -> S:
    study.job = enqueue(kind, str(study), user=user, queue=queue)
    study.save()
    study.job.lead_to(study.get_absolute_url())
    return study


def as_text(value: object) -> str:
    return msgspec.json.encode(value).decode()
