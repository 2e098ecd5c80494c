from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from cpp_eval.preprocessing.sources import enclosing_checkout
from dashboard import __version__
from dashboard.chips import USUAL_CHIP
from dashboard.files.problems import Problem
from dashboard.importing.importers import Batch, Imported, Importer, SourceFile, importers
from dashboard.phrases import say
from ops_app.catalogue import changes, findings, porting, releases, storing
from ops_app.catalogue.engine import checkouts, ops_info
from ops_app.catalogue.engine.catalogue import is_build_input
from ops_app.catalogue.engine.checkouts import checkouts_among, find_checkouts
from ops_app.catalogue.engine.porting import USUAL_MOVE
from ops_app.catalogue.engine.reading import SOURCE_SUFFIXES, defines_operator
from ops_app.catalogue.engine.repositories import PackedRepository
from ops_app.catalogue.engine.trees import Tree, TreeFile
from ops_app.catalogue.models import File, Release, StoredRepository
from ops_app.catalogue.updates import ReleaseUpdate, folders_of, tree_files


class OperatorImporter(Importer[list[Tree]]):
    """All the files of one import go into one release."""

    kind = "operators"
    label = _("Operator definitions")
    description = _(
        "A repository such as ops-nn or op-plugin, *_def.cpp files, "
        "or the aic-*-ops-info files of a CANN."
    )
    suffixes = (*SOURCE_SUFFIXES, *ops_info.SUFFIXES, *checkouts.SUFFIXES)

    def claims(self, file: SourceFile) -> bool:
        return _is_layer_file(file) or _is_ops_info(file) or _is_definition(file)

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterable[list[Tree]]:
        release = Release.objects.filter(name=batch.release).first()
        if not batch.release:
            release = Release.objects.filter(is_named=False).last()
        folders = folders_of(release) if release else {}
        by_root: dict[Path, list[SourceFile]] = defaultdict(list)
        singles: list[SourceFile] = []
        for given in _with_storable_names(files, batch):
            file = _within_stored_folder(given, folders)
            (by_root[file.root] if file.origin and file.root else singles).append(file)
        given_paths = {file.given for file in files}
        trees = [
            _read_folder(root, members, batch, is_whole=members[0].given in given_paths)
            for root, members in by_root.items()
        ]
        trees += [_read_single(file, batch) for file in batch.each(singles)]
        trees = [tree for tree in trees if tree.files or tree.repositories]
        # C++ that cannot be evaluated is stored even alone, for lint to list.
        has_cpp = any(file.source and file.reading.problem for t in trees for file in t.files)
        is_usable = any(tree.is_usable for tree in trees) or (batch.release and release)
        return [trees] if trees and (is_usable or has_cpp) else []

    def store(self, parsed: list[Tree], batch: Batch) -> Imported:
        release = storing.release_to_import_into(batch.release)
        update = ReleaseUpdate(release, batch)
        changed = update.apply(parsed)
        is_usable = any(tree.is_usable for tree in parsed)
        if batch.make_default and is_usable:
            storing.pin_release(release)
        storing.pin_default()
        if changed:
            transaction.on_commit(lambda: warm_caches(release), robust=True)
        readings = (file.reading for tree in parsed for file in tree.files)
        count = sum(len(each.operators) for each in readings if not is_build_input(each.file))
        lint_url = reverse("operators:lint", query={"release": release.name})
        url = release.get_absolute_url() if is_usable else lint_url
        return Imported(release.name, url, count, changed, update.needs_consent)


def warm_caches(release: Release) -> None:
    """Computes what the pages open with, so that the first reader does not wait."""
    releases.index_of(release)
    releases.kernel_users(release)
    releases.standings_of(release, "api", USUAL_CHIP, "")
    releases.standings_of(release, "call", USUAL_CHIP, "")
    findings.lint_release(release)
    porting.port_release(release, *USUAL_MOVE)
    changes.diff_releases(*changes.usual_pair(release, list(Release.objects.all())))


def _is_ops_info(file: SourceFile) -> bool:
    return ops_info.is_ops_info(file.path, is_in_folder=bool(file.origin))


def _is_definition(file: SourceFile) -> bool:
    if file.origin and not file.name.lower().endswith(SOURCE_SUFFIXES):
        return False
    return file.name.endswith("_def.cpp") or defines_operator(file.head)


def _is_layer_file(file: SourceFile) -> bool:
    return checkouts.is_layer_file(file.name) and not file.name.endswith("_def.cpp")


