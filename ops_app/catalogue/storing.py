"""Writing releases. An import that names no release never replaces what is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.utils import timezone

from dashboard import __version__
from dashboard.files.problems import InputError
from dashboard.files.text import digest_of
from dashboard.names import normalise, unused_name
from dashboard.phrases import say
from ops_app.catalogue.engine.catalogue import Definition
from ops_app.catalogue.engine.trees import Tree, TreeFile
from ops_app.catalogue.models import ROWS_PER_STATEMENT, File, Release, StoredDefinition, Text

UNNAMED = "imported"


class Plan(NamedTuple):
    added: list[tuple[Tree, TreeFile]]
    dropped: list[int]  # of `File` rows


def earlier_files(tree: str, release_name: str) -> list[TreeFile]:
    """What a tree of this name gave last time, in that release if it is there."""
    files = File.objects.filter(tree=tree, version=__version__, source__isnull=False)
    having = Release.objects.filter(pk__in=files.values("release"))
    release = having.filter(name=release_name).first() or having.order_by("updated_at").last()
    files = files.filter(release=release)
    by_path: dict[str, list[Definition]] = defaultdict(list)
    for definition in StoredDefinition.objects.filter(file__in=files).unpacked():
        by_path[definition.operator.file].append(definition)
    return [
        TreeFile(file.reading(defined), readme=defined[0].readme)
        for file in files.only("path", "packed")
        if (defined := by_path[file.path])
    ]


@transaction.atomic
def store_trees(trees: Sequence[Tree], name: str) -> tuple[Release, bool]:
    """Gives the release, and whether anything changed."""
    releases = Release.objects.select_for_update()
    if name:
        release, _ = releases.get_or_create(name=name)
    else:
        release = releases.filter(is_named=False).last() or _next_unnamed()
    plan = _plan(release, trees)
    if not plan.added and not plan.dropped:
        return release, False
    if plan.dropped and not name:
        release = _successor(release, set(plan.dropped))
    else:
        File.objects.filter(pk__in=plan.dropped).delete()
    _add(release, plan.added)
    release.updated_at = timezone.now()
    _summarise(release)
    if plan.dropped:
        _delete_unused_texts()
    return release, True


@transaction.atomic
def delete_release(release: Release) -> None:
    release.delete()
    _delete_unused_texts()


@transaction.atomic
def remove_tree(release: Release, tree: str) -> None:
    release = Release.objects.select_for_update().get(pk=release.pk)
    if not release.files.filter(tree=tree).exists():
        raise InputError(say("{release} has no part {name}", release=release, name=repr(tree)))
    if not release.files.exclude(tree=tree).exists():
        raise InputError(say("that is all of {release}; delete the release", release=release))
    release.files.filter(tree=tree).delete()
    _summarise(release)
    _delete_unused_texts()


def rename_release(release: Release, name: str) -> None:
    """Imports that name no release no longer add to it."""
    release.name, release.is_named = name, True
    release.save(update_fields=["name", "is_named"])


@transaction.atomic
def pin_release(release: Release, is_pinned: bool) -> None:
    """A pinned release stays the default when others are imported."""
    if is_pinned:
        Release.objects.filter(is_pinned=True).update(is_pinned=False)
    release.is_pinned = is_pinned
    release.save(update_fields=["is_pinned"])


def _next_unnamed() -> Release:
    taken = set(Release.objects.values_list("name", flat=True))
    return Release.objects.create(name=unused_name(UNNAMED, taken), is_named=False)


def _digest(file: TreeFile) -> str:
    return digest_of(msgspec.msgpack.encode((__version__, file)))


def _plan(release: Release, trees: Sequence[Tree]) -> Plan:
    stored: dict[str, dict[str, File]] = defaultdict(dict)
    for row in release.files.defer("packed"):
        stored[row.tree][row.path] = row
    rows = [row for paths in stored.values() for row in paths.values()]
    known = {digest for row in rows for digest in (row.digest, row.source_id) if digest}
    unclaimed = {name: stored[name] for name in stored.keys() - {"", *(t.name for t in trees)}}
    plan = Plan([], [])
    for tree in trees:
        new = {file.reading.file: (file, _digest(file)) for file in tree.files}
        old = stored[tree.name]
        if not tree.name:  # single files add to those before them
            new = {
                p: (f, d)
                for p, (f, d) in new.items()
                if p in old or known.isdisjoint((d, f.source))
            }
            old = {path: row for path, row in old.items() if path in new}
        earlier = old or (_take_renamed(new, unclaimed) if tree.name else {})
        digests = {digest for _, digest in new.values()}
        if digests <= known and all(row.digest in digests for row in earlier.values()):
            continue
        kept = digests & {row.digest for row in old.values()}
        plan.added.extend((tree, file) for file, digest in new.values() if digest not in kept)
        plan.dropped.extend(row.pk for row in earlier.values() if row.digest not in kept)
    return plan


def _take_renamed(paths: Collection[str], trees: dict[str, dict[str, File]]) -> dict[str, File]:
    """A tree under another name, as when an archive has its version in its name."""
    for name, rows in sorted(trees.items()):
        if 2 * sum(path in rows for path in paths) > max(len(paths), len(rows)):
            return trees.pop(name)
    return {}


def _successor(release: Release, without: Collection[int]) -> Release:
    """A new release that begins with the rest of this one."""
    successor = _next_unnamed()
    files = {file.pk: file for file in release.files.order_by("pk") if file.pk not in without}
    definitions = [each for each in release.definitions.order_by("pk") if each.file_id in files]
    for file in files.values():
        file.pk, file.release = None, successor
    File.objects.bulk_create(files.values(), ROWS_PER_STATEMENT)
    for each in definitions:
        each.pk, each.release, each.file = None, successor, files[each.file_id]
    StoredDefinition.objects.bulk_create(definitions, ROWS_PER_STATEMENT)
    return successor


def _add(release: Release, added: Sequence[tuple[Tree, TreeFile]]) -> None:
    Text.objects.bulk_create(_texts(added), ROWS_PER_STATEMENT, ignore_conflicts=True)
    rows = [
        File(
            release=release,
            tree=tree.name,
            path=file.reading.file,
            digest=_digest(file),
            version=__version__,
            source_id=file.source,
            readme_id=file.readme.digest if file.readme else None,
            has_problem=file.reading.problem is not None,
            packed=msgspec.msgpack.encode(msgspec.structs.replace(file.reading, operators=())),
        )
        for tree, file in added
    ]
    File.objects.bulk_create(rows, ROWS_PER_STATEMENT)
    definitions = (
        StoredDefinition(
            file_id=row.pk,
            release_id=release.pk,
            name=definition.operator.name,
            key=normalise(definition.operator.name),
            packed=msgspec.msgpack.encode(definition),
        )
        for row, (tree, file) in zip(rows, added, strict=True)
        for definition in file.definitions(tree.name)
    )
    StoredDefinition.objects.bulk_create(definitions, ROWS_PER_STATEMENT)


def _texts(added: Iterable[tuple[Tree, TreeFile]]) -> Iterator[Text]:
    for tree, file in added:
        for digest in filter(None, (file.source, file.readme.digest if file.readme else None)):
            yield Text(digest, tree.texts[digest])


def _summarise(release: Release) -> None:
    contents = sorted(release.files.values_list("tree", "digest"))
    release.digest = digest_of(msgspec.msgpack.encode(contents))
    release.operator_count = release.definitions.values("name").distinct().count()
    release.save(update_fields=["digest", "operator_count", "updated_at"])


def _delete_unused_texts() -> None:
    unused = Text.objects.only("pk")
    for field in ("source", "readme"):
        unused = unused.exclude(pk__in=File.objects.exclude(**{field: None}).values(field))
    unused.delete()
