"""What an import replaces in a release, and the account of what it changed."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from msgspec.structs import replace

from dashboard.importing.importers import Batch, Changes
from dashboard.names import normalise, unused_name
from ops_app.catalogue import storing
from ops_app.catalogue.engine.catalogue import Catalogue, Definition
from ops_app.catalogue.engine.diff import diff_catalogues
from ops_app.catalogue.engine.trees import Tree, TreeFile
from ops_app.catalogue.models import File, Release, StoredDefinition


class ReleaseUpdate:
    """Writes the trees of one import into a release. Use it inside a transaction."""

    def __init__(self, release: Release, batch: Batch) -> None:
        self.release, self.batch = release, batch
        self.needs_consent = False
        self._dropped: list[TreeFile] = []
        self._added: list[TreeFile] = []
        # Two files or folders of one import never replace each other.
        last_row = release.files.aggregate(last=Max("pk", default=0))["last"]
        self._replaceable = release.files.filter(pk__lte=last_row).defer("packed")

    def apply(self, trees: Iterable[Tree]) -> Changes:
        names_before = self._operator_names()
        for tree in trees:
            if tree.name:
                self._store_folder(tree)
            else:
                self._store_single_file(tree)
        if not self._added and not self._dropped:
            return Changes()
        changes = _changes(names_before, self._operator_names(), self._dropped, self._added)
        if changes:
            self.release.updated_at = timezone.now()
        storing.summarise(self.release)
        if self._dropped:
            storing.delete_unused_texts()
        return changes

    def _operator_names(self) -> set[str]:
        return set(self.release.definitions.values_list("name", flat=True))

    def _store_folder(self, tree: Tree) -> None:
        files = self.release.files
        folders = self._replaceable.exclude(tree="")
        previous, needs_consent = self.batch.predecessor(tree.location, folders, tree=tree.name)
        taken = set(files.values_list("tree", flat=True))
        name = previous.tree if previous else unused_name(tree.name, taken)
        if needs_consent or not previous:
            elsewhere = set(files.exclude(tree=name).values_list("digest", flat=True))
            if elsewhere.issuperset(map(storing.file_digest, tree.files)):
                return
        old = files.filter(tree=name)
        if not tree.is_whole:
            old = old.filter(path__in=[file.reading.file for file in tree.files])
        self._replace(old, dataclasses.replace(tree, name=name), needs_consent)
        self._replaceable = self._replaceable.exclude(tree=name)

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
        if not any(tree.definitions) and old.exclude(definitions=None).exists():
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
        self.needs_consent |= needs_consent and bool(added or dropped)

    def _drop(self, row_ids: Sequence[int]) -> None:
        rows = File.objects.filter(pk__in=row_ids)
        self._dropped += tree_files(rows)
        rows.delete()


def folders_of(release: Release) -> dict[str, str]:
    """The name of each tree that was imported from a path, by that path."""
    known = release.files.exclude(tree="").exclude(location="")
    return dict(known.values_list("location", "tree").distinct())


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
