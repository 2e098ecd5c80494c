import os
import sys
from pathlib import Path

import click

from dashboard.cli import BAD_INPUT
from dashboard.cli.options import EXISTING_PATH, json_option
from dashboard.cli.output import abridged, print_json, print_problems, print_table, progress_bar
from dashboard.importing.forms import MAX_RELEASE_LENGTH
from dashboard.importing.importers import Batch, OnClash
from dashboard.importing.pipeline import Report, import_paths
from dashboard.importing.repositories import Repository, release_named_by
from dashboard.importing.vendor import VENDOR_RELEASE, vendor_repositories

NAMES_SHOWN = 5  # of each kind of change; --json has them all


def _paths_or_urls(
    ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
) -> list[Path | Repository]:
    return [Repository.parse(text) or EXISTING_PATH(text, param, ctx) for text in texts]


@click.command("import")
@click.argument("paths", nargs=-1, callback=_paths_or_urls)
@click.option("--vendor", is_flag=True, help="Fetch and import the vendor's public repositories.")
@click.option("--release", default="", metavar="NAME", help="The name to file them under.")
@click.option("--replace", is_flag=True, help="Update what has the same name, from any path.")
@click.option("--keep-both", is_flag=True, help="Add them beside what has the same name.")
@click.option("--make-default", is_flag=True, help="Make their release and rule set the defaults.")
@json_option
def run(
    paths: list[Path | Repository],
    vendor: bool,
    release: str,
    replace: bool,
    keep_both: bool,
    make_default: bool,
    as_json: bool,
) -> None:
    """Import files, folders, archives or git URLs (URL@TAG for a tag or a branch).

    The kind of each file is told from its content.
    A path that was imported before updates what it made. Nothing else is replaced unless you
    say so. A file with a problem is left out, the rest go in, and the exit status is 2.
    """
    paths += vendor_repositories() if vendor else []
    if not paths:
        raise click.UsageError("Name a path or a git URL, or give --vendor.")
    repositories = [each for each in paths if isinstance(each, Repository)]
    release = release.strip() or release_named_by(repositories, VENDOR_RELEASE if vendor else "")
    if len(release) > MAX_RELEASE_LENGTH:
        raise click.BadParameter(f"over {MAX_RELEASE_LENGTH} characters", param_hint="--release")
    if replace and keep_both:
        raise click.UsageError("--replace and --keep-both exclude each other")
    on_clash = OnClash.REPLACE if replace else OnClash.KEEP_BOTH if keep_both else OnClash.ASK
    with progress_bar() as progress:
        batch = Batch(
            release, None, progress, on_clash, make_default, processes=os.cpu_count() or 1
        )
        report = import_paths(paths, batch)
    if as_json:
        print_json(report)
    else:
        _print_items("Imported", report["items"])
        _print_items("Would be replaced", report["questions"])
    print_problems(batch.warnings, "warning")
    print_problems(batch.problems)
    if report["questions"]:
        click.echo("Run it again with --replace, or with --keep-both.", err=True)
    if batch.problems:
        sys.exit(BAD_INPUT)


def _print_items(heading: str, items: list[Report]) -> None:
    if items:
        rows = ((item["title"], item["kind"], item["count"], _changes(item)) for item in items)
        print_table([heading, "Kind", "Count", "Changes"], rows)


def _changes(item: Report) -> str:
    hows = filter(item.get, ("added", "updated", "removed"))
    return "; ".join(f"{how} {abridged(item[how], NAMES_SHOWN)}" for how in hows) or "unchanged"
