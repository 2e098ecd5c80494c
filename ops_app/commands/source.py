"""Where a command's operators come from: files, or a release that was imported."""

from pathlib import Path
from typing import NamedTuple

import click

from dashboard.cli.options import EXISTING_PATH
from dashboard.cli.output import print_problems, progress_bar
from dashboard.files.problems import InputError, Problem
from ops_app.definitions.catalogue import Catalogue
from ops_app.definitions.trees import read_tree

release_option = click.option(
    "--release", default="", metavar="NAME", help="An imported release, if not the default one."
)
path_option = click.option(
    "--path",
    "paths",
    multiple=True,
    type=EXISTING_PATH,
    help="Read this folder, archive or file in place of a release. It may repeat.",
)


class Source(NamedTuple):
    catalogue: Catalogue
    unread: dict[str, Problem]  # by the file that could not be evaluated


def from_paths(*paths: Path) -> Source:
    with progress_bar() as progress:
        trees = [read_tree(path, progress) for path in paths]
    readings = (file.reading for tree in trees for file in tree.files)
    unread = {reading.file: reading.problem for reading in readings if reading.problem}
    return Source(Catalogue(each for tree in trees for each in tree.definitions), unread)


def from_release(name: str, having: str = "") -> Source:
    """With no name, the default release, or else the first that has the operator `having`."""
    # Django starts only now, so that a command on files does without it.
    from dashboard.home import open_home

    open_home()
    from ops_app import releases

    found = releases.find_operator(having, name) if having else None
    if found:
        return Source(Catalogue(found.entry.definitions), {})
    release = releases.pick_release(name)
    unread = {file.path: problem for file, problem in releases.unread_files(release)}
    return Source(releases.catalogue_of(release), unread)


def chosen_catalogue(paths: tuple[Path, ...], release: str, having: str = "") -> Catalogue:
    if paths and release:
        raise click.UsageError("give --path or --release, not both")
    source = from_paths(*paths) if paths else from_release(release, having)
    if source.unread and not source.catalogue.entries:
        raise InputError.of(source.unread.values())
    print_problems(source.unread.values(), "warning")
    return source.catalogue
