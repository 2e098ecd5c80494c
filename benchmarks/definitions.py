"""Times the whole `opatlas ops dump` command beside a bare tree-sitter parse of the same files.

It reads the folders given, or else each checkout in OPATLAS_CORPUS. The parse is of bytes that
are already in memory. The command also starts Python, searches every source file of the
checkouts for definitions, reads their headers and prints its JSON.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import click
from tree_sitter import Parser

from cpp_eval.syntax import CPP
from dashboard.cli.options import EXISTING_FOLDER
from dashboard.cli.output import print_table
from ops_app.catalogue.engine.reading import find_files

ROUNDS = 3


def parse_seconds(contents: list[bytes]) -> float:
    parser = Parser(CPP)
    start = time.process_time()
    for content in contents:
        parser.parse(content)
    return time.process_time() - start


def dump_usage(folders: list[Path]) -> tuple[float, float]:
    """Seconds of processor time, and peak megabytes."""
    command = [sys.executable, "-m", "dashboard", "ops", "dump", *map(str, folders)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("opatlas ops dump fails on these folders")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(label: str, folders: list[Path]) -> list[object]:
    contents = [
        path.read_bytes() for folder in folders for path in find_files(folder).sources.values()
    ]
    rounds = [(parse_seconds(contents), *dump_usage(folders)) for _ in range(ROUNDS)]
    parse, dump, megabytes = map(min, zip(*rounds, strict=True))
    return [
        label,
        len(contents),
        f"{parse:.2f}",
        f"{dump:.2f}",
        f"{dump / parse:.1f}",
        f"{megabytes:.0f}",
    ]


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=EXISTING_FOLDER)
@click.option("--times", default=1, help="Also read the folders this many times over.")
def main(folders: tuple[Path, ...], times: int) -> None:
    if not folders and "OPATLAS_CORPUS" not in os.environ:
        raise click.UsageError("give folders, or set OPATLAS_CORPUS")
    chosen = list(folders) or sorted(Path(os.environ["OPATLAS_CORPUS"]).glob("ops-*"))
    rows = [measure(" + ".join(folder.name for folder in chosen), chosen)]
    if times > 1:
        rows.append(measure(f"the same, {times} times", chosen * times))
    headers = ["Input", "Files", "Parse, CPU s", "Dump, CPU s", "Ratio", "Peak MB"]
    print_table(headers, rows, f"Best of {ROUNDS}")


if __name__ == "__main__":
    main()
