"""A suite's inputs and goldens, to be taken to a device."""

from typing import NamedTuple
from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import GIB, format_size
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import LONG, Job
from dashboard.phrases import say
from dashboard.progress import Progress
from dashboard.storage import scratch_folder
from ops_app.validation.engine.cases import Case
from ops_app.validation.installed import golden_script, script_reference
from ops_app.validation.models import Suite, SuiteCase
from ops_app.validation.tasks.archives import store_archive

MAX_DATA_BYTES = 16 * GIB


class Data(NamedTuple):
    file: str
    size: int
    cases: int
    left_out: list[Problem]


class DataJob(JobKind[Data]):
    name = "validation.data"
    label = _("Inputs and goldens")

    def run(self, job: Job, progress: Progress) -> Data:
        from ops_app.validation.engine.bench import Bench  # it imports NumPy

        cases = _chosen_cases(job.params["suite"], job.params["case"])
        with scratch_folder() as root:
            bench = Bench(lambda op: script_reference(op, "", progress))
            written, left_out = bench.prepare(cases, root, progress)
            file = store_archive(job.params["folder"], root)
        return Data(file, default_storage.size(file), len(written), left_out)

    def save(self, job: Job, result: Data) -> None:
        job.result = result._asdict() | {"left_out": [each.as_stored() for each in result.left_out]}


@transaction.atomic
def start_data(suite: Suite, user: User, case: str = "") -> Job:
    suite.unpack()
    script = golden_script(suite.op)
    job = enqueue(
        DataJob,
        case or suite.name,
        {"suite": suite.pk, "case": case, "folder": f"validation/data/{uuid4().hex}"},
        user=user,
        queue=script.tree.queue if script else LONG,
    )
    job.lead_to(reverse("validation:data", args=[job.pk]))
    return job


def _chosen_cases(suite: int, name: str) -> list[Case]:
    rows = SuiteCase.objects.filter(suite=suite)
    cases = [row.case for row in (rows.filter(name=name) if name else rows)]
    cases = [case for case in cases if case.enabled]
    if (size := sum(case.memory_bytes for case in cases)) > MAX_DATA_BYTES:
        cause = say(
            "the cases take {size}, over the limit of {limit} for one download; choose one case",
            size=format_size(size),
            limit=format_size(MAX_DATA_BYTES),
        )
        raise InputError(cause)
    return cases
