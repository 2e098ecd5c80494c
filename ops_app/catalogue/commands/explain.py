from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import click

from dashboard.chips import chip_label
from dashboard.cli.options import json_option
from dashboard.cli.output import abridged, print_json, print_problems
from dashboard.dtypes import dtype_label, dtype_labels
from dashboard.files.problems import Problem
from dashboard.files.text import SOURCE_ENCODINGS, check_size, decode
from dashboard.phrases import in_english
from ops_app.catalogue.commands.source import optional_source, path_option, release_option
from ops_app.catalogue.engine.explaining import MAX_LOG_BYTES, Explanation, explain, read_errors
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.nearest import CAST_API, CAST_ON_HOST

CALLS_SHOWN = 8


@click.command("explain")
@click.argument("log", type=click.File("rb"), default="-")
@release_option
@path_option
@json_option
def run(log: BinaryIO, release: str, paths: tuple[Path, ...], as_json: bool) -> None:
    """Say what to do about the dtype errors and CPU fallbacks in a device's LOG.

    With no LOG, it reads standard input: python train.py 2>&1 | opatlas ops explain
    """
    content, name = log.read(MAX_LOG_BYTES + 1), getattr(log, "name", "<stdin>")
    check_size(len(content), MAX_LOG_BYTES, name)
    errors = read_errors(decode(content, name, SOURCE_ENCODINGS), name)
    source = optional_source(paths, release, errors.names)
    explanations = explain(Judge(source.layers), errors)
    if as_json:
        print_json({"release": source.release, "errors": in_english(explanations)})
    else:
        for each in explanations:
            click.secho(_headline(each), bold=True)
            for line in _advice(each):
                click.echo(f"  {line}")
    if not all(each.is_known for each in explanations):
        print_problems(map(Problem, source.layers.missing), "note")


def _headline(error: Explanation) -> str:
    if error.kind == "fallback":
        return f"{error.name} falls back to the CPU (line {error.line})"
    if error.dtype is None:
        return f"{error.name} failed, and the log names no dtype (line {error.line})"
    refused = dtype_label(error.dtype) + f" for {error.parameter}" * bool(error.parameter)
    return f"{error.name or 'An API'} refuses {refused} (line {error.line})"


def _advice(error: Explanation) -> Iterator[str]:
    if error.kind == "fallback":
        yield "It gives the right result, but copies its tensors to the host and back."
    if error.cast:
        yield f"Cast {error.cast}" + f". {CAST_ON_HOST}" * (error.name == CAST_API)
    if error.supported:
        yield f"It takes: {', '.join(dtype_labels(error.supported))}"
    if error.chips or error.refusals:
        chips = ", ".join(map(chip_label, error.chips)) or "none that is known"
        yield f"Chips that take {dtype_label(error.dtype or '')}: {chips}"
    if error.calls:
        yield f"Called by: {abridged(error.calls, CALLS_SHOWN)}"
