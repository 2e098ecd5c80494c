import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from msgspec.structs import replace

from dashboard.cli import FINDINGS
from dashboard.cli.options import (
    EXISTING_FILE,
    EXISTING_FOLDER,
    OUTPUT_FILE,
    OUTPUT_FOLDER,
    json_option,
)
from dashboard.cli.output import print_json, print_table, progress_bar
from dashboard.files.writing import write_whole
from dashboard.phrases import in_english
from ops_app.validation.commands.reporting import print_worst, standard_option
from ops_app.validation.commands.shrinking import write_shrunk
from ops_app.validation.commands.sources import (
    case_option,
    chip_option,
    load_cases,
    open_bench,
    registered_command,
)
from ops_app.validation.engine.candidates import Dumps, Simulation
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.folders import case_folders
from ops_app.validation.engine.junit import junit_report
from ops_app.validation.engine.results import CaseResult, overall


@click.command()
@click.argument("cases_file", metavar="CASES.csv", type=EXISTING_FILE)
@click.option("--outputs", type=EXISTING_FOLDER, help="A folder with <case>/output_* files.")
@click.option("--candidate", metavar="NAME", help="A command from `opatlas candidates add`.")
@click.option("--simulate", is_flag=True, help="With no device: what the dtypes alone cost.")
@case_option
@standard_option
@chip_option
@click.option("--junit", type=OUTPUT_FILE, help="Also write the results as JUnit XML.")
@click.option("--keep", type=OUTPUT_FOLDER, help="Write the tensors of failed cases here.")
@click.option(
    "--shrink",
    "shrunk_file",
    type=OUTPUT_FILE,
    help="Write each failed case here, at the smallest shapes that fail.",
)
@json_option
def validate(
    cases_file: Path,
    outputs: Path | None,
    candidate: str | None,
    simulate: bool,
    names: tuple[str, ...],
    standard: str | None,
    chip: str,
    junit: Path | None,
    keep: Path | None,
    shrunk_file: Path | None,
    as_json: bool,
) -> None:
    """Compare a device's outputs with the reference, for each case of a TTK case file.

    input_* files beside the outputs are used in place of generated inputs. Exits with 1 unless
    at least one case passes, and none fails or is an error.
    """
    if sum(map(bool, (outputs, candidate, simulate))) != 1:
        raise click.UsageError("Give one of --outputs, --candidate and --simulate.")
    if keep and outputs and keep.resolve() == outputs.resolve():
        raise click.UsageError("--keep would write over the files of --outputs.")
    if shrunk_file and outputs:
        raise click.UsageError("--shrink runs new shapes, so it cannot use the dumps of --outputs.")
    if shrunk_file and shrunk_file.exists():
        raise click.UsageError(f"--shrink would write over {shrunk_file}.")
    cases = [
        replace(case, standard=standard or case.standard) for case in load_cases(cases_file, names)
    ]
    bench = open_bench(chip)
    command = registered_command(candidate) if candidate else None
    results = []
    with (
        case_folders(outputs, cases) if outputs else nullcontext() as dumps,
        progress_bar() as progress,
    ):

        def check(case: Case, keep: Path | None = None) -> CaseResult:
            if command:
                with TemporaryDirectory() as scratch:
                    return bench.check(case, command(Path(scratch)), keep)
            return bench.check(case, Dumps(dumps) if dumps else Simulation(), keep)

        for done, case in enumerate(cases):
            progress(done, len(cases), case.name)
            results.append(check(case, keep))
        if shrunk_file:
            write_shrunk(shrunk_file, cases, results, check, progress)
    status = overall(result.status for result in results)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        write_whole(junit, junit_report(cases_file.stem, results))
    if as_json:
        print_json({"status": status, "cases": in_english(results)})
    else:
        _print(results)
    if status != "passed":
        sys.exit(FINDINGS)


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
            for output in result.outputs:
                if output.status == "failed":
                    print_worst(output, 3)
    totals = Counter(result.status for result in results)
    click.echo(", ".join(f"{count} {status}" for status, count in sorted(totals.items())))
    if set(totals) == {"skipped"}:
        click.echo("Nothing was compared, so this is not a pass.")
