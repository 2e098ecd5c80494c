import sys
from pathlib import Path

import click

from traces_app.engine.launcher import record_program


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write, such as run.jsonl.gz.",
)
@click.option("--steps", type=click.IntRange(1), help="Record only so many steps. Default: all.")
@click.option("--skip", type=click.IntRange(0), default=0, help="Leave out so many steps first.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def record(out: Path, steps: int | None, skip: int, command: tuple[str, ...]) -> None:
    """Run a PyTorch program, and record its calls, but no tensor's contents.

    COMMAND is what you would type, such as `python train.py` or `torchrun train.py`. Its output
    and exit status pass through. A step ends with an optimizer's step or, in a program with no
    optimizer, when an outermost module returns.
    """
    outcome = record_program(command, out, skip, steps)
    if outcome.calls:
        message = f"wrote {outcome.calls:,} calls to {out}. Next: opatlas advise {out}"
    elif skip:
        message = f"wrote nothing, as the program made no PyTorch call after {skip} steps."
    else:
        message = (
            "wrote nothing, as it saw no PyTorch call. The program's Python must honour PYTHONPATH,"
            " which -E and -I turn off."
        )
    click.echo(f"opatlas record: {message}", err=True)
    sys.exit(outcome.status)
