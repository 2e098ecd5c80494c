from pathlib import Path

import click
import msgspec
from django.db import transaction
from django.db.models import Count

from dashboard.cli.options import EXISTING_FOLDER, json_option
from dashboard.cli.output import print_json, print_problems, print_table
from dashboard.files.problems import InputError
from dashboard.names import normalise
from dashboard.progress import no_progress
from ops_app.validation.commands.programs import (
    LIMIT_HEADINGS,
    find_program,
    limit_cells,
    program_options,
    save_checked,
)
from ops_app.validation.engine.external.discovery import find_scripts
from ops_app.validation.engine.external.processes import Child
from ops_app.validation.models import GoldenScript, GoldenTree

PROBE = "import sys; sys.version_info >= (3, 10) or sys.exit('it is older than 3.10'); import numpy"


@click.command()
@click.argument("tree", type=EXISTING_FOLDER)
@click.option("--python", required=True, metavar="INTERPRETER", help="The one that runs them.")
@program_options
@json_option
def add(tree: Path, python: str, as_json: bool, **options: object) -> None:
    """Register the golden scripts of a checkout, on the machine of the worker that runs them.

    The interpreter needs NumPy. Most scripts also want torch, ml_dtypes and en_dtypes, and some
    TensorFlow. Add a tree again when it has gained operators.
    """
    root = tree.resolve()
    scripts, left_out = find_scripts(root)
    print_problems(left_out, "warning")
    if not scripts:
        raise InputError("has no script that declares __golden__ or __spec__", str(tree))
    registered = GoldenTree.objects.filter(folder=root).first() or GoldenTree(folder=str(root))
    vars(registered).update(options, python=find_program(python))
    Child(python, [registered.python, "-c", PROBE], root, registered.limits).finish(no_progress)
    with transaction.atomic():
        save_checked(registered)
        registered.scripts.all().delete()
        GoldenScript.objects.bulk_create(
            GoldenScript(
                tree=registered, op_key=normalise(each.op), script=msgspec.to_builtins(each)
            )
            for each in scripts
        )
    if as_json:
        print_json({"operators": len(scripts), "warnings": [each.as_json() for each in left_out]})
    else:
        click.echo(f"Registered golden scripts for {len(scripts)} operators.")


@click.command("list")
@json_option
def list_trees(as_json: bool) -> None:
    """List the registered checkouts."""
    trees = GoldenTree.objects.annotate(operators=Count("scripts"))
    if as_json:
        print_json({"trees": list(trees.values())})
    else:
        rows = ([each, each.operators, each.python, *limit_cells(each)] for each in trees)
        print_table(["Checkout", "Operators", "Interpreter", *LIMIT_HEADINGS], rows)


@click.command()
@click.argument("tree", type=click.Path(path_type=Path))
def remove(tree: Path) -> None:
    """Forget a checkout's golden scripts."""
    deleted, _ = GoldenTree.objects.filter(folder=tree.resolve()).delete()
    if not deleted:
        raise InputError("is not registered; `opatlas goldens list` shows what is", str(tree))
    click.echo(f"Removed {tree}.")
