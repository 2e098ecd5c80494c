from functools import partial
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from traces_app.engine.origins import Setup
from traces_app.engine.versions import MAX_VERSION_LENGTH
from traces_app.tabs import tabs_of
from traces_app.validators import validate_version

if TYPE_CHECKING:
    from traces_app.engine.digest import Trace
    from traces_app.engine.kernels import KernelGroup

MAX_NAME_LENGTH = 200


def version_field(label: str) -> "models.CharField[str, str]":
    return models.CharField(
        label, max_length=MAX_VERSION_LENGTH, blank=True, validators=[validate_version]
    )


class Evidence(models.TextChoices):
    """The most that a trace shows of what ran."""

    OUTDATED = "", _("Names; import again for more")  # 0.2.0 kept no more than the names
    KERNELS = "kernels", _("Kernels")
    NAMES = "names", _("Names")
    SHAPES = "shapes", _("Shapes and dtypes")
    DATAFLOW = "dataflow", _("Dataflow")


class StoredTrace(models.Model):
    """An imported trace. The storage keeps what was read from it, not the profiler's files."""

    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    fingerprint = models.CharField(max_length=64, unique=True)
    digest = models.CharField(max_length=200, help_text="Its name in the storage.")

    cann = version_field("CANN")
    torch = version_field("torch")
    chip = models.CharField(_("chip"), max_length=50, blank=True)

    evidence = models.CharField(_("shows"), max_length=20, blank=True, choices=Evidence)
    kernel_count = models.PositiveBigIntegerField(_("kernels"), default=0)
    operator_count = models.PositiveBigIntegerField(_("operators"))
    step_count = models.PositiveIntegerField(_("steps"))
    rank_count = models.PositiveIntegerField(_("ranks"))

    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(_("imported"), default=timezone.now)

    class Meta:
        db_table = "advisor_storedtrace"  # the advisor made it, and backups name it
        ordering = ["-pk"]
        verbose_name = _("trace")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(tabs_of(self)[0].url_name, args=[self.pk])

    @property
    def setup(self) -> Setup:
        return Setup(self.cann, self.torch, self.chip)

    def load(self) -> "Trace":
        from traces_app.engine.digest import load_trace  # it loads NumPy

        with default_storage.open(self.digest) as file:
            return load_trace(file.read())

    def kernels(self) -> list["KernelGroup"]:
        details = self.load().details
        return list(details.kernels) if details else []

    def take_content_of(self, fuller: "StoredTrace") -> None:
        """For the same run, read again. Its URL, and all that users may have edited, stay."""
        delete_digest(self)
        fields = ["fingerprint", "digest", "evidence", "kernel_count", "step_count"]
        for field in fields:
            setattr(self, field, getattr(fuller, field))
        self.save(update_fields=fields)


@receiver(post_delete, sender=StoredTrace)
def delete_digest(instance: StoredTrace, **_signal: object) -> None:
    transaction.on_commit(partial(default_storage.delete, instance.digest), robust=True)
