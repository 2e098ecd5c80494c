"""Evaluates one source file, from its bytes to the state after its last declaration."""

import operator
import sys
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from cpp_eval import language  # noqa: F401 (registers the handlers)
from cpp_eval.bodies import parse_unit
from cpp_eval.errors import BudgetError, CppError, open_order, too_deep
from cpp_eval.host import Library
from cpp_eval.limits import Deadline
from cpp_eval.machine import Machine
from cpp_eval.operators import is_true
from cpp_eval.preprocessing.directives import Preprocessor
from cpp_eval.preprocessing.sources import Source, SourceTree
from cpp_eval.preprocessing.unit import Unit
from cpp_eval.scope import Scope
from cpp_eval.stdlib.names import STD
from cpp_eval.syntax import parse_expression

# One call in C++ is a dozen in Python, and MAX_CALL_DEPTH of them must fit.
PYTHON_FRAMES = 6000


Result = TypeVar("Result")


def evaluate(
    source: Source,
    library: Library,
    read: Callable[[Machine], Result],
    tree: SourceTree | None = None,
    unit: Unit | None = None,
    agree: Callable[[Result, Result], bool] = operator.eq,
) -> Result:
    """Runs the file's declarations, and gives what `read` then makes of the machine.

    With no `tree`, no header is read. Whatever goes wrong, here or in `read`, comes out as an
    `InputError` with the file's line. Pass a `unit` to learn what was read even then.

    Where the order of operands could matter, it all runs again with that order reversed, and the
    two results must `agree`.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
    unit = unit or Unit(source.name)
    deadline = Deadline()

    def outcome(run: Machine) -> Result:
        run.globals.use(library.scope)
        run.globals.use(STD.scope)
        run.execute(root, run.globals)
        return read(run)

    def differs(backwards: list[int]) -> bool:
        try:
            return not agree(result, outcome(Machine(unit, deadline, set(backwards))))
        except BudgetError:
            raise
        except CppError:
            return True

    try:
        preprocessor = _preprocessor(unit, deadline, tree, library.headers)
        preprocessor.start_from(_prelude(library))
        preprocessor.read(source)
        root = parse_unit(b"\n".join(unit.rows), deadline)
        result = outcome(first := Machine(unit, deadline))
        _check_order(list(first.open_orders), differs)
    except CppError as error:
        raise unit.explain(error) from None
    except RecursionError:
        raise unit.explain(too_deep()) from None
    return result


def _check_order(rows: list[int], differs: Callable[[list[int]], bool]) -> None:
    if rows and differs(rows):
        culprit = bisect_left(range(len(rows) - 1), True, key=lambda n: differs(rows[: n + 1]))
        raise open_order(rows[culprit])


@cache
def _prelude(library: Library) -> Preprocessor:
    preprocessor = _preprocessor(Unit(library.prelude.name), Deadline(), None, ())
    preprocessor.read(library.prelude)
    return preprocessor


def _preprocessor(
    unit: Unit, deadline: Deadline, tree: SourceTree | None, provided: tuple[str, ...]
) -> Preprocessor:
    return Preprocessor(unit, tree, provided, condition_test(unit, deadline), deadline)


def condition_test(unit: Unit, deadline: Deadline) -> Callable[[bytes], bool]:
    """Evaluates the condition of an `#if`, once its macros are expanded."""

    def holds(condition: bytes) -> bool:
        try:
            node = parse_expression(condition, deadline)
            return is_true(Machine(unit, deadline).evaluate(node, Scope()))
        except CppError as error:
            error.rows.clear()  # they count from the condition, not from the file
            raise

    return holds
