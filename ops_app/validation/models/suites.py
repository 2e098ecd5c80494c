from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from isal import isal_zlib

from dashboard.files.text import decode
from dashboard.names import normalise
from ops_app.validation.engine.case_files import (
    COLUMNS,
    MAX_NAME_LENGTH,
    from_cells,
    read_cases,
    to_cells,
)
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.signatures import signature_of

# An `_ori_` cell that equals its plain column is not stored, so it follows edits of that column.
ORIGINAL_COLUMNS = {column: column.replace("_ori", "") for column in COLUMNS if "_ori_" in column}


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

    def all_cases(self) -> "models.QuerySet[SuiteCase] | list[SuiteCase]":
        """Its rows, or unsaved ones while its cases are packed."""
        packed = PackedCases.objects.filter(suite=self).first()
        return packed.rows() if packed else self.cases.all()

    @transaction.atomic
    def unpack(self) -> None:
        """Call it before `cases` is changed or run."""
        if packed := PackedCases.objects.select_for_update().filter(suite=self).first():
            SuiteCase.objects.bulk_create(packed.rows(), batch_size=500)
            packed.delete()


class PackedCases(models.Model):
    """A suite's case file, kept in place of its rows until the suite is run or edited.

    A checkout's ATK files hold 90,000 cases, of which a team uses a few hundred.
    """

    suite = models.OneToOneField(Suite, models.CASCADE, primary_key=True, related_name="+")
    compressed = models.BinaryField()

    def __str__(self) -> str:
        return str(self.suite)

    @classmethod
    def of(cls, suite: Suite, content: bytes) -> Self:
        return cls(suite=suite, compressed=isal_zlib.compress(content))

    def rows(self) -> "list[SuiteCase]":
        file = self.suite.source
        cases = read_cases(decode(isal_zlib.decompress(self.compressed), file), file)
        return [SuiteCase.of(case, number, self.suite) for number, case in enumerate(cases, 1)]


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
        return reverse("validation:case", args=[self.suite_id, self.key])

    @property
    def key(self) -> str:
        """Names it in a URL. A packed case has no id, but its name is safe there."""
        return str(self.pk or self.name)

    @classmethod
    def of(cls, case: Case, position: int, suite: Suite | None = None) -> Self:
        cells = {column: cell for column, cell in to_cells(case).items() if cell}
        for original, plain in ORIGINAL_COLUMNS.items():
            if cells[original] == cells[plain]:
                del cells[original]
        return cls(
            suite_id=suite.pk if suite else None,
            position=position,
            name=case.name,
            op_key=normalise(case.op),
            signature=str(signature_of(case)),
            cells=cells,
        )
