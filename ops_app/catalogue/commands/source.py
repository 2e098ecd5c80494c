"""Where a command's operators come from: files, or a release that was imported."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from dashboard.cli.options import EXISTING_PATH
from dashboard.cli.output import print_problems, progress_bar
from dashboard.files.problems import InputError, Problem
from dashboard.phrases import say
from ops_app.catalogue.engine.catalogue import Catalogue
from ops_app.catalogue.engine.index import Index
from ops_app.catalogue.engine.layers import Layers, Part
from ops_app.catalogue.engine.values import DefinitionFile

release_option = click.option(
    "--release", default="", metavar="NAME", help="An imported release, if not the default one."
)
definitions_only_option = click.option(
    "--definitions-only", is_flag=True, help="Leave out aclnn APIs and PyTorch calls, to be quick."
)
path_option = click.option(
    "--path",
    "paths",
    multiple=True,
    type=EXISTING_PATH,
    help="Read this folder, archive or file in place of a release. It may repeat.",
)


@dataclass(frozen=True)
class Source:
    catalogue: Catalogue  # of the operators that were asked for, at least
    index: Index  # of all
    unread: dict[str, Problem]  # by the file that could not be evaluated
    layers: Layers
    release: str | None = None
    files: Sequence[DefinitionFile] = ()  # of paths


def from_paths(*paths: Path, needs_every_api: bool = False) -> Source:
    # Imported here: files do not need Django, and a release does not need the evaluator.
    from ops_app.catalogue.engine.checkouts import find_checkouts
    from ops_app.catalogue.engine.reading import opened
    from ops_app.catalogue.engine.trees import read_tree

    # An API is evaluated when it is asked about, so archives stay unpacked to the command's end.
    targets = [click.get_current_context().with_resource(opened(path)) for path in paths]
    with progress_bar() as progress:
        trees = [read_tree(target, progress) for target in targets]
    for path, target, tree in zip(paths, targets, trees, strict=True):
        if not tree.files and not any(find_checkouts(target.path)):
            raise InputError(say("holds no operator definition"), str(path))

    def parts() -> list[Part]:
        found = [each for target in targets for each in find_checkouts(target.path)]
        if not needs_every_api:
            return [Part("", each) for each in found]
        with progress_bar() as progress:
            return [Part("", each.pack({}, None, progress, os.cpu_count() or 1)) for each in found]

    readings = [file.reading for tree in trees for file in tree.files]
    unread = {reading.file: reading.problem for reading in readings if reading.problem}
    catalogue = Catalogue(each for tree in trees for each in tree.definitions)
    index, layers = Index(catalogue.entries.values()), Layers(catalogue.get, parts)
    return Source(catalogue, index, unread, layers, files=readings)


def from_release(name: str, operators: Collection[str] | None = None) -> Source:
    """Reads only `operators`, if given. With no name, the first release that has one answers."""
    from dashboard.home import open_home

    open_home()
    from ops_app.catalogue import releases

    release = releases.release_knowing(operators or (), name)
    unread = {file.path: problem for file, problem in releases.unread_files(release)}
    catalogue = releases.catalogue_of(release, operators)
    return Source(
        catalogue, releases.index_of(release), unread, releases.layers_of(release), release.name
    )


def chosen_source(
    paths: tuple[Path, ...], release: str, operators: Collection[str] | None
) -> Source:
    if paths and release:
        raise click.UsageError("give --path or --release, not both")
    source = from_paths(*paths) if paths else from_release(release, operators)
    if paths and source.unread and not source.catalogue.entries:
        raise InputError.of(source.unread.values())
    print_problems(source.unread.values(), "warning")
    return source


def optional_source(paths: tuple[Path, ...], release: str, names: Collection[str]) -> Source:
    """As `chosen_source`, but a home with no release gives an empty source."""
    if not (paths or release):
        from dashboard.home import open_home

        open_home()
        from ops_app.catalogue.models import Release

        if not Release.objects.exists():
            return Source(Catalogue(()), Index(()), {}, Layers(lambda name: None))
    return chosen_source(paths, release, names)
