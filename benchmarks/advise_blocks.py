"""Times the advice on made-up runs of decoder layers, as recordings and as profiles with shapes.

Only the advice is timed, not the reading of a file. In training, each step is like the last. In
generation, each step has a longer sequence than the last, so only the layers of one step repeat.
"""

import time

import click

from dashboard.cli.output import print_table
from rules_app.advisor.engine.findings import advise
from rules_app.engine.rulebook import Rulebook
from tests.rules_app.advisor.programs import Program, decoder_layer
from traces_app.engine.digest import Trace

LAYERS = 32


def run(calls: int, grows: bool) -> Program:
    program, length = Program(), 8
    while len(program) < calls:
        x = program.tensor((2, length, 64))
        for _ in range(LAYERS):
            x = decoder_layer(x, length)
        length += grows
    return program


def timed(trace: Trace) -> tuple[float, int]:
    book, began = Rulebook(()), time.process_time()
    report = advise(trace, book, book.fill_in())
    return time.process_time() - began, sum(found.cost.count for found in report.findings)


@click.command(help=__doc__)
@click.option("--calls", "sizes", multiple=True, default=[100_000, 1_000_000], show_default=True)
def main(sizes: tuple[int, ...]) -> None:
    rows = []
    for name, grows in (("training", False), ("generation", True)):
        for size in sizes:
            program = run(size, grows)
            traces = {"recording": program.recorded(), "profile": program.profiled()}
            del program  # or the garbage collector would walk it during the timing
            for kind, trace in traces.items():
                seconds, blocks = timed(trace)
                rows.append(
                    [name, kind, f"{trace.operator_count:,}", f"{blocks:,}", f"{seconds:.2f}"]
                )
    print_table(["Run", "Evidence", "Calls", "Blocks", "CPU s"], rows)


if __name__ == "__main__":
    main()
