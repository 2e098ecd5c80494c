import click

from dashboard.cli.options import json_option
from dashboard.cli.output import print_json, print_table
from dashboard.files.problems import InputError
from dashboard.names import normalise
from ops_app.validation.commands.functions import (
    METAVAR,
    check_loads,
    interpreter_of,
    locate,
    python_option,
)
from ops_app.validation.commands.programs import (
    LIMIT_HEADINGS,
    limit_cells,
    program_options,
    save_checked,
)
from ops_app.validation.installed import has_kernel, reference_function
from ops_app.validation.models import ReferenceFunction


@click.command()
@click.argument("op")
@click.argument("function", metavar=METAVAR)
@python_option
@program_options
def add(op: str, function: str, python: str | None, **options: object) -> None:
    """Register a PyTorch or NumPy function as the reference of operator OP.

    With no FUNCTION, OP names it. It comes before a golden script. The same OP again replaces it.
    """
    if has_kernel(op):
        raise InputError(f"{op} has a kernel, which comes first; give your cases another op_name")
    location = locate(function)
    registered = reference_function(op) or ReferenceFunction(op_key=normalise(op))
    vars(registered).update(options, op=op, file=str(location.file))
    interpreter = interpreter_of(python, registered.limits)
    check_loads(location, interpreter, op)
    registered.function = location.function or op
    registered.python, registered.folder = interpreter.python, str(interpreter.root)
    save_checked(registered)
    click.echo(f"Registered {registered.title} as the reference of {op}.")


@click.command("list")
@json_option
def list_functions(as_json: bool) -> None:
    """List the registered reference functions."""
    functions = ReferenceFunction.objects.all()
    if as_json:
        print_json({"references": list(functions.values())})
    else:
        rows = ([x.op, f"{x.file}:{x.function}", x.python, *limit_cells(x)] for x in functions)
        print_table(["Operator", "Function", "Interpreter", *LIMIT_HEADINGS], rows)


@click.command()
@click.argument("op")
def remove(op: str) -> None:
    """Forget an operator's reference function."""
    registered = reference_function(op)
    if registered is None:
        raise InputError(f"{op} has no reference function; see `opatlas references list`")
    registered.delete()
    click.echo(f"Removed the reference of {op}.")
