from functools import cached_property, partial
from typing import TYPE_CHECKING

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dashboard.jobs.models import Job
from rules_app.advisor.engine.report import Report
from rules_app.engine.versions import VersionPair
from rules_app.fields import validate_version as validate_version  # a migration names it here
from rules_app.models import Revision
from traces_app.engine.origins import Setup
from traces_app.engine.versions import MAX_VERSION_LENGTH

if TYPE_CHECKING:
    from traces_app.engine.digest import Trace

MAX_NAME_LENGTH = 200


def version_field(label: str) -> "models.CharField[str, str]":
    return models.CharField(
        label, max_length=MAX_VERSION_LENGTH, blank=True, validators=[validate_version]
    )


class StoredTrace(models.Model):
    """Only the digest is kept, not the profiler's files."""

    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    fingerprint = models.CharField(max_length=64, unique=True)
    digest = models.CharField(max_length=200, help_text="Its name in the storage.")

    cann = version_field("CANN")
    torch = version_field("torch")
    chip = models.CharField(_("chip"), max_length=50, blank=True)

    operator_count = models.PositiveBigIntegerField(_("operators"))
    step_count = models.PositiveIntegerField(_("steps"))
    rank_count = models.PositiveIntegerField(_("ranks"))

    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(_("imported"), default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("trace")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("advisor:report", args=[self.pk])

    @property
    def setup(self) -> Setup:
        return Setup(self.cann, self.torch, self.chip)

    def load(self) -> "Trace":
        from traces_app.engine.digest import load_trace  # it loads NumPy

        with default_storage.open(self.digest) as file:
            return load_trace(file.read())


@receiver(post_delete, sender=StoredTrace)
def delete_digest(instance: StoredTrace, **_signal: object) -> None:
    transaction.on_commit(partial(default_storage.delete, instance.digest), robust=True)


class Analysis(models.Model):
    """A report with all that it was computed from. Editing a rule makes a new one."""

    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="analyses")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    cann = version_field("CANN")
    torch = version_field("torch")
    opatlas_version = models.CharField(max_length=50)

    # Text, as PostgreSQL's JSON reorders keys and refuses the NUL that a trace may hold.
    report_json = models.TextField(blank=True, help_text="Empty until its job has run.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "analyses"
        constraints = [
            models.UniqueConstraint(
                fields=["trace", "revision", "cann", "torch", "opatlas_version"],
                name="one_analysis_of_the_same_inputs",
            )
        ]

    def __str__(self) -> str:
        return f"{self.trace}, {self.versions}"

    @property
    def versions(self) -> VersionPair:
        return VersionPair(self.cann, self.torch)

    @cached_property
    def report(self) -> Report | None:
        return msgspec.json.decode(self.report_json, type=Report) if self.report_json else None
