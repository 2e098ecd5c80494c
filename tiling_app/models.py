"""Results are JSON in text columns: PostgreSQL's JSON type would reorder a tiling's sizes."""

from difflib import unified_diff
from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dashboard import __version__
from dashboard.files.problems import InputError
from dashboard.jobs.models import Job
from dashboard.phrases import say
from tiling_app.engine.chips import Chip
from tiling_app.engine.model import Model, assignments
from tiling_app.engine.studies.answers import Choice, Explanation, Fit
from tiling_app.engine.studies.measurements import Measurement
from tiling_app.engine.units import microseconds
from tiling_app.engine.yaml_reader import read_yaml

MAX_NAME_LENGTH = 200


def running_version() -> str:
    return __version__


class CostModel(models.Model):
    """A named series of versions. For lists, it repeats some fields of the latest."""

    name = models.CharField(_("model"), max_length=MAX_NAME_LENGTH, unique=True)
    description = models.TextField(_("description"), blank=True)
    operator = models.TextField(_("operator"), blank=True)
    operator_key = models.TextField(help_text="Its operator's name, or else its own, normalised.")
    shape_names = models.JSONField(_("shape"), default=list)
    searched_names = models.JSONField(_("searched sizes"), default=list)
    latest_number = models.PositiveIntegerField(_("version"), default=0)
    changed_at = models.DateTimeField(_("changed"), default=timezone.now)
    location = models.TextField(blank=True, default="", help_text="Of its file, with its name.")
    imported_digest = models.CharField(max_length=64, blank=True, default="")
    built_in = models.CharField(
        max_length=50,
        blank=True,
        default="",
        help_text="Its name in the library. Such a row is made for the first study that needs it.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tiling:model", args=[self.key])

    @property
    def key(self) -> int | str:
        """What stands for it in a URL."""
        return self.built_in or self.pk

    @property
    def latest(self) -> "ModelVersion":
        return self.versions.get(number=self.latest_number)


class ModelVersion(models.Model):
    """Never edited, so a result that points to one keeps its meaning."""

    cost_model = models.ForeignKey(CostModel, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.TextField(help_text="As it was imported or typed.")
    language = models.CharField(max_length=4, choices=[("yaml", "YAML"), ("cpp", "ATT C++")])
    definition = models.TextField(help_text="The YAML form as OpAtlas writes it.")
    digest = models.CharField(max_length=64, help_text="SHA-256 of the definition.")
    note = models.TextField(blank=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["cost_model", "number"], name="one_model_version")
        ]

    def __str__(self) -> str:
        return f"{self.cost_model} v{self.number}"

    def get_absolute_url(self) -> str:
        return f"{self.cost_model.get_absolute_url()}?version={self.number}"

    @cached_property
    def model(self) -> Model:
        return read_yaml(self.definition, "")

    @property
    def yaml(self) -> str:
        """The source, with its comments, if that is YAML and gives the model its stored name."""
        if self.language == "yaml" and read_yaml(self.source, "").name == self.model.name:
            return self.source
        return self.definition

    @property
    def siblings(self) -> models.QuerySet["ModelVersion"]:
        """The stored versions of its model. A built-in model has none until it is studied."""
        return ModelVersion.objects.filter(cost_model=self.cost_model.pk)

    @property
    def changes(self) -> str:
        """From the version before, as a unified diff."""
        earlier = self.siblings.filter(number__lt=self.number).first()
        return earlier.diff_to(self) if earlier else ""

    @property
    def later_changes(self) -> str:
        return self.diff_to(self.cost_model.latest)

    def diff_to(self, newer: "ModelVersion") -> str:
        old, new = self.definition.splitlines(), newer.definition.splitlines()
        return "\n".join(unified_diff(old, new, str(self), str(newer), n=1, lineterm=""))

    @property
    def is_latest(self) -> bool:
        return self.number == self.cost_model.latest_number


