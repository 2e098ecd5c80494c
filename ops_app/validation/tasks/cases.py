"""One case of a run, on a worker."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from django.utils.translation import gettext_lazy as _
from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.files.text import GIB
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.models import Job
from dashboard.phrases import Message, say
from dashboard.progress import Progress
from dashboard.storage import local_folder, scratch_folder
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.dump_names import folder_name
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.history import was_judged_by_former_default
from ops_app.validation.installed import command_candidate, find_command, script_reference
from ops_app.validation.models import DUMPS, Result, Run
from ops_app.validation.tasks.archives import store_archive
from ops_app.validation.tasks.dumps import dumps_folder

MAX_KEPT_BYTES = 1 * GIB  # of a case whose tensors are kept when it fails
MAX_FINDINGS = 3


class CheckedCase(NamedTuple):
    result: Result
    outcome: CaseResult
    note: str


class CaseJob(JobKind[CheckedCase]):
    name = "validation.case"
    label = _("Validation case")

    def run(self, job: Job, progress: Progress) -> CheckedCase:
        run = run_of(job)
        result = run.results.get(pk=job.params["result"])
        case = replace(result.case, standard=run.standard or result.case.standard)
        with scratch_folder() as scratch:
            kept = scratch / "kept"
            outcome, note = check_case(run, case, scratch, progress, kept)
            if kept.is_dir():
                result.tensors = store_archive(run.folder, kept)
        return CheckedCase(result, outcome, note)

    def save(self, job: Job, result: CheckedCase) -> None:
        record(result.result, result.outcome)
        if result.note:  # a note that someone typed comes first
            Run.objects.filter(pk=result.result.run_id, note="").update(note=result.note)


def run_of(job: Job) -> Run:
    run = Run.objects.filter(pk=job.params["run"]).first()
    if run is None:
        raise InputError(say("its run has been deleted"))
    return run


def record(result: Result, outcome: CaseResult) -> None:
    errors = [
        max(map(max, output.diagnosis.heatmap.max_error))
        for output in outcome.outputs
        if output.diagnosis
    ]
    result.status = outcome.status
    result.detail = msgspec.to_builtins(outcome)
    result.findings = msgspec.to_builtins(_findings(outcome)[:MAX_FINDINGS])
    result.max_error = max(errors, default=None)
    result.candidate_seconds = outcome.candidate_seconds
    result.former_status = outcome.former_status or ""
    result.save()


def _findings(outcome: CaseResult) -> list[Message]:
    if outcome.message:
        return [outcome.message]
    failed = [output for output in outcome.outputs if output.status == "failed"]
    patterns = [each for out in failed if out.diagnosis for each in out.diagnosis.patterns]
    phrases = [each.statement for each in patterns] or [output.summary for output in failed]
    phrases += [outcome.hint] if outcome.hint else []
    return list({str(phrase): phrase for phrase in phrases}.values())


def check_case(
    run: Run, case: Case, scratch: Path, progress: Progress, kept: Path | None = None
) -> tuple[CaseResult, str]:
    """Returns the result, and the note that a device command wrote."""
    # These import NumPy, which the web process starts without.
    from ops_app.validation.engine.bench import Bench
    from ops_app.validation.engine.candidates import Dumps, Simulation

    scope = str(run.key)  # each run reads the functions' files again
    bench = Bench(
        lambda op: script_reference(op, run.chip, progress, scope),
        run.chip,
        with_former=was_judged_by_former_default(run, case.name),
    )
    keep = kept if case.memory_bytes <= MAX_KEPT_BYTES else None
    root = scratch / "cases"
    if run.is_simulation:
        return bench.check(case, Simulation(), keep), ""
    if run.candidate != DUMPS:
        command = command_candidate(find_command(run.candidate), progress, root, scope)
        return bench.check(case, command, keep), command.note(case)
    name = folder_name(case.name)
    with local_folder(dumps_folder(run, name)) as uploaded:
        root.mkdir()
        (root / name).symlink_to(uploaded)
        return bench.check(case, Dumps(root), keep), ""
