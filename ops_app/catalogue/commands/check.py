import sys
from pathlib import Path

import click

from dashboard.cli import FINDINGS
from dashboard.cli.options import json_option
from dashboard.cli.output import print_json, print_table
from dashboard.files.problems import InputError, Problem
from dashboard.phrases import in_english
from ops_app.catalogue.commands.source import Source, chosen_source, path_option, release_option
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.names import rank_names
from ops_app.catalogue.engine.request import parse_dtypes
from ops_app.catalogue.engine.support import Answer, known_chip, will_it_run

COLOURS = {"yes": "green", "no": "red", "unknown": "yellow"}
SUGGESTIONS = 3


@click.command()
@click.argument("operator")
@click.argument("dtypes", nargs=-1)
@click.option("--chip", required=True, metavar="NAME", help="Such as ascend910b, 950 or A3.")
@release_option
@path_option
@json_option
def check(
    operator: str,
    dtypes: tuple[str, ...],
    chip: str,
    release: str,
    paths: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Say whether OPERATOR takes DTYPES on a chip: yes, no or unknown.

    Name each parameter, as in x=bf16 gamma=fp32, or give bare dtypes in their order. Exits with 1
    unless the answer is yes.
    """
    source = chosen_source(paths, release, [operator])
    entry = _find(source, operator)
    chip = known_chip(chip, source.index.chips)
    answer = will_it_run(entry, chip, parse_dtypes(entry, chip, dtypes))
    if as_json:
        print_json({"release": source.release} | in_english(answer))
    else:
        _print_answer(answer, source.release)
    if answer.verdict != "yes":
        sys.exit(FINDINGS)


def _find(source: Source, name: str) -> Entry:
    if entry := source.catalogue.get(name):
        return entry
    alike = ", ".join(rank_names(name, source.index.keys)[:SUGGESTIONS])
    raise InputError(f"there is no operator {name}" + (f"; is it {alike}?" if alike else ""))


def _print_answer(answer: Answer, release: str | None) -> None:
    basis = f" ({answer.basis})" if answer.basis else ""
    headline = f"{answer.operator} on {answer.chip}: {answer.verdict}{basis}"
    click.secho(headline, fg=COLOURS[answer.verdict], bold=True)
    if release:
        click.echo(f"  Release: {release}")
    for evidence in answer.evidence:
        file = f"{evidence.tree}/{evidence.file}".lstrip("/")
        click.echo(f"  {Problem(str(evidence.message), file, evidence.line)}")
    if answer.nearest:
        rows = (
            (casting.column, "; ".join(map(str, casting.casts)), casting.signature)
            for casting in answer.nearest
        )
        print_table(["Column", "Casts", "Signature"], rows, "\nNearest signatures")
