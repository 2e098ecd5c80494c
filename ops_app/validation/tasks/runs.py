"""A run is a job with one part for each case, so that a crash or a hang costs one case."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from dashboard import __version__
from dashboard.accounts.models import User
from dashboard.files.problems import InputError
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import enqueue
from dashboard.jobs.models import LONG, SHORT, Job, Schedule
from dashboard.phrases import join, say
from dashboard.progress import Progress
from dashboard.storage import Upload, delete_folder, store_uploads
from ops_app.validation import history
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.engine.results import Status as Verdict
from ops_app.validation.installed import find_command, golden_script, reference_function
from ops_app.validation.models import (
    DUMPS,
    SIMULATION,
    Command,
    Result,
    Run,
    Status,
    Suite,
    SuiteSchedule,
)
from ops_app.validation.models.runs import RUN_JOB
from ops_app.validation.schedules import find_obstacles
from ops_app.validation.tasks.cases import CaseJob, record, run_of
from ops_app.validation.tasks.dumps import dumps_folder, sort_dumps
from ops_app.validation.tasks.notices import announce

COPIED_FIELDS = ("position", "name", "op_key", "signature", "cells")
NO_OUTPUTS = say("the upload has no outputs for this case")


class RunJob(JobKind[set[str] | None]):
    name = RUN_JOB
    label = _("Validation run")

    def run(self, job: Job, progress: Progress) -> set[str] | None:
        """Returns the names of the cases that the upload has, or None if there is no upload."""
        run = run_of(job)
        if not run.results.exists():
            raise InputError(say("the suite has no cases"))
        return sort_dumps(run, job.params["upload"], progress) if run.candidate == DUMPS else None

    def save(self, job: Job, result: set[str] | None) -> None:
        run = run_of(job)
        if result is not None:
            _record_missing_outputs(run, result, leave_out=job.params["only_uploaded"])
        pending = run.results.filter(status=Status.PENDING).values_list("pk", "name", "op_key")
        queues = {op: queue_for(run, op) for op in {op for _pk, _name, op in pending}}
        for pk, name, op in pending:
            params = {"run": run.pk, "result": pk}
            enqueue(CaseJob, name, params, url=job.url, parent=job, queue=queues[op])

    def gather(self, job: Job) -> None:
        run = run_of(job)
        for part in job.parts.exclude(state=Job.State.SUCCEEDED):
            result = run.results.get(pk=part.params["result"])
            cause = join("\n", part.problems or [say("it was cancelled")])
            record(result, CaseResult(result.name, result.cells["op_name"], "error", cause))
        if history.conclude(run, set(job.parts.values_list("params__result", flat=True))):
            announce(run)
        job.result = {"run": run.pk, "status": run.status, "counts": run.counts}
        job.parts.filter(state=Job.State.SUCCEEDED).delete()  # the results replace them
        for folder in filter(None, (job.params["upload"], dumps_folder(run))):
            transaction.on_commit(partial(delete_folder, folder), robust=True)

    def start_scheduled(self, schedule: Schedule) -> Job:
        """Starts no run while the last is unfinished, so none pile up for a worker that is off."""
        plan = SuiteSchedule.objects.get(pk=schedule.pk)
        run = plan.runs.filter(job__in=Job.objects.unfinished()).first() or start_run(
            plan.suite, plan.created_by, plan.candidate, plan.chip, schedule=plan
        )
        is_blocked = bool(find_obstacles([plan]))
        if is_blocked and not plan.was_blocked:
            announce(run, blocked=True)
        SuiteSchedule.objects.filter(pk=plan.pk).update(was_blocked=is_blocked)
        assert run.job is not None
        return run.job


def start_run(
    suite: Suite,
    user: User | None,
    candidate: str,
    chip: str = "",
    *,
    standard: str = "",
    note: str = "",
    case: str = "",
    uploads: Sequence[Upload] = (),
    only_uploaded: bool = False,
    schedule: SuiteSchedule | None = None,
) -> Run:
    """Runs the whole suite, or only the `case` of that name."""
    suite.unpack()
    cases = suite.cases.filter(name=case) if case else suite.cases.all()
    rows = list(cases.values(*COPIED_FIELDS))
    command = Command.objects.filter(name=candidate).first()
    run = Run(
        suite=suite,
        candidate=candidate,
        chip=chip,
        standard=standard,
        note=note,
        schedule=schedule,
        command_line=command.line if command else "",
        version=__version__,
    )
    title = join(": ", [suite, run.candidate_phrase])
    upload = store_uploads(run.folder, uploads) if candidate == DUMPS else ""
    with transaction.atomic():
        run.save()
        Result.objects.bulk_create((Result(run=run, **row) for row in rows), batch_size=500)
        run.job = enqueue(
            RunJob,
            title,
            {"run": run.pk, "upload": upload, "only_uploaded": only_uploaded},
            user=user,
            url=run.get_absolute_url(),
            queue=LONG if upload else SHORT,
        )
        run.save(update_fields=["job"])
    return run


def _record_missing_outputs(run: Run, uploaded: set[str], *, leave_out: bool) -> None:
    lacking = run.results.exclude(name__in=uploaded)
    if leave_out:
        lacking.delete()
        return
    for result in lacking:
        case = result.case
        reason = case.reason_to_skip(run.chip)
        status: Verdict = "skipped" if reason else "error"
        record(result, CaseResult(case.name, case.op, status, reason or NO_OUTPUTS))


def queue_for(run: Run, op: str) -> str:
    """Only workers beside the device take a command's cases."""
    if run.candidate not in (SIMULATION, DUMPS):
        return find_command(run.candidate).queue
    if function := reference_function(op):
        return function.queue
    script = golden_script(op)
    return script.tree.queue if script else LONG
