"""Times every page, API route and subcommand.

    [OPATLAS_CORPUS=FOLDER OPATLAS_SHARED=FOLDER] python -m benchmarks.everything

First on small data. With both folders, then on ten releases of the vendor's repositories, with
its case files and real traces. The corpus has ops-nn, ops-math, op-plugin, pytorch and msinsight.
A real server fills a home of its own. Routes are asked in this process, through Django's test
client; a write is rolled back, so its job does not run.
Subcommands are processes. The goal of one that takes files is ten times a bare Python, plus the
libraries that it imports for its work.
"""

import argparse
import logging
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.survey.subcommands import Terminal
from benchmarks.survey.timing import Clock, cpu_clock, report
from dashboard.home import open_home
from tests.support.servers import Installation
from tests.support.showroom import fill

SLOWEST = 8


def survey(installation: Installation, folder: Path, clock: Clock, slowest: int | None) -> None:
    os.environ.update(installation.env)
    open_home()
    logging.disable(logging.WARNING)  # a refused request is in the report
    from benchmarks.survey.real_data import grow, larger_inputs
    from benchmarks.survey.routes import Visitor

    small = fill(installation.api(), folder)
    visitor, terminal = Visitor(small, clock), Terminal(installation, folder, clock)
    results = [*visitor.reads(small), *visitor.writes(), *terminal.time_all("small", {})]
    report("Small data", results, slowest)

    named = [os.environ.get(name) for name in ("OPATLAS_CORPUS", "OPATLAS_SHARED")]
    if not all(named):
        print("Set OPATLAS_CORPUS and OPATLAS_SHARED to time real data too.")
        return
    corpus, shared = (Path(each).resolve() for each in named)
    large = grow(installation, small, corpus, shared)
    results = [*visitor.reads(large), *visitor.writes()]
    results += terminal.time_all("large", larger_inputs(corpus, shared))
    report("Ten releases of real data", results, slowest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--all", action="store_true", help=f"not only a group's {SLOWEST} slowest")
    options = parser.parse_args()
    clock = cpu_clock if options.cpu else time.perf_counter
    with TemporaryDirectory() as home, TemporaryDirectory() as folder:
        installation = Installation(home)
        with installation.serving():
            survey(installation, Path(folder), clock, None if options.all else SLOWEST)
            installation.log.write_text("")  # it is printed only after a failure


if __name__ == "__main__":
    main()
