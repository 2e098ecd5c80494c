"""Writing releases and their rows. `updates` decides what an import replaces."""

from collections.abc import Container, Sequence

import msgspec
from django.db import transaction

from dashboard import __version__
from dashboard.files.problems import InputError
from dashboard.files.text import digest_of
from dashboard.names import normalise, unused_name
from dashboard.phrases import say
from ops_app.catalogue.engine.repositories import PackedRepository
from ops_app.catalogue.engine.trees import Tree, TreeFile
from ops_app.catalogue.models import (
    ROWS_PER_STATEMENT,
    CitedFile,
    File,
    Release,
    StoredDefinition,
    StoredRepository,
    Text,
)

UNNAMED = "imported"


def release_to_import_into(name: str) -> Release:
    """Locked until the transaction ends. Imports that give no name share one release."""
    releases = Release.objects.select_for_update()
    if name:
        return releases.get_or_create(name=name)[0]
    if unnamed := releases.filter(is_named=False).last():
        return unnamed
    taken = {name for each in releases for name in (each.name, *each.former_names)}
    return Release.objects.create(name=unused_name(UNNAMED, taken), is_named=False)


@transaction.atomic
def delete_release(release: Release) -> None:
    release.delete()
    delete_unused_texts()
    pin_default()


@transaction.atomic
def remove_tree(release: Release, tree: str) -> None:
    release = Release.objects.select_for_update().get(pk=release.pk)
    names = release.tree_names()
    if tree not in names:
        raise InputError(say("{release} has no part {name}", release=release, name=repr(tree)))
    if names == {tree}:
        raise InputError(say("that is all of {release}; delete the release", release=release))
    release.files.filter(tree=tree).delete()
    release.repositories.filter(tree=tree).delete()
    summarise(release)
    delete_unused_texts()


@transaction.atomic
def rename_release(release: Release, name: str) -> None:
    """Links with its old name keep working. Imports that give no name no longer add to it."""
    release = Release.objects.select_for_update().get(pk=release.pk)
    release.former_names = sorted({*release.former_names, release.name} - {name})
    release.name, release.is_named = name, True
    release.save(update_fields=["name", "former_names", "is_named"])


@transaction.atomic
def pin_release(release: Release, is_pinned: bool = True) -> None:
    """Makes it the default. Unpinning makes the release that was imported last the default."""
    unpinned = Release.objects.exclude(pk=release.pk) if is_pinned else Release.objects.none()
    unpinned.update(is_pinned=False)
    Release.objects.filter(pk=release.pk).update(is_pinned=is_pinned)
    pin_default()


def pin_default() -> None:
    """Fixes the present default, so that later imports leave it. The starter set gives way."""
    default = Release.objects.by_precedence().first()
    if default and not (default.is_pinned or default.is_starter or default.is_empty):
        Release.objects.filter(pk=default.pk).update(is_pinned=True)


def file_digest(file: TreeFile | PackedRepository) -> str:
    return digest_of(msgspec.msgpack.encode((__version__, file)))


def add_files(release: Release, tree: Tree, files: Sequence[TreeFile]) -> None:
    rows = [
        File(
            release=release,
            tree=tree.name,
            path=file.reading.file,
            location=tree.location,
            digest=file_digest(file),
            version=__version__,
            source_id=file.source,
            readme_id=file.readme.digest if file.readme else None,
            has_problem=file.reading.problem is not None,
            packed=msgspec.msgpack.encode(msgspec.structs.replace(file.reading, operators=())),
        )
        for file in files
    ]
    _add_texts(tree, {digest for row in rows for digest in (row.source_id, row.readme_id)})
    File.objects.bulk_create(rows, ROWS_PER_STATEMENT)
    definitions = (
        StoredDefinition(
            file_id=row.pk,
            release_id=release.pk,
            name=definition.operator.name,
            key=normalise(definition.operator.name),
            packed=msgspec.msgpack.encode(definition),
        )
        for row, file in zip(rows, files, strict=True)
        for definition in file.definitions(tree.name)
    )
    StoredDefinition.objects.bulk_create(definitions, ROWS_PER_STATEMENT)


def add_repository(release: Release, tree: Tree, repository: PackedRepository) -> None:
    _add_texts(tree, set(repository.texts.values()))
    row = StoredRepository.objects.create(
        release=release,
        tree=tree.name,
        location=tree.location,
        digest=file_digest(repository),
        version=__version__,
        packed=msgspec.msgpack.encode(repository),
    )
    cited = (
        CitedFile(repository=row, path=repository.folder + file, text_id=digest)
        for file, digest in repository.texts.items()
    )
    CitedFile.objects.bulk_create(cited, ROWS_PER_STATEMENT)


def _add_texts(tree: Tree, digests: Container[str | None]) -> None:
    texts = [Text(digest, tree.text(digest)) for digest in tree.texts if digest in digests]
    Text.objects.bulk_create(texts, ROWS_PER_STATEMENT, ignore_conflicts=True)


def summarise(release: Release) -> None:
    """Call it after any change to the release's files."""
    contents = [
        *sorted(release.files.values_list("tree", "digest", "predates_apis")),
        *release.repositories.order_by("pk").values_list("tree", "digest"),
    ]
    release.digest = digest_of(msgspec.msgpack.encode(contents))
    release.operator_count = release.definitions.values("name").distinct().count()
    release.save(update_fields=["digest", "operator_count", "updated_at"])


def delete_unused_texts() -> None:
    unused = Text.objects.only("pk").exclude(pk__in=CitedFile.objects.values("text"))
    for field in ("source", "readme"):
        unused = unused.exclude(pk__in=File.objects.exclude(**{field: None}).values(field))
    unused.delete()
