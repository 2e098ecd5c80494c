from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim
from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import Problem
from dashboard.jobs.validators import validate_cron, validate_time_zone
from dashboard.ui.formats import phrase

# Each has workers of its own, so that a job of a second never waits behind one of an hour.
SHORT = "short"
LONG = "long"


class ClockTime(Now):
    """The time after any wait for a lock. PostgreSQL's `Now` is when the statement arrived."""

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="CLOCK_TIMESTAMP()", **extra)


def lease_start() -> models.Expression:
    """A heartbeat before this is stale. By the database's clock, as machines' clocks differ."""
    return Now() - settings.OPATLAS_LEASE


class JobQuerySet(models.QuerySet["Job"]):
    def summaries(self) -> "JobQuerySet":
        return self.select_related("created_by").defer("params", "result")

    def listed(self) -> "JobQuerySet":
        """Whole jobs, without the parts that a big one is split into."""
        return self.filter(parent=None).summaries()

    def unfinished(self) -> "JobQuerySet":
        return self.exclude(state__in=Job.ENDED)


class Job(models.Model):
    """A piece of background work. This row holds its state; the broker only wakes workers."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        WAITING = "waiting", _("Running in parts")
        SUCCEEDED = "succeeded", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    ENDED = (State.SUCCEEDED, State.FAILED, State.CANCELLED)

    kind = models.CharField(_("kind"), max_length=50)
    title = models.TextField(_("job"))
    title_phrase = models.JSONField(null=True, help_text="The title, if it has words to translate.")
    params = models.JSONField(default=dict)
    queue = models.CharField(_("queue"), max_length=50)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.QUEUED)
    # Only the worker that holds the current attempt may write, however many were sent the job.
    attempt = models.PositiveIntegerField(default=0)
    losses = models.PositiveSmallIntegerField(default=0)
    sends = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=200, blank=True)
    fraction = models.FloatField(null=True)
    note = models.TextField(blank=True)

    url = models.TextField(blank=True, help_text="The page that shows the result.")
    result = models.JSONField(default=dict)
    errors = models.JSONField(default=list)

    created_at = models.DateTimeField(_("created"), default=timezone.now)
    seen_at = models.DateTimeField(db_default=Now(), help_text="Last sent, or last heartbeat.")
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["state", "queue"])]

    def __str__(self) -> str:
        return phrase(self.title_phrase or self.title)

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.pk])

    def lead_to(self, url: str) -> None:
        """Sets the result's URL, where that depends on a row made after the job was enqueued."""
        self.url = url
        self.save(update_fields=["url"])

    @property
    def has_ended(self) -> bool:
        return self.state in self.ENDED

    @property
    def succeeded(self) -> bool:
        return self.state == self.State.SUCCEEDED

    @property
    def can_cancel(self) -> bool:
        return not (self.has_ended or self.parent_id)

    @property
    def can_retry(self) -> bool:
        """False for a part, and for a job without a queue: that records a failed schedule."""
        return self.has_ended and not self.succeeded and not self.parent_id and bool(self.queue)

    @property
    def problems(self) -> list[Problem]:
        return [Problem.from_stored(error) for error in self.errors]

    @property
    def duration(self) -> timedelta | None:
        return (self.ended_at or timezone.now()) - self.started_at if self.started_at else None

    @property
    def lacks_worker(self) -> bool:
        """Whether it is held up because no live worker takes its queue, or a part's."""
        queued = Job.objects.filter(models.Q(pk=self.pk) | models.Q(parent=self), state="queued")
        return queued.exclude(queue__in=Process.objects.served_queues()).exists()


class ProcessQuerySet(models.QuerySet["Process"]):
    def alive(self) -> "ProcessQuerySet":
        return self.filter(seen_at__gte=lease_start())

    def served_queues(self) -> set[str]:
        return {queue for process in self.alive() for queue in process.queues}


class Process(models.Model):
    """The heartbeat of a worker or of beat: the SQLite broker cannot be asked who is there."""

    class Kind(models.TextChoices):
        WORKER = "worker", _("Worker")
        BEAT = "beat", _("Scheduler")

    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=10, choices=Kind)
    queues = models.JSONField(default=list)
    slots = models.PositiveSmallIntegerField(default=0)
    seen_at = models.DateTimeField()

    objects = ProcessQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Schedule(models.Model):
    """Beat calls its job kind's `start_scheduled` at each time that `cron` matches."""

    kind = models.CharField(max_length=50)
    params = models.JSONField(default=dict)
    cron = models.CharField(
        _("cron expression"),
        max_length=100,
        validators=[validate_cron],
        help_text=_("Minute, hour, day, month, weekday. 0 2 * * * is every night at 02:00."),
    )
    time_zone = models.CharField(
        _("time zone"), max_length=64, default="UTC", validators=[validate_time_zone]
    )
    paused = models.BooleanField(_("paused"), default=False)
    next_run_at = models.DateTimeField(null=True, editable=False, db_index=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", editable=False
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.cron} ({self.time_zone})"

    def save(self, **kwargs: Any) -> None:
        self.next_run_at = None if self.paused else next(iter(self.upcoming(1)), None)
        super().save(**kwargs)

    def upcoming(self, count: int = 5) -> list[datetime]:
        now = timezone.now().astimezone(ZoneInfo(self.time_zone))
        return list(islice(CronSim(self.cron, now), count))
