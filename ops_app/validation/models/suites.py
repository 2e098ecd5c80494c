from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ops_app.validation.engine.case_files import MAX_NAME_LENGTH, from_cells
from ops_app.validation.engine.cases import Case


class SuiteQuerySet(models.QuerySet["Suite"]):
    def in_use_first(self) -> Self:
        """Suites that have been run come before the hundreds that a checkout brings."""
        last_run = models.F("last_run").desc(nulls_last=True)
        return self.select_related("last_run").order_by(last_run, "origin", "name", "pk")


class Suite(models.Model):
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    op = models.CharField(_("operator"), max_length=MAX_NAME_LENGTH, blank=True)
    op_key = models.TextField(db_index=True, blank=True)
    origin = models.TextField(blank=True)  # the folder or archive that it was imported from
    source = models.TextField(blank=True)  # its file there, or what it was generated from
    location = models.TextField(blank=True)  # a `SourceFile.location`
    digest = models.CharField(max_length=64, blank=True, db_index=True)  # of that source
    is_edited = models.BooleanField(default=False)  # its cases, since they came from the source
    revision = models.PositiveIntegerField(default=0)
    case_count = models.PositiveIntegerField(default=0)
    last_run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    objects = SuiteQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("validation:suite", args=[self.pk])

    @property
    def place(self) -> str:
        """Its origin and folder: a checkout has suites of one name for several chips."""
        return " · ".join(filter(None, (self.origin, PurePosixPath(self.source).parent.name)))


class CaseRow(models.Model):
    """A case, stored as its cells in a case file, with a few columns for queries."""

    position = models.PositiveIntegerField()
    name = models.CharField(_("case"), max_length=MAX_NAME_LENGTH)
    op_key = models.TextField()
    signature = models.TextField()  # its dtypes and formats, which place it on a matrix
    cells = models.JSONField()

    class Meta:
        abstract = True
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def case(self) -> Case:
        return from_cells(self.cells)


class SuiteCase(CaseRow):
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="cases", db_index=False)

    class Meta(CaseRow.Meta):
        constraints = [models.UniqueConstraint("suite", "name", name="one_case_per_name")]
        indexes = [models.Index(fields=["op_key"], name="case_by_operator")]

    def get_absolute_url(self) -> str:
        return reverse("validation:case", args=[self.suite_id, self.pk])
