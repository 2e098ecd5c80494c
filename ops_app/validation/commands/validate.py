import sys
from collections import Counter
from pathlib import Path

import click
from msgspec.structs import replace

from dashboard.cli import FINDINGS
from dashboard.cli.options import (
    EXISTING_FILE,
    EXISTING_FOLDER,
    OUTPUT_FILE,
    json_option,
)
from dashboard.cli.output import print_json, print_table, progress_bar
from dashboard.files.text import read_text
from ops_app.validation.commands.reporting import as_plain_json, print_worst, standard_option
from ops_app.validation.engine.candidates import Dumps, Simulation, StoredGoldens
from ops_app.validation.engine.case_files import MAX_CASE_FILE_BYTES, read_cases
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.junit import junit_report
from ops_app.validation.engine.kernels import find_kernel
from ops_app.validation.engine.results import CaseResult, overall
from ops_app.validation.engine.runner import run_case


@click.command()
@click.argument("cases_file", metavar="CASES.csv", type=EXISTING_FILE)
@click.option("--outputs", type=EXISTING_FOLDER, help="A folder with <case>/output_* files.")
@click.option("--simulate", is_flag=True, help="With no device: what the dtypes alone cost.")
@standard_option
@click.option("--chip", default="", help="Skip cases whose soc_series leaves this chip out.")
@click.option("--junit", type=OUTPUT_FILE, help="Also write the results as JUnit XML.")
@json_option
def validate(
    cases_file: Path,
    outputs: Path | None,
    simulate: bool,
    standard: str | None,
    chip: str,
    junit: Path | None,
    as_json: bool,
) -> None:
    """Hold a device's outputs against the reference, for each case of a TTK case file.

    input_* files beside the outputs are used in place of generated inputs. Exits with 1 unless
    at least one case passes, and none fails or is an error.
    """
    if simulate == bool(outputs):
        raise click.UsageError("Give either --outputs or --simulate.")
    cases = read_cases(read_text(cases_file, MAX_CASE_FILE_BYTES), str(cases_file))
    results = []
    with progress_bar() as progress:
        for done, case in enumerate(cases):
            progress(done, len(cases), case.name)
            results.append(_run(replace(case, standard=standard or case.standard), outputs, chip))
    status = overall(result.status for result in results)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(junit_report(cases_file.stem, results))
    if as_json:
        print_json({"status": status, "cases": as_plain_json(results)})
    else:
        _print(results)
    if status != "passed":
        sys.exit(FINDINGS)


def _run(case: Case, outputs: Path | None, chip: str) -> CaseResult:
    kernel = find_kernel(case.op)
    if outputs:
        dumps = Dumps(outputs)
        third = Dumps(outputs, "third")
        return run_case(case, kernel or StoredGoldens(dumps), dumps, chip=chip, third=third)
    if kernel:
        return run_case(case, kernel, Simulation(), chip=chip)
    return CaseResult(case.name, case.op, "error", f"{case.op} has no kernel to simulate")


def _may_lack_its_inputs(result: CaseResult) -> bool:
    diagnoses = (output.diagnosis for output in result.outputs if output.diagnosis)
    is_far_off = any(each.wrong > each.examined / 2 for each in diagnoses)
    is_seeded = not result.given_inputs and result.reference != StoredGoldens.label
    return is_far_off and is_seeded and not result.simulated


def _print(results: list[CaseResult]) -> None:
    rows = []
    for result in results:
        standards = dict.fromkeys(output.standard for output in result.outputs if output.compared)
        compared = sum(output.compared for output in result.outputs)
        wrong = sum(output.diagnosis.wrong for output in result.outputs if output.diagnosis)
        counts = f"{compared:,}", f"{wrong:,}"
        rows.append((result.name, result.status, *counts, ", ".join(standards)))
    simulated = any(result.simulated for result in results)
    title = "Simulation: no device was run" if simulated else ""
    print_table(["Case", "Status", "Compared", "Wrong", "Standards"], rows, title)
    for result in results:
        if result.status in ("failed", "error"):
            click.secho(f"{result.name}: {result.status}", bold=True)
            click.echo("".join(f"  {line}\n" for line in result.explain()))
            if _may_lack_its_inputs(result):
                click.echo("  It has no input_* files: was the device run on the seed's inputs?\n")
            for output in result.outputs:
                if output.status == "failed":
                    print_worst(output, 3)
    totals = Counter(result.status for result in results)
    click.echo(", ".join(f"{count} {status}" for status, count in sorted(totals.items())))
    if set(totals) == {"skipped"}:
        click.echo("Nothing was compared, so this is not a pass.")
