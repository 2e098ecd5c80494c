"""Over the vendor's checkouts: how many case files import, and how many operators give goldens.

Each operator's script is tried on its own smallest cases, until one gives goldens.
OPATLAS_GOLDEN_PYTHON names an interpreter with torch, TensorFlow, SciPy, ml_dtypes and en_dtypes.
"""

import os
import re
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from dashboard.cli.output import print_table
from dashboard.files.problems import InputError
from dashboard.files.text import GIB, read_text
from dashboard.names import normalise
from ops_app.validation.engine.case_files import MAX_CASE_FILE_BYTES, read_cases
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.external.calls import Interpreter
from ops_app.validation.engine.external.discovery import Script, find_scripts
from ops_app.validation.engine.external.goldens import VendorGolden
from ops_app.validation.engine.external.processes import Limits
from ops_app.validation.engine.runner import make_inputs

CASES_TRIED = 3
LIMITS = Limits(seconds=120, memory_bytes=8 * GIB)


def read_corpus(corpus: Path) -> tuple[dict[str, list[Case]], int, list[str]]:
    by_operator, refused = defaultdict(list), []
    files = sorted(corpus.rglob("ttk_kernel_*.csv"))
    for path in files:
        try:
            for case in read_cases(read_text(path, MAX_CASE_FILE_BYTES), path.name):
                by_operator[normalise(case.op)].append(case)
        except InputError as error:
            refused.append(str(error.problems[0]))
    return by_operator, len(files), refused


def smallest(cases: list[Case]) -> list[Case]:
    """Those that have elements come first, as an empty tensor shows little."""

    def cost(case: Case) -> tuple[bool, bool, int]:
        is_empty = any(0 in (each.shape or ()) for each in case.inputs)
        return not case.enabled, is_empty, case.memory_bytes

    return sorted(cases, key=cost)[:CASES_TRIED]


def first_fault(checkout: Interpreter, script: Script, cases: list[Case]) -> str:
    """Empty if a case gives goldens."""
    faults = []
    for case in cases:
        reference = VendorGolden(checkout, script)
        try:
            reference.expect(case, make_inputs(case, reference))
        except InputError as error:
            faults.append(error.problems[0].message.splitlines()[0])
        else:
            return ""
    return faults[0]


def cause(fault: str) -> str:
    missing = re.search(r"No module named '(\w+)", fault)
    return f"needs the module {missing[1]}" if missing else fault.partition(":")[0][:70]


@click.command()
@click.option("--corpus", envvar="OPATLAS_CORPUS", required=True, type=click.Path(path_type=Path))
@click.option("--python", envvar="OPATLAS_GOLDEN_PYTHON", default=sys.executable)
@click.option("--jobs", default=os.cpu_count(), help="Scripts tried at a time.")
@click.option("--only", default="", help="A pattern for the names of the operators to try.")
def main(corpus: Path, python: str, jobs: int, only: str) -> None:
    started = time.perf_counter()
    cases, files, refused = read_corpus(corpus)
    scripts, left_out = find_scripts(corpus)
    scripts = [each for each in scripts if re.search(only, each.op)]
    tried = [script for script in scripts if normalise(script.op) in cases]
    tried.sort(key=lambda script: script.frameworks)  # so that each is imported once
    checkout = Interpreter(corpus.resolve(), python, LIMITS)
    chosen = [smallest(cases[normalise(script.op)]) for script in tried]
    with ProcessPoolExecutor(jobs) as pool:
        results = pool.map(first_fault, [checkout] * len(tried), tried, chosen)
        faults = {script.op: fault for script, fault in zip(tried, results, strict=True) if fault}

    print_table(["Operator", "Why it gave no goldens"], [(k, v[:130]) for k, v in faults.items()])
    print_table(["Cause", "Operators"], Counter(map(cause, faults.values())).most_common())
    print_table(["Left out"], [[line[:160]] for line in (*refused, *map(str, left_out))])
    rows = [
        ("Case files that import", f"{files - len(refused)} of {files}"),
        ("Cases", sum(map(len, cases.values()))),
        ("Operators with cases", len(cases)),
        ("Operators with a golden script", len(scripts)),
        ("Operators with both", len(tried)),
        ("Operators that give goldens", len(tried) - len(faults)),
        ("Seconds", round(time.perf_counter() - started)),
    ]
    print_table(["Measure", "Value"], rows)


if __name__ == "__main__":
    main()
