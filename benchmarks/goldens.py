"""Over the vendor's checkouts: how many case files import, and how many operators give goldens.

Each operator's reference is tried on its own smallest cases, until one gives goldens. An operator
of an ATK or aclnn file is an aclnn API. OPATLAS_GOLDEN_PYTHON names an interpreter with torch,
TensorFlow, SciPy, ml_dtypes and en_dtypes.
"""

import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import click

from dashboard.cli.output import print_table
from dashboard.files.problems import InputError
from dashboard.files.text import GIB, read_text
from dashboard.names import normalise
from ops_app.validation.engine.case_files import MAX_CASE_FILE_BYTES, read_cases
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.external.api_goldens import ApiGolden
from ops_app.validation.engine.external.calls import Interpreter
from ops_app.validation.engine.external.discovery import ApiScript, Script, find_scripts
from ops_app.validation.engine.external.goldens import VendorGolden
from ops_app.validation.engine.external.processes import Limits
from ops_app.validation.engine.references import Reference
from ops_app.validation.engine.runner import make_inputs

CHECKOUTS = ("ops-nn", "ops-math")
PATTERNS = {"kernel": "ttk_kernel_*.csv", "aclnn": "ttk_aclnn_*.csv", "atk": "*atk_*.json"}
LIMITS = Limits(seconds=120, memory_bytes=8 * GIB)


def read_files(files: Iterable[Path]) -> tuple[dict[str, list[Case]], list[str]]:
    by_operator, refused = defaultdict(list), []
    for path in files:
        try:
            for case in read_cases(read_text(path, MAX_CASE_FILE_BYTES), path.name):
                by_operator[normalise(case.op)].append(case)
        except InputError as error:
            refused.append(str(error.problems[0]))
    return by_operator, refused


def smallest(cases: list[Case], count: int) -> list[Case]:
    """Those that have elements come first, as an empty tensor shows little."""

    def cost(case: Case) -> tuple[bool, bool, int]:
        is_empty = any(0 in (each.shape or ()) for each in case.inputs)
        return not case.enabled, is_empty, case.memory_bytes

    return sorted(cases, key=cost)[:count]


def first_fault(reference: Reference, cases: list[Case]) -> str:
    """Empty if a case gives goldens."""
    faults = []
    for case in cases:
        try:
            reference.expect(case, make_inputs(case, reference))
        except InputError as error:
            faults.append(error.problems[0].message.splitlines()[0])
        else:
            return ""
    return faults[0]


def reference_of(checkout: Interpreter, script: Script | ApiScript) -> Reference:
    if isinstance(script, ApiScript):
        return ApiGolden.of(checkout, script)
    return VendorGolden(checkout, script)


def cause(fault: str) -> str:
    missing = re.search(r"No module named '(\w+)", fault)
    return f"needs the module {missing[1]}" if missing else fault.partition(":")[0][:70]


@click.command()
@click.option("--corpus", envvar="OPATLAS_CORPUS", required=True, type=click.Path(path_type=Path))
@click.option("--python", envvar="OPATLAS_GOLDEN_PYTHON", default=sys.executable)
@click.option("--kind", "kinds", type=click.Choice(PATTERNS), multiple=True, default=[*PATTERNS])
@click.option("--checkout", "checkouts", multiple=True, default=CHECKOUTS)
@click.option("--tries", default=3, help="Cases tried for each operator.")
@click.option("--only", default="", help="A pattern for the names of the operators to try.")
def main(
    corpus: Path, python: str, kinds: list[str], checkouts: list[str], tries: int, only: str
) -> None:
    roots = [(corpus / name).resolve() for name in checkouts]
    references: dict[str, Reference] = {}
    for root in roots:
        scripts, left_out = find_scripts(root)
        print_table([f"Left out of {root.name}"], [[str(each)[-160:]] for each in left_out])
        checkout = Interpreter(root, python, LIMITS)
        scripts.sort(key=lambda each: getattr(each, "frameworks", ()))  # each is imported once
        references |= {normalise(each.op): reference_of(checkout, each) for each in scripts}
    for kind in kinds:
        started = time.perf_counter()
        files = sorted(path for root in roots for path in root.rglob(PATTERNS[kind]))
        cases, refused = read_files(files)
        tried = [op for op in references if op in cases and re.search(only, op)]
        outcomes = {op: first_fault(references[op], smallest(cases[op], tries)) for op in tried}
        faults = {cases[op][0].op: fault for op, fault in outcomes.items() if fault}

        print_table(
            ["Operator", "Why it gave no goldens"], [(k, v[:130]) for k, v in faults.items()]
        )
        print_table(["Cause", "Operators"], Counter(map(cause, faults.values())).most_common())
        print_table(["Refused"], [[line[:160]] for line in refused])
        rows = [
            ("Case files that import", f"{len(files) - len(refused)} of {len(files)}"),
            ("Cases", sum(map(len, cases.values()))),
            ("Operators with cases", len(cases)),
            ("Operators with a reference too", len(tried)),
            ("Operators that give goldens", len(tried) - len(faults)),
            ("Seconds", round(time.perf_counter() - started)),
        ]
        print_table([PATTERNS[kind], "Value"], rows)


if __name__ == "__main__":
    main()
