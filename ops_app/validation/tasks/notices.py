"""Tells each channel when a run changes the state of a case.

A worker that dies just after sending cannot know that it did, so a notice may arrive twice. Both
then carry the same id: the run's key.
"""

import json
from http.client import HTTPException
from urllib.request import HTTPRedirectHandler, Request, build_opener

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Q
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import InputError
from dashboard.jobs.kinds import JobKind
from dashboard.jobs.lifecycle import enqueue, retry
from dashboard.jobs.models import Job
from dashboard.phrases import say
from dashboard.progress import Progress
from ops_app.validation.models import Channel, Result, Run
from ops_app.validation.tasks.cases import run_of

CASES_NAMED = 20
MAX_ATTEMPTS = 5
WEBHOOK_SECONDS = 10


class NoticeJob(JobKind[None]):
    name = "validation.notice"
    label = _("Notice")

    def run(self, job: Job, progress: Progress) -> None:
        channel = Channel.objects.filter(pk=job.params["channel"]).first()
        if channel is None:
            return
        run = run_of(job)
        try:
            if channel.is_webhook:
                _post(channel.target, run)
            else:
                _mail(channel, run)
        except (OSError, HTTPException) as error:
            raise InputError(say("it was not delivered: {cause}", cause=error)) from error


def announce(run: Run) -> None:
    """Call it in the transaction that concludes the run, which happens once."""
    channels = Channel.objects.filter(Q(suite=None) | Q(suite=run.suite_id))
    for channel in {channel.target: channel for channel in channels}.values():
        enqueue(NoticeJob, f"{run.suite} → {channel}", {"run": run.pk, "channel": channel.pk})


def resend_failed_notices() -> None:
    failed = Job.objects.filter(kind=NoticeJob.name, state=Job.State.FAILED)
    for job in failed.filter(attempt__lt=MAX_ATTEMPTS):
        retry(job)


def _subject(run: Run) -> str:
    counts = [
        (run.counts.get(change), str(label).lower()) for change, label in Result.Change.choices
    ]
    changes = ", ".join(f"{count} {label}" for count, label in counts if count)
    subject = f"[OpAtlas] {run.suite} ({run.candidate_label}): {changes or 'nothing was compared'}"
    return " ".join(subject.split())


def _changed(run: Run, change: str) -> list[Result]:
    return list(run.results.filter(change=change)[:CASES_NAMED])


def _text(run: Run) -> str:
    lines = [_subject(run), settings.OPATLAS_URL + run.get_absolute_url()]
    lines += filter(None, [run.note])
    for change, label in Result.Change.choices:
        for result in _changed(run, change):
            lines += ["", f"{label}: {result}", *result.outcome.explain()]
    return "\n".join(lines)


def _as_json(run: Run) -> dict[str, object]:
    return {
        "id": str(run.key),
        "text": _text(run),
        "run": run.pk,
        "url": settings.OPATLAS_URL + run.get_absolute_url(),
        "suite": run.suite.name,
        "candidate": run.candidate,
        "chip": run.chip,
        "note": run.note,
        "status": run.status,
        "counts": run.counts,
        **{
            change: [each.name for each in _changed(run, change)] for change in Result.Change.values
        },
    }


class _NoRedirects(HTTPRedirectHandler):
    """A notice goes where the admin said, and nowhere else."""

    def redirect_request(self, *args: object) -> None:
        return None


def _post(url: str, run: Run) -> None:
    headers = {"Content-Type": "application/json", "Idempotency-Key": f'"{run.key}"'}
    request = Request(iri_to_uri(url), json.dumps(_as_json(run)).encode(), headers)
    build_opener(_NoRedirects).open(request, timeout=WEBHOOK_SECONDS).close()


def _mail(channel: Channel, run: Run) -> None:
    headers = {"Message-ID": f"<{run.key}.{channel.pk}@opatlas.invalid>"}
    EmailMessage(_subject(run), _text(run), to=[channel.target], headers=headers).send()
