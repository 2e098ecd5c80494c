import re
from collections.abc import Iterator
from typing import Self
from uuid import uuid4

import msgspec
from django.db import models
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from dashboard.chips import chip_label
from dashboard.jobs.models import Job, Schedule
from dashboard.phrases import Phrase, join, say
from dashboard.ui.formats import phrase
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.models.suites import CaseRow, Suite

# A candidate is one of these two, or the name of a registered command.
SIMULATION = "simulation"
DUMPS = "dumps"

RUN_JOB = "validation"  # the kind of job that a schedule starts
TRACK_FIELDS = ("candidate", "chip", "standard")  # of a run; with its suite, they name its track
RESULT_TRACK_FIELDS = tuple(f"run__{field}" for field in TRACK_FIELDS)
TRAIL_LENGTH = 10
FLAKY_TRAIL = re.compile(
    "p+f+p+f|f+p+f+p"
)  # at least three changes; two are just a fault and its fix


class Status(models.TextChoices):
    ERROR = "error", _("Error")
    FAILED = "failed", _("Failed")
    PASSED = "passed", _("Passed")
    PENDING = "pending", _("Pending")
    SKIPPED = "skipped", _("Not compared")


FAILING = (Status.FAILED, Status.ERROR)
FAILED_FIRST = models.ExpressionWrapper(
    models.Q(status=Status.FAILED), models.BooleanField()
).desc()
IS_CURRENT = models.Q(is_current=True)


class Target(models.Model):
    """The candidate and the chip that a run, or a schedule's runs, test."""

    candidate = models.CharField(_("candidate"), max_length=50)
    chip = models.CharField(_("chip"), max_length=50, blank=True)

    class Meta:
        abstract = True

    @property
    def is_simulation(self) -> bool:
        return self.candidate == SIMULATION

    @property
    def candidate_phrase(self) -> Phrase:
        labels = {SIMULATION: say("Simulation"), DUMPS: say("Uploaded dumps")}
        label = labels.get(self.candidate, self.candidate)
        return join(" · ", filter(None, (label, chip_label(self.chip))))

    @property
    def candidate_label(self) -> str:
        return phrase(self.candidate_phrase)


class SuiteSchedule(Schedule, Target):  # noqa: DJ008 - a Schedule has its __str__
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="schedules")
    # It could not run when it was last due, and a notice has said so.
    was_blocked = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def get_absolute_url(self) -> str:
        return reverse("validation:schedule", args=[self.pk])


class RunQuerySet(models.QuerySet["Run"]):
    def listed(self) -> Self:
        return self.select_related("suite", "job").defer("job__params", "job__result")

    def concluded(self) -> Self:
        return self.exclude(status=Status.PENDING)


class Run(Target):
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    schedule = models.ForeignKey(SuiteSchedule, models.SET_NULL, null=True, related_name="runs")
    standard = models.CharField(_("standard"), max_length=20, blank=True)
    note = models.CharField(_("note"), max_length=200, blank=True)
    command_line = models.TextField(blank=True)  # as it was registered when the run began
    version = models.CharField(max_length=40)  # of OpAtlas
    has_former_default = models.BooleanField(default=False)  # the standards of 0.2.0 judged it

    status = models.CharField(_("verdict"), max_length=10, choices=Status, default=Status.PENDING)
    counts = models.JSONField(default=dict)  # of its cases, by status and by change

    key = models.UUIDField(default=uuid4)  # names its folder in the storage
    files_expired = models.BooleanField(default=False)
    created_at = models.DateTimeField(_("started"), default=timezone.now)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return gettext("Run %(number)s") % {"number": self.pk}

    def get_absolute_url(self) -> str:
        return reverse("validation:run", args=[self.pk])

    @property
    def history_url(self) -> str:
        return f"{reverse('validation:history', args=[self.suite_id])}?{urlencode(self.track_key)}"

    @property
    def candidate_phrase(self) -> Phrase:
        return join(" · ", filter(None, (super().candidate_phrase, self.standard)))

    @property
    def is_running(self) -> bool:
        """A run that was cancelled, or could not start, has ended but stays `PENDING`."""
        return self.status == Status.PENDING and self.job is not None and not self.job.has_ended

    @property
    def file_stem(self) -> str:
        """For the names of its downloads."""
        return f"run-{self.pk}" + ("-simulation" if self.is_simulation else "")

    @property
    def folder(self) -> str:
        return f"validation/runs/{self.key.hex}"

    @property
    def track_key(self) -> dict[str, str]:
        return {field: getattr(self, field) for field in TRACK_FIELDS}

    @property
    def track(self) -> RunQuerySet:
        """The runs that share its history. A pass on another track fixes no failure on this one."""
        return Run.objects.filter(suite=self.suite_id, **self.track_key)

    @property
    def can_be_deleted(self) -> bool:
        """Only a track's last run, as each later one's history builds on it."""
        later = self.track.concluded().filter(pk__gt=self.pk)
        return self.status == Status.PENDING or not later.exists()


