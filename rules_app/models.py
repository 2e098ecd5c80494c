"""A rule set is a series of revisions, which never change. `rules_app.revisions` writes them."""

from functools import cached_property

import msgspec
from django.db import models
from django.db.models import F, OuterRef, Subquery
from django.db.models.lookups import Exact
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.provenance import Document, ExportMark, Upstream
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Entry

MAX_NAME_LENGTH = 200
STARTER_SOURCE = "starter/"  # no file has this name


class RuleSetQuerySet(models.QuerySet["RuleSet"]):
    def default(self) -> "RuleSet | None":
        """The one chosen last; failing that, the oldest. The starter set is the last resort."""
        chosen_last = F("chosen_at").desc(nulls_last=True)
        return self.order_by(chosen_last, Exact(F("source"), STARTER_SOURCE), "pk").first()


class RuleSet(models.Model):
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    slug = models.SlugField(unique=True, max_length=100, editable=False)
    # The name that it was imported under, which a rename leaves alone.
    source = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, editable=False)
    # The path that updates it, and the Document that was last read from there.
    location = models.TextField(blank=True, editable=False)
    location_content = models.JSONField(null=True, editable=False)
    # The path that its dataflow rules came from, until someone edits them on a page.
    dataflow_location = models.TextField(blank=True, editable=False)
    chosen_at = models.DateTimeField(null=True, editable=False)

    objects = RuleSetQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]
        verbose_name = _("rule set")
        verbose_name_plural = _("rule sets")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("rules:overview", args=[self.slug])

    @cached_property
    def head(self) -> "Revision":
        return self.revisions.latest("number")

    @property
    def file_at_location(self) -> Document | None:
        return msgspec.convert(self.location_content, Document) if self.location_content else None

    @property
    def is_starter(self) -> bool:
        return self.source == STARTER_SOURCE


class RevisionQuerySet(models.QuerySet["Revision"]):
    def without_content(self) -> "RevisionQuerySet":
        return self.defer("content", "upstream", "dataflow")

    def heads(self) -> "RevisionQuerySet":
        numbers = Revision.objects.filter(rule_set=OuterRef("rule_set")).values("number")
        latest = Subquery(numbers.order_by("-number")[:1])
        heads = self.filter(number=latest).select_related("rule_set")
        return heads.defer("upstream").order_by("rule_set")


class Revision(models.Model):
    class Action(models.TextChoices):
        CREATED = "created", _("Created")
        COPIED = "copied", _("Copied")
        IMPORTED = "imported", pgettext_lazy("done", "Imported")
        ADDED = "added", _("Added")
        EDITED = "edited", _("Edited")
        DELETED = "deleted", _("Deleted")
        REVERTED = "reverted", _("Reverted")
        RESTORED = "restored", _("Restored")

    rule_set = models.ForeignKey(RuleSet, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField(_("revision"))
    created_at = models.DateTimeField(_("time"), auto_now_add=True)
    # A name, not a key, so that it outlasts the account. Blank for the command line.
    author = models.CharField(_("author"), max_length=150, blank=True)
    action = models.CharField(max_length=10, choices=Action)
    subject = models.TextField(blank=True)
    comment = models.TextField(_("comment"), blank=True)
    notes = models.JSONField(default=list)  # phrases on the clashes of a merge
    content = models.JSONField()
    upstream = models.JSONField()
    dataflow = models.JSONField(default=list)

    objects = RevisionQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("revision")
        verbose_name_plural = _("revisions")
        constraints = [models.UniqueConstraint("rule_set", "number", name="one_revision_a_number")]

    def __str__(self) -> str:
        return f"{self.rule_set} r{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("rules:revision", args=[self.rule_set.slug, self.number])

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(msgspec.convert(self.content, list[Entry]))

    @cached_property
    def rulebook_for_advice(self) -> Rulebook:
        """The starter set's versions are made up, so it gives no advice until someone edits it."""
        is_example = self.rule_set.is_starter and self.rulebook.entries == self.merge_bases.vendor
        return Rulebook(()) if is_example else self.rulebook

    @cached_property
    def dataflow_rules(self) -> tuple[DataflowRule, ...]:
        """The team's own. The built-in ones apply beside them."""
        return msgspec.convert(self.dataflow, tuple[DataflowRule, ...])

    @cached_property
    def merge_bases(self) -> Upstream:
        return msgspec.convert(self.upstream, Upstream)

    def as_export(self) -> Document:
        entries = self.rulebook.entries
        return Document(entries, ExportMark.of(self.number, entries))

    @cached_property
    def previous(self) -> "Revision | None":
        return self.rule_set.revisions.filter(number=self.number - 1).first()

    def entry_keys(self) -> dict[int, int]:
        """The key of the RuleEntry at each position. Only the latest revision has them."""
        rows = self.rule_set.entries.values_list("position", "pk")
        return dict(rows) if self == self.rule_set.head else {}

    @property
    def summary(self) -> str:
        return f"{self.get_action_display()} {self.subject}".strip()

    @property
    def byline(self) -> str:
        return self.author or str(_("command line"))


class RuleEntry(models.Model):
    """A copy of one entry of the latest revision, which gives it a lasting key for URLs."""

    rule_set = models.ForeignKey(
        RuleSet, models.CASCADE, related_name="entries", verbose_name=_("rule set")
    )
    position = models.PositiveIntegerField()
    content = models.JSONField()
    search_text = models.TextField()
    changed_in = models.ForeignKey(Revision, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["rule_set", "position"]
        verbose_name = _("entry")
        verbose_name_plural = _("entries")

    def __str__(self) -> str:
        return self.value.label

    def get_absolute_url(self) -> str:
        return f"{self.rule_set.get_absolute_url()}?entry={self.position}"

    @cached_property
    def value(self) -> Entry:
        return msgspec.convert(self.content, Entry)
