from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext_lazy as _
from msgspec.structs import replace

from cpp_eval.preprocessing.sources import enclosing_checkout
from dashboard.files.problems import Problem
from dashboard.importing.importers import Batch, Changes, Imported, Importer, SourceFile, importers
from dashboard.names import unused_name
from dashboard.phrases import say
from ops_app.catalogue.engine import ops_info
from ops_app.catalogue.engine.reading import SOURCE_SUFFIXES, defines_operator
from ops_app.catalogue.engine.trees import Tree, TreeFile
from ops_app.catalogue.overviews import prepare
from ops_app.catalogue.storing import earlier_files, store_trees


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
        files = list(_with_storable_names(files, batch))
        by_root: dict[Path, list[SourceFile]] = defaultdict(list)
        for file in files:
            if file.origin and file.root:
                by_root[file.root].append(file)
        trees: list[Tree] = []
        for root, members in by_root.items():
            name = unused_name(members[0].origin, {tree.name for tree in trees})
            trees.append(_read_folder(name, root, members, batch))
        trees.append(_read_singles([file for file in files if not file.origin], batch))
        # Bad input alone makes no release, and replaces nothing in one.
        trees = [tree for tree in trees if any(tree.definitions)]
        return [trees] if trees else []

    def store(self, parsed: list[Tree], batch: Batch) -> Imported:
        release, changed = store_trees(parsed, batch.release)
        if changed:
            transaction.on_commit(lambda: prepare(release), robust=True)
        count = sum(len(file.reading.operators) for tree in parsed for file in tree.files)
        return Imported(
            release.name,
            release.get_absolute_url(),
            count,
            Changes(updated=[release.name] * changed),
        )


def _is_ops_info(file: SourceFile) -> bool:
    """A CANN folder also has files of this form for other cores, which only their paths tell."""
    if ops_info.is_ops_info_path(file.path):
        return True
    return not file.origin and ops_info.looks_like_ops_info(file.head)


def _with_storable_names(files: Iterable[SourceFile], batch: Batch) -> Iterator[SourceFile]:
    for file in files:
        whole = f"{file.origin}/{file.name}" if file.origin else file.path.name
        shown = whole.encode(errors="replace").decode()
        if shown == whole:
            yield file
        else:
            batch.problems.append(Problem(say("has a name that is not UTF-8; rename it"), shown))


def _reach(root: Path, batch: Batch) -> Path:
    """Where headers may be. Only a path named on the server may lead to its checkout's."""
    is_copy = batch.user or root.is_relative_to(settings.FILE_UPLOAD_TEMP_DIR.resolve())
    return root if is_copy else enclosing_checkout(root)


def _read_folder(name: str, root: Path, files: Sequence[SourceFile], batch: Batch) -> Tree:
    tree, root = Tree(name), root.resolve()
    sources = {file.name: file.path for file in files if not _is_ops_info(file)}
    earlier = earlier_files(name, batch.release)
    tree.add_definitions(root, sources, _reach(root, batch), earlier, batch.progress)
    for done, file in enumerate(files):
        if file.name not in sources:
            batch.progress(done, len(files), file.name)
            tree.add_ops_info(file.path, file.name)
    _report(tree, batch, name)
    return tree


def _read_singles(files: Sequence[SourceFile], batch: Batch) -> Tree:
    together = Tree("")
    for file in batch.each(files):
        tree, path = Tree("", texts=together.texts), file.path.resolve()
        if _is_ops_info(file):
            tree.add_ops_info(path, path.name)
        else:
            tree.add_definitions(path.parent, {path.name: path}, _reach(path.parent, batch))
        _report(tree, batch, file.name)
        sources = (name for each in tree.files for name in each.reading.sources)
        batch.included.update((path.parent / name).resolve() for name in sources)
        together.files += _under_new_names(tree.files, together)
    return together


def _under_new_names(files: Iterable[TreeFile], tree: Tree) -> Iterator[TreeFile]:
    """Files from two folders may have one name, as a stable and an experimental operator do."""
    for file in files:
        if file.reading.operators and file not in tree.files:
            name = unused_name(file.reading.file, {each.reading.file for each in tree.files})
            operators = tuple(replace(operator, file=name) for operator in file.reading.operators)
            yield replace(file, reading=replace(file.reading, file=name, operators=operators))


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
