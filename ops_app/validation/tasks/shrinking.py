"""Shrinks a case that failed in a run, and adds the small case to the suite."""

from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext_lazy as _
from msgspec.structs import replace

from dashboard.accounts.models import User
from dashboard.files.problems import InputError
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import Job
from dashboard.phrases import say
from dashboard.progress import Progress
from dashboard.storage import scratch_folder
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.engine.shrinking import Shrunk, shrink, shrunk_name
from ops_app.validation.models import Result, Suite, SuiteCase
from ops_app.validation.suites import save_case
from ops_app.validation.tasks.cases import check_case, run_of
from ops_app.validation.tasks.runs import queue_for


class ShrunkCase(NamedTuple):
    suite: Suite
    shrunk: Shrunk


class ShrinkJob(JobKind[ShrunkCase]):
    name = "validation.shrink"
    label = _("Shrinking a case")

    def run(self, job: Job, progress: Progress) -> ShrunkCase:
        run = run_of(job)
        failed = run.results.get(pk=job.params["result"]).case

        def check(case: Case) -> CaseResult:
            with scratch_folder() as scratch:
                return check_case(run, case, scratch, progress)[0]

        name = shrunk_name(failed, set(run.suite.cases.values_list("name", flat=True)))
        case = replace(failed, standard=run.standard or failed.standard)
        return ShrunkCase(run.suite, shrink(case, name, check, progress))

    def save(self, job: Job, result: ShrunkCase) -> None:
        row = _same_case(result.suite, result.shrunk.case)
        row = row or save_case(result.suite, result.shrunk.case)
        job.url = row.get_absolute_url()
        job.result = {"case": row.pk, "cells": row.cells, "trials": result.shrunk.trials}


@transaction.atomic
def start_shrinking(result: Result, user: User) -> Job:
    """While one is under way for the result, that is the one returned."""
    if not result.can_shrink:
        raise InputError(say("only a failed case can be shrunk, and not one of uploaded dumps"))
    params = {"run": result.run_id, "result": result.pk}
    started = Job.objects.unfinished().filter(kind=ShrinkJob.name, params__result=result.pk)
    return started.first() or enqueue(
        ShrinkJob, result.name, params, user=user, queue=queue_for(result.run, result.op_key)
    )


def _same_case(suite: Suite, case: Case) -> SuiteCase | None:
    """What an earlier shrinking of the same case saved, if it came to the same."""
    earlier = suite.cases.filter(cells__remark=case.remark)
    cells = SuiteCase.of(case, 0).cells
    return next((row for row in earlier if row.cells == cells | {"testcase_name": row.name}), None)
