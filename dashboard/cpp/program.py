"""Evaluates one source file, from its bytes to the state after its last declaration."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from dashboard.cpp import language  # noqa: F401 (registers the handlers)
from dashboard.cpp.host import Library
from dashboard.cpp.limits import CppError
from dashboard.cpp.machine import Machine
from dashboard.cpp.operators import is_true
from dashboard.cpp.preprocessing.directives import Preprocessor
from dashboard.cpp.preprocessing.sources import Source, SourceTree
from dashboard.cpp.preprocessing.unit import Unit
from dashboard.cpp.scope import Scope
from dashboard.cpp.stdlib.names import STD
from dashboard.cpp.syntax import check_syntax, parse, parse_expression, wrap_name_lists
from dashboard.files.problems import InputError

# One call in C++ is a dozen in Python, and MAX_CALL_DEPTH of them must fit.
PYTHON_FRAMES = 6000


@contextmanager
def evaluated(
    source: Source, library: Library, tree: SourceTree | None = None, unit: Unit | None = None
) -> Iterator[Machine]:
    """Runs the file's declarations, and gives the machine on which to call what they define.

    With no `tree`, no header is read. Whatever goes wrong, here or in the `with` block, comes out
    as an `InputError` with the file's line. Pass a `unit` to learn what was read even then.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
    unit = unit or Unit(source.name)
    run = Machine(unit)
    run.globals.use(library.scope)
    run.globals.use(STD.scope)
    try:
        preprocessor = Preprocessor(unit, tree, library.headers, partial(_holds, run))
        preprocessor.start_from(_prelude(library))
        preprocessor.read(source)
        root = parse(wrap_name_lists(b"\n".join(unit.rows)))
        check_syntax(root, spare_bodies=True)
        run.execute(root, run.globals)
        yield run
    except CppError as error:
        raise unit.explain(error) from None
    except RecursionError:
        raise InputError("nests too deeply to be evaluated", source.name) from None


@cache
def _prelude(library: Library) -> Preprocessor:
    unit = Unit(library.prelude.name)
    preprocessor = Preprocessor(unit, None, (), partial(_holds, Machine(unit)))
    preprocessor.read(library.prelude)
    return preprocessor


def _holds(run: Machine, condition: bytes) -> bool:
    try:
        return is_true(run.evaluate(parse_expression(condition), Scope()))
    except CppError as error:
        error.rows.clear()  # they count from the condition, not from the file
        raise
