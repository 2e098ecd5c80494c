from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from cpp_eval.preprocessing.sources import enclosing_checkout
from dashboard import __version__
from dashboard.files.problems import Problem
from dashboard.importing.importers import Batch, Imported, Importer, SourceFile, importers
from dashboard.phrases import say
from ops_app.catalogue import changes, findings, porting, releases, storing
from ops_app.catalogue.engine import ops_info
from ops_app.catalogue.engine.catalogue import is_build_input
from ops_app.catalogue.engine.porting import USUAL_MOVE
from ops_app.catalogue.engine.reading import SOURCE_SUFFIXES, defines_operator
from ops_app.catalogue.engine.trees import Tree, TreeFile
from ops_app.catalogue.models import File, Release
from ops_app.catalogue.updates import ReleaseUpdate, folders_of, tree_files


class OperatorImporter(Importer[list[Tree]]):
    """All the files of one import go into one release."""

    kind = "operators"
    label = _("Operator definitions")
    description = _(
        "*_def.cpp files, a repository such as ops-nn, or the aic-*-ops-info files of a CANN."
    )
    suffixes = (*SOURCE_SUFFIXES, *ops_info.SUFFIXES)

    def claims(self, file: SourceFile) -> bool:
        if _is_ops_info(file):
            return True
        if file.origin and not file.name.lower().endswith(SOURCE_SUFFIXES):
            return False
        return file.name.endswith("_def.cpp") or defines_operator(file.head)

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
        trees = [_read_folder(root, members, batch) for root, members in by_root.items()]
        given_paths = {file.given for file in files}
        for root, tree in zip(by_root, trees, strict=True):
            if tree.location not in given_paths:
                tree.is_whole = False
                _note_headers(tree, root, batch)
        trees += [_read_single(file, batch) for file in batch.each(singles)]
        trees = [tree for tree in trees if tree.files]
        # Bad input alone makes no release. It joins one that the user names, for lint to list.
        is_usable = any(any(tree.definitions) for tree in trees) or (batch.release and release)
        return [trees] if trees and is_usable else []

    def store(self, parsed: list[Tree], batch: Batch) -> Imported:
        release = storing.release_to_import_into(batch.release)
        update = ReleaseUpdate(release, batch)
        changed = update.apply(parsed)
        if batch.make_default:
            storing.pin_release(release)
        storing.pin_default()
        if changed:
            transaction.on_commit(lambda: warm_caches(release), robust=True)
        readings = (file.reading for tree in parsed for file in tree.files)
        count = sum(len(each.operators) for each in readings if not is_build_input(each.file))
        url = release.get_absolute_url()
        return Imported(release.name, url, count, changed, update.needs_consent)


def warm_caches(release: Release) -> None:
    """Computes what the pages open with, so that the first reader does not wait."""
    releases.index_of(release)
    findings.lint_release(release)
    porting.port_release(release, *USUAL_MOVE)
    changes.diff_releases(*changes.usual_pair(release, list(Release.objects.all())))


def _is_ops_info(file: SourceFile) -> bool:
    return ops_info.is_ops_info(file.path, is_in_folder=bool(file.origin))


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


def _read_folder(root: Path, files: Sequence[SourceFile], batch: Batch) -> Tree:
    tree, root = Tree(files[0].origin, files[0].given), root.resolve()
    paths = {file.name: file.path for file in files}
    sources = {file.name: file.path for file in files if not _is_ops_info(file)}
    earlier = _earlier_files(tree.name, batch.release)
    tree.add_definitions(root, sources, _header_root(root, batch), earlier, batch.progress)
    for done, (name, path) in enumerate(paths.items()):
        if name not in sources:
            batch.progress(done, len(paths), name)
            tree.add_ops_info(path, name)
    _report(tree, batch, tree.name)
    return tree


def _earlier_files(tree: str, release_name: str) -> list[TreeFile]:
    """The last results for a tree of this name. They are reused only if their content matches."""
    files = File.objects.filter(tree=tree, version=__version__, source__isnull=False)
    having = Release.objects.filter(pk__in=files.values("release"))
    release = having.filter(name=release_name).first() or having.order_by("updated_at").last()
    return tree_files(files.filter(release=release))


def _read_single(file: SourceFile, batch: Batch) -> Tree:
    tree, path = Tree("", file.given), file.path.resolve()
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
    if any(tree.definitions):
        batch.warnings += flaws + tree.warnings
    elif not tree.problems:
        batch.problems += flaws or [Problem(say("defines no operator"), name, 1)]


importers.add(OperatorImporter())