class ResultQuerySet(models.QuerySet["Result"]):
    def listed(self) -> Self:
        return self.defer("cells", "detail")

    def summaries(self) -> Self:
        """Loads only the fields that a link or a chart needs."""
        return self.only("run", "position", "name", "status", "max_error")

    def failures_first(self) -> Self:
        """Failures before errors, as one cause often makes many errors."""
        return self.order_by(FAILED_FIRST, "status", "position")  # "error" sorts before the others

    def worst_first(self) -> Self:
        """The results with a measured error: failures first, then by the size of the error."""
        return self.exclude(max_error=None).order_by(FAILED_FIRST, "-max_error", "position")

    def current(self) -> Self:
        """The last verdict of each case, on each track."""
        return self.filter(IS_CURRENT)

    def failing(self) -> Self:
        return self.filter(status__in=FAILING)

    def flaky(self) -> Self:
        return self.filter(trail__regex=FLAKY_TRAIL.pattern)

    def outcomes(self) -> Iterator[CaseResult]:
        """For a run that has ended. msgspec reads the JSON text ten times faster than `outcome`."""
        texts = self.values_list(Cast("detail", models.TextField()), flat=True)
        return (msgspec.json.decode(text, type=CaseResult) for text in texts.iterator(200))


class Result(CaseRow):
    """Has its own copy of the case, so that editing a suite changes no result."""

    class Change(models.TextChoices):
        BROKEN = "broken", _("Newly failing")
        FIXED = "fixed", _("Fixed")
        EDITED = "edited", _("Passing after an edit")

    run = models.ForeignKey(Run, models.CASCADE, related_name="results")
    status = models.CharField(_("verdict"), max_length=10, choices=Status, default=Status.PENDING)
    findings = models.JSONField(default=list)  # phrases, so that a list need not load `detail`
    max_error = models.FloatField(null=True)  # relative, and finite
    candidate_seconds = models.FloatField(null=True)
    # Its verdict by the standards of 0.2.0, if those gave the case's last one.
    former_status = models.CharField(max_length=10, choices=Status, blank=True, default="")
    detail = models.JSONField(null=True)  # a CaseResult
    tensors = models.TextField(blank=True)  # a stored archive, kept of a case that failed

    is_current = models.BooleanField(default=False)
    change = models.CharField(_("change"), max_length=10, choices=Change, blank=True)
    trail = models.CharField(max_length=TRAIL_LENGTH, blank=True)  # last verdicts, oldest first
    failing_since = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    last_passed = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    objects = ResultQuerySet.as_manager()

    class Meta(CaseRow.Meta):
        indexes = [
            models.Index(fields=["name", "run"], name="result_by_case"),
            models.Index(fields=["op_key"], condition=IS_CURRENT, name="current_by_operator"),
            models.Index(fields=["status"], condition=IS_CURRENT, name="current_by_status"),
            models.Index(fields=["run", "status"], condition=IS_CURRENT, name="current_by_run"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("validation:result", args=[self.run_id, self.position])

    @property
    def is_failing(self) -> bool:
        return self.status in FAILING

    @property
    def can_shrink(self) -> bool:
        """Uploaded dumps cannot be had for other shapes."""
        return self.status == Status.FAILED and self.run.candidate != DUMPS

    @property
    def is_flaky(self) -> bool:
        return bool(FLAKY_TRAIL.search(self.trail))

    @property
    def outcome(self) -> CaseResult:
        if self.detail is None:
            return CaseResult(
                self.name, self.cells["op_name"], "skipped", say("it has not been run")
            )
        return msgspec.convert(self.detail, CaseResult)
