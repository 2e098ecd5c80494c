"""Tells each channel when a case breaks or is fixed, and when a schedule cannot run.

A notice is written when it is sent, from what is still true, so a retry never contradicts a newer
notice. It may arrive twice, if a worker dies just after sending; both then have the same id.
"""

import json
from collections.abc import Sequence
from http.client import HTTPException
from typing import NamedTuple
from urllib.request import HTTPRedirectHandler, Request, build_opener
from uuid import UUID, uuid5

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
from ops_app.validation.models import Channel, Result, Run, Status, SuiteSchedule
from ops_app.validation.schedules import find_obstacles

CASES_NAMED = 20
MAX_ATTEMPTS = 5
WEBHOOK_SECONDS = 10


class Notice(NamedTuple):
    id: UUID
    run: Run
    headline: str
    changed: Sequence[Result] = ()

    @property
    def subject(self) -> str:
        subject = f"[OpAtlas] {self.run.suite} ({self.run.candidate_label}): {self.headline}"
        return " ".join(subject.split())

    @property
    def url(self) -> str:
        return f"{settings.OPATLAS_URL}{self.run.get_absolute_url()}"

    @property
    def text(self) -> str:
        lines = list(filter(None, [self.subject, self.url, self.run.note]))
        for result in self.changed:
            lines += ["", f"{result.get_change_display()}: {result}", *result.outcome.explain()]
        return "\n".join(lines)

    def as_json(self) -> dict[str, object]:
        run = self.run
        return {
            "id": str(self.id),
            "text": self.text,
            "run": run.pk,
            "url": self.url,
            "suite": run.suite.name,
            **run.track_key,
            "note": run.note,
            "status": run.status,
            "counts": run.counts,
            **{
                change: [each.name for each in self.changed if each.change == change]
                for change in Result.Change.values
            },
        }


class NoticeJob(JobKind[None]):
    name = "validation.notice"
    label = _("Notice")

    def run(self, job: Job, progress: Progress) -> None:
        channel = Channel.objects.filter(pk=job.params["channel"]).first()
        run = Run.objects.filter(pk=job.params["run"]).first()
        write = _obstacle_notice if job.params.get("blocked") else _change_notice
        if not (channel and run and (notice := write(run))):
            return
        try:
            if channel.is_webhook:
                _post(channel.target, notice)
            else:
                _mail(channel, notice)
        except (OSError, HTTPException) as error:
            raise InputError(say("it was not delivered: {cause}", cause=error)) from error


def announce(run: Run, *, blocked: bool = False) -> None:
    """Call it in the transaction that concludes the run, or that finds its schedule `blocked`."""
    channels = Channel.objects.filter(Q(suite=None) | Q(suite=run.suite_id))
    for channel in {channel.target: channel for channel in channels}.values():
        params = {"run": run.pk, "channel": channel.pk, "blocked": blocked}
        enqueue(NoticeJob, f"{run.suite} → {channel}", params)


def resend_failed_notices() -> None:
    failed = Job.objects.filter(kind=NoticeJob.name, state=Job.State.FAILED)
    for job in failed.filter(attempt__lt=MAX_ATTEMPTS):
        retry(job)


def _obstacle_notice(run: Run) -> Notice | None:
    for cause in find_obstacles(SuiteSchedule.objects.filter(runs=run)).values():
        return Notice(uuid5(run.key, "blocked"), run, f"the schedule cannot run: {cause}")
    return None


def _change_notice(run: Run) -> Notice | None:
    later = run.track.concluded().filter(pk__gt=run.pk)
    if run.status == Status.SKIPPED:
        is_outdated = later.exclude(status=Status.SKIPPED).exists()
        return None if is_outdated else Notice(run.key, run, "nothing was compared")
    changed_again = Result.objects.filter(run__in=later).exclude(change="").values("name")
    counts = []
    named: list[Result] = []
    for change, label in Result.Change.choices:
        results = run.results.filter(change=change).exclude(name__in=changed_again)
        if count := results.count():
            counts.append(f"{count} {str(label).lower()}")
            named += results[:CASES_NAMED]
    return Notice(run.key, run, ", ".join(counts), named) if named else None


class _NoRedirects(HTTPRedirectHandler):
    """A notice goes where the admin said, and nowhere else."""

    def redirect_request(self, *args: object) -> None:
        return None


def _post(url: str, notice: Notice) -> None:
    headers = {"Content-Type": "application/json", "Idempotency-Key": f'"{notice.id}"'}
    request = Request(iri_to_uri(url), json.dumps(notice.as_json()).encode(), headers)
    build_opener(_NoRedirects).open(request, timeout=WEBHOOK_SECONDS).close()


def _mail(channel: Channel, notice: Notice) -> None:
    headers = {"Message-ID": f"<{notice.id}.{channel.pk}@opatlas.invalid>"}
    EmailMessage(notice.subject, notice.text, to=[channel.target], headers=headers).send()