class ImportedChip(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    limits = models.JSONField()
    rates = models.JSONField(default=dict)
    file = models.TextField()
    location = models.TextField(blank=True, default="", help_text="Of its file, with its name.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def chip(self) -> Chip:
        return Chip(self.name, self.limits, self.rates)


class Study(models.Model):
    """A question about one version of a model, and the job that answers it."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="%(class)ss")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    subject = models.TextField(help_text="What lists say of the question.")
    opatlas_version = models.CharField(max_length=50, default=running_version)

    class Meta:
        abstract = True
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.version.cost_model}: {self.subject}"

    def get_absolute_url(self) -> str:
        return reverse(f"tiling:{self._meta.model_name}", args=[self.pk])

    @property
    def delete_url(self) -> str:
        return reverse(f"tiling:delete-{self._meta.model_name}", args=[self.pk])

    @property
    def provenance(self) -> dict[str, object]:
        return {
            "model": self.version.cost_model.name,
            "model_version": self.version.number,
            "model_sha256": self.version.digest,
            "opatlas_version": self.opatlas_version,
        }

    def require_result(self) -> None:
        if not self.job.succeeded:
            raise InputError(say("there is no result, as the job has not succeeded"))


class ChipStudy(Study):
    chip = models.CharField(_("chip"), max_length=MAX_NAME_LENGTH)
    overrides = models.JSONField(default=dict)
    limits = models.JSONField(help_text="The chip's as they were then, with the overrides.")
    time_limit = models.FloatField(help_text="Seconds for each shape.")

    class Meta(Study.Meta):
        abstract = True

    @property
    def chip_label(self) -> str:
        """Shows any overridden limits, so that the result is not mistaken for the plain chip's."""
        return f"{self.chip} ({assignments(self.overrides)})" if self.overrides else self.chip

    @property
    def provenance(self) -> dict[str, object]:
        asked = {"chip": self.chip, "limits": self.limits, "time_limit": self.time_limit}
        return super().provenance | asked


class Solve(ChipStudy):
    shape = models.JSONField(help_text="As given, without the defaults.")
    result = models.TextField(blank=True, help_text="An Explanation.")
    status = models.CharField(_("result"), max_length=10, blank=True)
    cost = models.FloatField(_("estimated cost"), null=True)

    @property
    def time_us(self) -> float | None:
        return microseconds(self.version.model, self.cost, self.limits)

    @cached_property
    def explanation(self) -> Explanation:
        self.require_result()
        return msgspec.json.decode(self.result, type=Explanation)


class Sweep(ChipStudy):
    sizes = models.JSONField(help_text="The lists and ranges as typed, by axis.")
    file = models.TextField(blank=True, help_text="The name of the CSV, if there was one.")
    shapes = models.TextField(help_text="Every shape, complete and in the model's order.")
    count = models.PositiveIntegerField(_("shapes"))

    @property
    def provenance(self) -> dict[str, object]:
        return super().provenance | {"shapes": self.subject}


class SweepPart(models.Model):
    sweep = models.ForeignKey(Sweep, models.CASCADE, related_name="parts")
    first = models.PositiveIntegerField(help_text="The place of its first shape in the sweep.")
    points = models.TextField()

    class Meta:
        ordering = ["first"]
        constraints = [models.UniqueConstraint(fields=["sweep", "first"], name="one_sweep_part")]

    def __str__(self) -> str:
        return f"{self.sweep_id}+{self.first}"


class Selection(Study):
    """The few tilings that serve a whole sweep best, for each count up to `most`."""

    sweep = models.ForeignKey(Sweep, models.CASCADE, related_name="selections")
    most = models.PositiveSmallIntegerField()
    result = models.TextField(blank=True, help_text="A Choice for each count.")

    @cached_property
    def choices(self) -> list[Choice]:
        self.require_result()
        return msgspec.json.decode(self.result, type=list[Choice])

    def choice(self, count: int | str | None) -> Choice:
        """The one with the most tilings, unless a count is given."""
        for choice in self.choices:
            if str(choice.count) == str(count or len(self.choices)):
                return choice
        raise InputError(say("k must be from 1 to {count}", count=len(self.choices)))


class Calibration(Study):
    measurements = models.TextField()
    time_scale = models.FloatField(default=1.0, help_text="The time of one unit of cost.")
    seed = models.PositiveIntegerField()
    result = models.TextField(blank=True, help_text="A Fit.")
    saved_as = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")

    @property
    def rows(self) -> list[Measurement]:
        return msgspec.json.decode(self.measurements, type=list[Measurement])

    @property
    def fit(self) -> Fit:
        self.require_result()
        return msgspec.json.decode(self.result, type=Fit)
