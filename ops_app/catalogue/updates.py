"""What an import replaces in a release, and the account of what it changed."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from msgspec.structs import replace

from dashboard.importing.importers import Batch, Changes
from dashboard.names import normalise, unused_name
from ops_app.catalogue import storing
from ops_app.catalogue.engine.catalogue import Catalogue, Definition
from ops_app.catalogue.engine.diff import diff_catalogues
from ops_app.catalogue.engine.repositories import PackedRepository, contents_by_name
from ops_app.catalogue.engine.trees import Tree, TreeFile
from ops_app.catalogue.models import File, Release, StoredDefinition


class ReleaseUpdate:
    """Writes the trees of one import into a release. Use it inside a transaction."""

    def __init__(self, release: Release, batch: Batch) -> None:
        self.release, self.batch = release, batch
        self.needs_consent = False
        self._dropped: list[TreeFile] = []
        self._added: list[TreeFile] = []
        self._dropped_repositories: list[PackedRepository] = []
        self._added_repositories: list[PackedRepository] = []
        self._is_written = False
        # Two files or folders of one import never replace each other.
        last_row = release.files.aggregate(last=Max("pk", default=0))["last"]
        self._replaceable = release.files.filter(pk__lte=last_row).defer("packed")
        stored = list(release.repositories.values_list("pk", flat=True))
        self._replaceable_repositories = release.repositories.filter(pk__in=stored).defer("packed")

    def apply(self, trees: Iterable[Tree]) -> Changes:
        names_before = self._operator_names()
        for tree in trees:
            if tree.name:
                self._store_folder(tree)
            else:
                self._store_single_file(tree)
        if not self._is_written:
            return Changes()
        of_operators = _changes(names_before, self._operator_names(), self._dropped, self._added)
        of_others = Changes.between(
            contents_by_name(self._dropped_repositories), contents_by_name(self._added_repositories)
        )
        changes = Changes(
            [*of_operators.added, *of_others.added],
            [*of_operators.updated, *of_others.updated],
            [*of_operators.removed, *of_others.removed],
        )
        if changes:
            self.release.updated_at = timezone.now()
        storing.summarise(self.release)
        if self._dropped or self._dropped_repositories:
            storing.delete_unused_texts()
        return changes

    def _operator_names(self) -> set[str]:
        return set(self.release.definitions.values_list("name", flat=True))

    def _store_folder(self, tree: Tree) -> None:
        previous, needs_consent = self._previous_folder(tree)
        name = previous or unused_name(tree.name, self.release.tree_names())
        if (needs_consent or not previous) and self._is_stored_elsewhere(tree, name):
            return
        tree = dataclasses.replace(tree, name=name)
        old = self.release.files.filter(tree=name)
        needs_consent = needs_consent and not _only_completes(old, tree)
        if tree.repositories is not None and (tree.is_usable or not tree.is_whole):
            self._is_written |= bool(old.filter(predates_apis=True).update(predates_apis=False))
            self._replace_repositories(tree, needs_consent)
        if not tree.is_whole:
            old = old.filter(path__in=[file.reading.file for file in tree.files])
        self._replace(old, tree, needs_consent)
        self._replaceable = self._replaceable.exclude(tree=name)
        self._replaceable_repositories = self._replaceable_repositories.exclude(tree=name)

    def _previous_folder(self, tree: Tree) -> tuple[str, bool]:
        """The name of the stored folder that it updates, if any, and whether that needs consent."""
        stored: tuple[QuerySet[Any], ...] = (
            self._replaceable.exclude(tree=""),
            self._replaceable_repositories,
        )
        found = (self.batch.predecessor(tree.location, rows, tree=tree.name) for rows in stored)
        named = [(row.tree, needs_consent) for row, needs_consent in found if row]
        return min(named, key=itemgetter(1), default=("", False))

    def _is_stored_elsewhere(self, tree: Tree, name: str) -> bool:
        stored = {
            digest
            for rows in (self.release.files, self.release.repositories)
            for digest in rows.exclude(tree=name).values_list("digest", flat=True)
        }
        own = map(storing.file_digest, [*tree.files, *(tree.repositories or ())])
        return stored.issuperset(own)

    def _replace_repositories(self, tree: Tree, needs_consent: bool) -> None:
        old = self.release.repositories.filter(tree=tree.name)
        new = {storing.file_digest(each): each for each in tree.repositories or ()}
        stored = set(old.values_list("digest", flat=True))
        if tree.location or stored != new.keys():
            old.exclude(location=tree.location).update(location=tree.location)
        if stored == new.keys():
            return
        outdated = old.exclude(digest__in=new)
        self._dropped_repositories += [row.unpacked() for row in outdated]
        outdated.only("pk").delete()
        for digest, repository in new.items():
            if digest not in stored:
                storing.add_repository(self.release, tree, repository)
                self._added_repositories.append(repository)
        self._is_written = True
        self.needs_consent |= needs_consent

    def _store_single_file(self, tree: Tree) -> None:
        """It takes the place of the file that it replaces, which may lie in a folder."""
        [file] = tree.files
        path = file.reading.file
        singles = self._replaceable.filter(tree="")
        self._drop_failed_attempts(tree, singles.filter(definitions=None))
        previous, needs_consent = self.batch.predecessor(tree.location, singles, path=path)
        if (needs_consent or not previous) and self._is_stored(file):
            return
        if not previous:
            previous, needs_consent = self.batch.predecessor("", self._defining_the_same(file))
        if previous:
            old = self.release.files.filter(pk=previous.pk)
            if previous.tree:
                tree = dataclasses.replace(tree, name=previous.tree, location=previous.location)
                file = replace(file, readme=tree_files(old)[0].readme)
            path = previous.path
        else:
            old = File.objects.none()
            taken = self.release.files.filter(tree="").values_list("path", flat=True)
            path = unused_name(path, set(taken))
        self._replace(old, dataclasses.replace(tree, files=[file.moved_to(path)]), needs_consent)

    def _drop_failed_attempts(self, tree: Tree, failed: QuerySet[File]) -> None:
        """An earlier version that gave no operator is only listed by lint, so nobody is asked."""
        [file] = tree.files
        same = Q(path=file.reading.file) | (Q(location=tree.location) & ~Q(location=""))
        if outdated := failed.filter(same).exclude(digest=storing.file_digest(file)):
            self._drop([row.pk for row in outdated])

    def _is_stored(self, file: TreeFile) -> bool:
        """Whether the release has the same text with the same result, under whatever name."""
        same = Q(source=file.source) if file.source else _named(file.reading.file)
        return any(
            each.reading.operators == file.moved_to(each.reading.file).reading.operators
            for each in tree_files(self.release.files.filter(same))
        )

    def _defining_the_same(self, file: TreeFile) -> QuerySet[File]:
        """The C++ file that defines one of its operators, or the ops-info file of its name."""
        if file.installed:
            return self._replaceable.filter(_named(file.reading.file), source=None)
        kinds = {(each.operator.name, each.role == "aicpu") for each in file.definitions("")}
        keys = [normalise(name) for name, _ in kinds]
        stored = self.release.definitions.filter(key__in=keys, file__in=self._replaceable)
        for entry in stored.catalogue().entries.values():
            for each in entry.definitions:  # a stable one comes before an experimental one
                if not each.installed and (entry.name, each.role == "aicpu") in kinds:
                    return self._replaceable.filter(tree=each.tree, path=each.operator.file)
        return File.objects.none()

    def _replace(self, old: QuerySet[File], tree: Tree, needs_consent: bool) -> None:
        """Leaves the rows of unchanged files. Bad input alone replaces no operator."""
        is_bad = tree.files and not any(tree.definitions)
        if is_bad and old.exclude(definitions=None).exists():
            return
        stored = dict(old.values_list("digest", "pk"))
        new = {storing.file_digest(file): file for file in tree.files}
        added = [file for digest, file in new.items() if digest not in stored]
        dropped = [pk for digest, pk in stored.items() if digest not in new]
        if tree.location or added or dropped:
            old.exclude(location=tree.location).update(location=tree.location)
        if dropped:
            self._drop(dropped)
        storing.add_files(self.release, tree, added)
        self._added += added
        self._is_written |= bool(added)
        self.needs_consent |= needs_consent and bool(added or dropped)

    def _drop(self, row_ids: Sequence[int]) -> None:
        rows = File.objects.filter(pk__in=row_ids)
        self._dropped += tree_files(rows)
        self._is_written = True
        rows.delete()


def folders_of(release: Release) -> dict[str, str]:
    """The name of each tree that was imported from a path, by that path."""
    known = release.files.exclude(tree="").values_list("location", "tree")
    pairs = known.union(release.repositories.values_list("location", "tree"))
    return {location: tree for location, tree in pairs if location}


def _only_completes(old: QuerySet[File], tree: Tree) -> bool:
    """Whether 0.2.0 stored the folder, and all that it stored is still there with the same text."""
    stored = set(old.values_list("path", "source", "readme", "predates_apis"))
    same = {
        (file.reading.file, file.source, file.readme and file.readme.digest, True)
        for file in tree.files
    }
    return bool(stored) and stored <= same


def tree_files(files: QuerySet[File]) -> list[TreeFile]:
    """The rows as they were before they were stored."""
    definitions: dict[tuple[str, str], list[Definition]] = defaultdict(list)
    for each in StoredDefinition.objects.filter(file__in=files).unpacked():
        definitions[each.tree, each.operator.file].append(each)
    results = []
    for row in files.only("release", "tree", "path", "source", "packed"):
        own = definitions[row.tree, row.path]
        installed, readme = (own[0].installed, own[0].readme) if own else (False, None)
        results.append(TreeFile(row.reading(own), installed, row.source_id, readme))
    return results


def _named(name: str) -> Q:
    return Q(path=name) | Q(path__endswith=f"/{name}")


def _changes(
    before: set[str], after: set[str], dropped: list[TreeFile], added: list[TreeFile]
) -> Changes:
    """Names the operators, and the files that gave none."""
    old, new = _texts_by_name(dropped), _texts_by_name(added)
    touched = {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
    if dropped:  # a header or an ops-info file may have changed them
        old_catalogue, new_catalogue = (
            Catalogue(each for file in files for each in file.definitions(""))
            for files in (dropped, added)
        )
        touched.update(change.operator for change in diff_catalogues(old_catalogue, new_catalogue))
    before, after = before | old.keys(), after | new.keys()
    return Changes(sorted(after - before), sorted(touched & before & after), sorted(before - after))


def _texts_by_name(files: Iterable[TreeFile]) -> dict[str, set[object]]:
    texts: dict[str, set[object]] = defaultdict(set)
    for file in files:
        for name in [each.name for each in file.reading.operators] or [file.reading.file]:
            texts[name].add((file.source, file.readme and file.readme.digest))
    return texts
