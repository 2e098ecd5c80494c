import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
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
from ops_app.validation.commands.functions import (
    METAVAR,
    device_option,
    function_candidate,
    function_references,
    interpreter_of,
    locate,
    python_option,
)
from ops_app.validation.commands.programs import limit_options
from ops_app.validation.commands.reporting import print_worst, standard_option
from ops_app.validation.commands.shrinking import write_shrunk
from ops_app.validation.commands.sources import (
    case_option,
    chip_option,
    load_cases,
    open_bench,
    registered_command,
)
from ops_app.validation.engine.bench import Bench
from ops_app.validation.engine.candidates import Candidate, Dumps, Simulation
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.external.calls import hosts
from ops_app.validation.engine.external.functions import Location
from ops_app.validation.engine.external.processes import Limits
from ops_app.validation.engine.first_try import TYPICAL, first_cases, parse_input
from ops_app.validation.engine.folders import case_folders
from ops_app.validation.engine.junit import junit_report
from ops_app.validation.engine.results import CaseResult, overall


@click.command()
@click.argument("cases_file", metavar="[CASES.csv]", type=EXISTING_FILE, required=False)
@click.option("--outputs", type=EXISTING_FOLDER, help="A folder with <case>/output_* files.")
@click.option(
    "--candidate",
    metavar=f"{METAVAR}|NAME",
    help="A PyTorch or NumPy function, or a name from `opatlas candidates add`.",
)
@click.option("--reference", metavar=METAVAR, help="A function, in place of the operator's own.")
@click.option(
    "--input",
    "inputs",
    metavar="SHAPE:DTYPE[:LOW..HIGH]",
    multiple=True,
    help="In place of CASES.csv: 2x8x128:float16. Repeat it for each input. Edge cases are added.",
)
@python_option
@device_option
@limit_options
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
    cases_file: Path | None,
    outputs: Path | None,
    candidate: str | None,
    reference: str | None,
    inputs: tuple[str, ...],
    python: str | None,
    device: str,
    seconds: int,
    memory_bytes: int,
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

    Reference and candidate may each be a function. With no FUNCTION, a case's op_name names it.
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
    if reference and simulate:
        raise click.UsageError("--simulate runs a kernel, so it takes no --reference.")
    of_reference = locate(reference) if reference else None
    of_candidate = Location.parse(candidate or "")
    if device and not of_candidate:
        raise click.UsageError("--device is for a --candidate that is a function.")
    cases = _cases(cases_file, inputs, names, of_reference, of_candidate)
    cases = [replace(case, standard=standard or case.standard) for case in cases]

    click.get_current_context().call_on_close(hosts.stop)
    interpreter = interpreter_of(python, Limits(seconds, memory_bytes))
    bench = open_bench(chip, of_reference and function_references(of_reference, interpreter))
    function = of_candidate and function_candidate(of_candidate, interpreter, device)
    command = registered_command(candidate) if candidate and not function else None
    results = []
    with (
        case_folders(outputs, cases) if outputs else nullcontext() as dumps,
        progress_bar() as progress,
    ):
        check = partial(
            _check, bench, command, function or (Dumps(dumps) if dumps else Simulation())
        )
        for done, case in enumerate(cases):
            progress(done, len(cases), case.name)
            refusal = inputs and case.name != TYPICAL and bench.refusal(case)
            results.append(
                CaseResult(case.name, case.op, "skipped", refusal) if refusal else check(case, keep)
            )
        if shrunk_file:
            write_shrunk(shrunk_file, cases, results, check, progress)
    _report(results, cases_file.stem if cases_file else cases[0].op, junit, as_json)


def _check(
    bench: Bench,
    command: Callable[[Path], Candidate] | None,
    candidate: Candidate | Simulation,
    case: Case,
    keep: Path | None = None,
) -> CaseResult:
    if command is None:
        return bench.check(case, candidate, keep)
    with TemporaryDirectory() as scratch:
        return bench.check(case, command(Path(scratch)), keep)


def _report(results: list[CaseResult], title: str, junit: Path | None, as_json: bool) -> None:
    status = overall(result.status for result in results)
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        write_whole(junit, junit_report(title, results))
    if as_json:
        print_json({"status": status, "cases": in_english(results)})
    else:
        _print(results)
    if status != "passed":
        sys.exit(FINDINGS)


def _cases(
    file: Path | None, inputs: Sequence[str], names: Sequence[str], *functions: Location | None
) -> list[Case]:
    if bool(file) == bool(inputs):
        raise click.UsageError("Give either CASES.csv or --input.")
    if file:
        return load_cases(file, names)
    op = next((each.function for each in functions if each and each.function), None)
    if op is None:
        raise click.UsageError("With --input, name a function: --reference FILE.py:FUNCTION.")
    cases = {case.name: case for case in first_cases(op, list(map(parse_input, inputs)))}
    if unknown := set(names) - set(cases):
        raise click.UsageError(f"There is no case {min(unknown)}; there are {', '.join(cases)}.")
    return [case for case in cases.values() if not names or case.name in names]


def _print(results: list[CaseResult]) -> None:
    rows = []
    is_timed = any(result.candidate_seconds for result in results)
    for result in results:
        standards = dict.fromkeys(output.standard for output in result.outputs if output.compared)
        compared = sum(output.compared for output in result.outputs)
        wrong = sum(output.diagnosis.wrong for output in result.outputs if output.diagnosis)
        counts = f"{compared:,}", f"{wrong:,}"
        time = [f"{1000 * (result.candidate_seconds or 0):,.2f}"] if is_timed else []
        rows.append((result.name, result.status, *counts, ", ".join(standards), *time))
    simulated = any(result.simulated for result in results)
    title = "Simulation: no device was run" if simulated else ""
    print_table(
        ["Case", "Status", "Compared", "Wrong", "Standards", *["Time (ms)"] * is_timed], rows, title
    )
    for result in results:
        if result.status in ("failed", "error"):
            click.secho(f"{result.name}: {result.status}", bold=True)
            click.echo("".join(f"  {line}\n" for line in result.explain()))
            for output in result.outputs:
                if output.status == "failed":
                    print_worst(output, 3)
        elif result.status == "skipped" and result.message:
            click.echo(f"{result.name}: skipped, as {result.message}")
        else:
            for output in result.outputs:
                if output.caveat:
                    click.echo(f"{result.name}: output {output.index}: {output.caveat}")
    totals = Counter(result.status for result in results)
    click.echo(", ".join(f"{count} {status}" for status, count in sorted(totals.items())))
    if set(totals) == {"skipped"}:
        click.echo("Nothing was compared, so this is not a pass.")
