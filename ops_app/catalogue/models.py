"""Releases as stored. Engine values are kept as msgpack, which queries never look inside."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Self

import msgspec
from django.db import models
from django.db.models import Case, When
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from dashboard.importing.importers import STARTER
from ops_app.catalogue.engine.catalogue import Catalogue, Definition, Entry
from ops_app.catalogue.engine.repositories import PackedRepository
from ops_app.catalogue.engine.values import DefinitionFile

ROWS_PER_STATEMENT = 500

_DEFINITIONS = msgspec.msgpack.Decoder(Definition)


class ReleaseQuerySet(models.QuerySet["Release"]):
    def empty(self) -> Self:
        """Those with only files that could not be evaluated."""
        return self.filter(operator_count=0, repositories=None)

    def by_precedence(self) -> Self:
        """The default first, then the newest, then the starter set, and empty ones last."""
        is_empty = Case(When(pk__in=self.model.objects.empty().values("pk"), then=1), default=0)
        is_starter = Case(When(name=STARTER, then=1), default=0)
        return self.order_by("-is_pinned", is_empty, is_starter, "-updated_at", "-pk")


class Release(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)
    former_names = models.JSONField(default=list)  # so that links outlive a rename
    is_named = models.BooleanField(default=True)  # False if its imports gave no release name
    is_pinned = models.BooleanField(default=False)  # it is the default release
    digest = models.CharField(max_length=64)  # of all its content; a key for caches
    operator_count = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(auto_now_add=True)

    objects = ReleaseQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('operators:list')}?{urlencode({'release': self.name})}"

    @property
    def is_starter(self) -> bool:
        return self.name == STARTER

    @property
    def is_empty(self) -> bool:
        return not self.operator_count and not self.repositories.exists()

    def tree_names(self) -> set[str]:
        """Of its folders and archives, with "" for single files."""
        trees = self.files.values_list("tree", flat=True)
        return set(trees.union(self.repositories.values_list("tree", flat=True)))

    def is_current(self) -> bool:
        """Whether its content is still what it was when this row was read."""
        return Release.objects.filter(pk=self.pk, digest=self.digest).exists()


class Text(models.Model):
    """A source file or a README, kept once however many releases have it."""

    digest = models.CharField(primary_key=True, max_length=64)
    content = models.TextField()

    def __str__(self) -> str:
        return self.digest


class File(models.Model):
    """A definition or an ops-info file, whether or not it could be evaluated."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="files")
    tree = models.TextField(blank=True)  # the folder or archive that it came in
    path = models.TextField()
    location = models.TextField(default="")  # of its tree, or of a single file; "" if unknown
    digest = models.CharField(max_length=64)  # of its TreeFile and of `version`
    version = models.CharField(max_length=40)  # of the OpAtlas that read it
    source = models.ForeignKey(Text, models.PROTECT, null=True, related_name="+")
    readme = models.ForeignKey(Text, models.PROTECT, null=True, related_name="+")
    has_problem = models.BooleanField()
    predates_apis = models.BooleanField(default=False)  # 0.2.0 read only its folder's definitions
    packed = models.BinaryField()  # its DefinitionFile, without the operators

    class Meta:
        constraints = [models.UniqueConstraint("release", "tree", "path", name="one_file_per_path")]

    def __str__(self) -> str:
        return f"{self.tree}/{self.path}" if self.tree else self.path

    def reading(self, definitions: Iterable[Definition] = ()) -> DefinitionFile:
        """The stored `DefinitionFile`. Pass its definitions to get the operators too."""
        rest = msgspec.msgpack.decode(self.packed, type=DefinitionFile)
        return msgspec.structs.replace(rest, operators=tuple(each.operator for each in definitions))


class StoredDefinitionQuerySet(models.QuerySet["StoredDefinition"]):
    def unpacked(self) -> Iterator[Definition]:
        """By name. They are fetched as they are needed, as a whole release is large."""
        rows = self.order_by("key", "name", "pk").values_list("packed", flat=True)
        return map(_DEFINITIONS.decode, rows.iterator(ROWS_PER_STATEMENT))

    def entries(self) -> Iterator[Entry]:
        by_name = groupby(self.unpacked(), lambda definition: definition.operator.name)
        return (Entry.of(definitions) for _, definitions in by_name)

    def catalogue(self) -> Catalogue:
        return Catalogue(self.unpacked())


class StoredDefinition(models.Model):
    file = models.ForeignKey(File, models.CASCADE, related_name="definitions")
    release = models.ForeignKey(Release, models.CASCADE, related_name="definitions")
    name = models.TextField()
    key = models.TextField()  # the name, normalised
    packed = models.BinaryField()  # its Definition

    objects = StoredDefinitionQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["key", "name", "release"], name="definition_by_name")]

    def __str__(self) -> str:
        return self.name

    def unpacked(self) -> Definition:
        return _DEFINITIONS.decode(self.packed)


class StoredRepository(models.Model):
    """A checkout's aclnn APIs and their docs, or its PyTorch calls."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="repositories")
    tree = models.TextField()  # the folder or archive that it came in
    location = models.TextField(default="")  # of its tree; "" for an upload
    digest = models.CharField(max_length=64)  # of `packed` and of `version`
    version = models.CharField(max_length=40)  # of the OpAtlas that read it
    packed = models.BinaryField()  # its PackedRepository

    def __str__(self) -> str:
        return self.tree

    def unpacked(self) -> PackedRepository:
        return msgspec.msgpack.decode(bytes(self.packed), type=PackedRepository)


class CitedFile(models.Model):
    """A file to whose lines the answers of a repository point."""

    repository = models.ForeignKey(StoredRepository, models.CASCADE, related_name="cited")
    path = models.TextField()  # within the repository's tree
    text = models.ForeignKey(Text, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.path


class OperatorList(models.Model):
    """The operators of a porting report, where they are too many for its URL."""

    digest = models.CharField(primary_key=True, max_length=64)
    content = models.TextField()
    expires_at = models.DateTimeField(null=True)  # set only if its author was not signed in

    def __str__(self) -> str:
        return self.digest