def _within_stored_folder(file: SourceFile, folders: Mapping[str, str]) -> SourceFile:
    """A file or a subfolder of a folder that the release has is read as part of that folder."""
    if file.given and file.given not in folders:
        path = file.path.resolve()
        for root in path.parents:
            if (tree := folders.get(str(root))) and Path(file.given).is_relative_to(root):
                return SourceFile(path, path.relative_to(root).as_posix(), root, tree, str(root))
    return file


def _with_storable_names(files: Iterable[SourceFile], batch: Batch) -> Iterator[SourceFile]:
    for file in files:
        whole = f"{file.origin}/{file.name}" if file.origin else file.path.name
        shown = whole.encode(errors="replace").decode()
        if shown == whole:
            yield file
        else:
            batch.problems.append(Problem(say("has a name that is not UTF-8; rename it"), shown))


def _header_root(root: Path, batch: Batch) -> Path:
    """Where headers may lie: in the checkout of a local path, but only inside an upload."""
    is_copy = batch.user or root.is_relative_to(settings.FILE_UPLOAD_TEMP_DIR.resolve())
    return root if is_copy else enclosing_checkout(root)


def _read_folder(root: Path, files: Sequence[SourceFile], batch: Batch, is_whole: bool) -> Tree:
    tree, root = Tree(files[0].origin, files[0].given, is_whole), root.resolve()
    layer_files = [file.name for file in files if _is_layer_file(file)]
    others = [file for file in files if not _is_layer_file(file)]
    paths = {file.name: file.path for file in others}
    sources = {file.name: file.path for file in others if not _is_ops_info(file)}
    earlier = _earlier_files(tree.name, batch)
    tree.add_definitions(root, sources, _header_root(root, batch), earlier, batch.progress)
    for done, (name, path) in enumerate(paths.items()):
        if name not in sources:
            batch.progress(done, len(paths), name)
            tree.add_ops_info(path, name)
    if is_whole or layer_files:  # an API spans many files, so a part of a folder is not enough
        found = checkouts_among(root, layer_files) if is_whole else find_checkouts(root)
        stored = _earlier_repositories(tree.name, batch)
        try:
            tree.add_repositories(found, stored, batch.progress, batch.processes)
        except UnicodeEncodeError:
            cause = say("has a file whose name is not UTF-8, so its APIs and calls are not read")
            batch.problems.append(Problem(cause, tree.name))
    _report(tree, batch, tree.name)
    if not is_whole:
        _note_headers(tree, root, batch)
    return tree


def _earlier_repositories(tree: str, batch: Batch) -> list[PackedRepository]:
    rows = StoredRepository.objects.filter(tree=tree, version=__version__)
    return [row.unpacked() for row in rows.filter(release=_last_having(rows, batch))]


def _earlier_files(tree: str, batch: Batch) -> list[TreeFile]:
    """The last results for a tree of this name. They are reused only if their content matches."""
    files = File.objects.filter(tree=tree, version=__version__, source__isnull=False)
    return tree_files(files.filter(release=_last_having(files, batch)))


def _last_having(rows: QuerySet[Any], batch: Batch) -> Release | None:
    having = Release.objects.filter(pk__in=rows.values("release"))
    return having.filter(name=batch.release).first() or having.order_by("updated_at").last()


def _read_single(file: SourceFile, batch: Batch) -> Tree:
    tree, path = Tree("", file.given), file.path.resolve()
    if _is_layer_file(file):
        cause = say("cannot be evaluated alone; import the folder of its repository")
        batch.problems.append(Problem(cause, file.name, 1))
        return tree
    if _is_ops_info(file):
        tree.add_ops_info(path, path.name)
    else:
        tree.add_definitions(path.parent, {path.name: path}, _header_root(path.parent, batch))
    _report(tree, batch, file.name)
    _note_headers(tree, path.parent, batch)
    return tree


def _note_headers(tree: Tree, root: Path, batch: Batch) -> None:
    """So that a header given beside its definition is not reported as a file of no known kind."""
    names = {name for file in tree.files for name in file.reading.sources}
    batch.included.update((root / name).resolve() for name in names)


def _report(tree: Tree, batch: Batch, name: str) -> None:
    batch.problems += tree.problems
    flaws = [
        Problem(flaw.message, file.reading.file, flaw.line)
        for file in tree.files
        for flaw in file.reading.flaws
    ]
    if tree.is_usable:
        batch.warnings += flaws + tree.warnings
    elif not tree.problems:
        batch.problems += flaws or [Problem(say("defines no operator"), name, 1)]


importers.add(OperatorImporter())
