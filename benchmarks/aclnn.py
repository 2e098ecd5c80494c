"""Times reading every aclnn API of a checkout on all chips, reading it again, and asking of it.

It reads the folders given, or else each checkout in OPATLAS_CORPUS. Beside it stands a bare
tree-sitter parse of the files that were read, whose bytes are already in memory.
"""

import os
import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click
import msgspec
from tree_sitter import Parser

from cpp_eval.syntax import CPP
from dashboard.cli.options import EXISTING_FOLDER
from dashboard.cli.output import print_table
from ops_app.catalogue.engine.aclnn.answers import answer
from ops_app.catalogue.engine.aclnn.reading import read_apis

Result = TypeVar("Result")
HEADERS = [
    *("Checkout", "Files", "APIs", "Parse, CPU s", "Read, CPU s", "A file, ms", "Again, CPU s"),
    *("An answer, µs", "Stored KB", "Peak MB so far"),
]


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def measure(folder: Path) -> list[object]:
    files, reading = timed(lambda: read_apis(folder))
    _, again = timed(lambda: read_apis(folder, files))
    names = {name for file in files for name in file.sources}
    contents = [(folder / name).read_bytes() for name in names]
    parser = Parser(CPP)
    _, parsing = timed(lambda: sum(parser.parse(each).root_node.child_count for each in contents))
    apis = [api for file in files for api in file.apis]
    questions = [
        (api, chip, {parameter.name: dtype})
        for api in apis
        for parameter in api.parameters
        if parameter.has_dtype
        for chip in ("ascend910b", "ascend310p")
        for dtype in ("DT_FLOAT16", "DT_DOUBLE")
    ]
    _, asking = timed(lambda: sum(bool(answer(*each).accepts) for each in questions))
    return [
        folder.name,
        len(files),
        len(apis),
        f"{parsing:.1f}",
        f"{reading:.1f}",
        f"{reading / max(len(files), 1) * 1e3:.0f}",
        f"{again:.1f}",
        f"{asking / max(len(questions), 1) * 1e6:.0f}",
        len(msgspec.msgpack.encode(files)) // 1024,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    ]


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=EXISTING_FOLDER)
def main(folders: tuple[Path, ...]) -> None:
    if not folders and "OPATLAS_CORPUS" not in os.environ:
        raise click.UsageError("give folders, or set OPATLAS_CORPUS")
    chosen = folders or sorted(Path(os.environ["OPATLAS_CORPUS"]).glob("ops-*"))
    print_table(HEADERS, list(map(measure, chosen)), "One run")


if __name__ == "__main__":
    main()
