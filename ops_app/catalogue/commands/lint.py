import sys
from pathlib import Path

import click
import msgspec

from dashboard.cli import BAD_INPUT, FINDINGS
from dashboard.cli.options import EXISTING_PATH, json_option
from dashboard.cli.output import print_json, print_problems
from dashboard.files.problems import Problem
from dashboard.phrases import in_english
from ops_app.catalogue.commands.source import Source, definitions_only_option, from_paths
from ops_app.catalogue.engine.layer_lint import lint_layers
from ops_app.catalogue.engine.lint import Finding, lint_tree


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH)
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@definitions_only_option
@json_option
def lint(paths: tuple[Path, ...], strict: bool, definitions_only: bool, as_json: bool) -> None:
    """Check the operator definitions in files, folders or archives, and the docs of their APIs.

    Exits with 1 if a definition has an error, and with 2 if one cannot be evaluated.
    """
    sources = {path: from_paths(path, needs_every_api=True) for path in paths}
    files = [file for source in sources.values() for file in source.files]
    findings = [
        msgspec.structs.replace(finding, file=str(_as_given(path, finding.file)))
        for path, source in sources.items()
        for finding in (*lint_tree(source.files), *([] if definitions_only else _of_apis(source)))
    ]
    errors = sum(finding.severity == "error" for finding in findings)
    if as_json:
        print_json({"problems": in_english(findings)})
    else:
        for each in findings:
            click.echo(
                Problem(f"{each.severity}: {each.message} [{each.code}]", each.file, each.line)
            )
        click.echo(f"Files: {len(files)}. Errors: {errors}. Warnings: {len(findings) - errors}.")
    if unread := [file.problem for file in files if file.problem]:
        print_problems(unread)
        sys.exit(BAD_INPUT)
    if errors or (strict and findings):
        sys.exit(FINDINGS)


def _of_apis(source: Source) -> list[Finding]:
    return [each.finding for each in lint_layers(source.layers)]


def _as_given(path: Path, file: str) -> Path:
    """So that an editor or a CI log can link to the line."""
    return path if path.is_file() and path.resolve().name == file else path / file
