from pathlib import Path

import click

from dashboard.cli.options import EXISTING_PATH, OUTPUT_FILE, json_option
from dashboard.cli.output import print_json, print_table, progress_bar
from dashboard.files.writing import write_whole
from ops_app.validation.engine.case_files import write_cases
from ops_app.validation.engine.traced import cases_of, traced_operators
from traces_app.engine.reader import read_trace


@click.command()
@click.argument("path", metavar="TRACE", type=EXISTING_PATH)
@click.option(
    "--op", "names", metavar="NAME", multiple=True, help="Only this one. Repeat it for more."
)
@click.option("--out", type=OUTPUT_FILE, help="Write the case file here.")
@json_option
def cases(path: Path, names: tuple[str, ...], out: Path | None, as_json: bool) -> None:
    """Make cases of the shapes and dtypes that a trace or a recording used.

    An operator is a type of kernel, such as RmsNorm, or a PyTorch call, such as aten::linear.
    Without --out, it only lists them.
    """
    with progress_bar() as progress:
        operators = traced_operators(read_trace(path, progress, details=True).details)
    chosen = cases_of(operators, names)
    if out:
        write_whole(out, write_cases(chosen).encode())
    listed = {case.op for case in chosen}
    rows = [(each.name, len(each.cases), each.calls) for each in operators if each.name in listed]
    if as_json:
        fields = "name", "cases", "calls"
        print_json({"operators": [dict(zip(fields, row, strict=True)) for row in rows]})
        return
    print_table(["Operator", "Cases", "Calls"], rows)
    if out:
        click.echo(f"Cases written to {out}: {len(chosen)}")
