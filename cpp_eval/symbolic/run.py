"""The state of one evaluation, which forks at a branch and merges again after it."""

from collections.abc import Callable
from typing import NamedTuple

from cpp_eval.errors import BudgetError
from cpp_eval.limits import MAX_SYMBOLIC_STEPS
from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic.atoms import FREE, Mark, Pointer, Position, Unknown
from cpp_eval.symbolic.containers import part, replaced
from cpp_eval.symbolic.diagrams import LEAF, NOTHING, Atom, Value, constant
from cpp_eval.symbolic.logic import (
    NEVER,
    SURELY,
    both,
    either,
    merge,
    never,
    possibly,
    project,
    select,
    selector,
    unavoidable,
    unknown_in,
    when_false,
    when_true,
)
from dashboard.phrases import say

RESULT = -1  # the cell in which a value crosses a merge. A library may use those below it.

Expression = Callable[["Run"], Value]
Statement = Callable[["Run"], object]


class Path(NamedTuple):
    reach: Value
    cells: dict[int, Value]
    chosen_at: Place | None


class Event(NamedTuple):
    reach: Value
    what: object


class Failure(NamedTuple):
    """The code reports an error, and no choice of free values avoids that."""

    place: Place
    label: str = ""  # what the library makes of the report
    cause: Value = SURELY  # where the condition that leads to it holds


class Run:
    def __init__(self, stop_at: type | None = None) -> None:
        """A path ends once it notes an event of the type `stop_at`."""
        self.stop_at = stop_at
        self.reach = SURELY
        self.cells: dict[int, Value] = {}
        self.globals: dict[int, Value] = {}  # the first value of each such cell that is in use
        self.chosen_at: Place | None = None  # the last branch that the inputs decided
        self.frame = 0  # the cell of the running function's first variable
        self.next_cell = 0
        self.returns: list[Path] = []
        self.breaks: list[Path] = []
        self.continues: list[Path] = []
        self.events: list[Event] = []
        self.reports: list[tuple[Value, Failure]] = []  # logged errors that no caller has met yet
        self.calls: list[object] = []  # the functions under way
        self.files: set[str] = set()  # those whose code has run
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_SYMBOLIC_STEPS:
            raise BudgetError(
                say("takes more than {limit:,} steps to evaluate", limit=MAX_SYMBOLIC_STEPS)
            )

    def note(self, what: object) -> None:
        if self.reach is not NEVER:
            self.events.append(Event(self.reach, what))
            if type(what) is self.stop_at:
                self.reach = NEVER

    def allocate(self, value: Value) -> Value:
        self.cells[self.next_cell] = value
        self.next_cell += 1
        return constant(Pointer(self.next_cell - 1))

    def load(self, pointer: Value) -> Value:
        """`*pointer`. A library's object stands for a pointer to it as well."""
        if not any(isinstance(atom, (Pointer, Position)) for atom in pointer.atoms):
            return pointer
        return project(pointer, self._referent)

    def _referent(self, atom: Atom) -> Value:
        if isinstance(atom, Pointer):
            return part(self.cells.get(atom.cell, FREE), atom.path)
        if isinstance(atom, Position):
            values = atom.items.values
            return values[atom.index] if 0 <= atom.index < len(values) else NOTHING
        return NOTHING if atom == 0 else constant(atom)

    def store(self, pointer: Value, new: Value) -> None:
        for atom in pointer.atoms:
            if isinstance(atom, Pointer):
                value = new
                if pointer.only is None:
                    is_target = project(pointer, lambda each: constant(int(each == atom)))  # noqa: B023
                    value = select[is_target, new, self._referent(atom)]
                self.cells[atom.cell] = replaced(self.cells.get(atom.cell, FREE), atom.path, value)

    def leave(self) -> Path:
        """Ends the current path here, so that it can be joined in elsewhere."""
        path = Path(self.reach, self.cells, self.chosen_at)
        self.reach, self.cells = NEVER, {}
        return path

    def split_off(self, condition: Value) -> Path:
        """Goes on where the condition holds, and gives the path on which it does not."""
        self.tested(condition)
        other = Path(both[self.reach, when_false[condition,]], self.cells.copy(), self.chosen_at)
        self.reach = both[self.reach, when_true[condition,]]
        return other

    def join(self, path: Path) -> None:
        if path.reach is NEVER:
            return
        if self.reach is NEVER:
            self.reach, self.cells, self.chosen_at = path
            return
        cells, selection = self.cells, None
        for cell, initial in self.globals.items():
            cells.setdefault(cell, initial)
            path.cells.setdefault(cell, initial)
        for cell, value in path.cells.items():
            own = cells.setdefault(cell, value)
            if own is not value:
                selection = selection or selector[self.reach, path.reach]
                cells[cell] = merge(selection, own, value)
        self.reach = either[self.reach, path.reach]

    def fork(
        self,
        condition: Value,
        then: Statement | None,
        otherwise: Statement | None,
        place: Place,
        failure: Failure | None = None,
    ) -> None:
        """Runs both branches, each where it applies. With a `failure`, `then` reports an error."""
        yes, no = when_true[condition,], when_false[condition,]
        if failure:
            yes = unavoidable[yes, no]
            self.note_failure(failure, both[yes, never[no,]])
        elif condition.level != LEAF:
            self.chosen_at = place
        before = self.reach
        into_then, into_otherwise = both[before, yes], both[before, no]
        if into_then is NEVER or into_otherwise is NEVER:
            self.reach = either[into_then, into_otherwise]
            taken = otherwise if into_then is NEVER else then
            if taken and self.reach is not NEVER:
                taken(self)
            return
        self.tested(condition)
        other = Path(into_otherwise, self.cells.copy(), self.chosen_at)
        self.reach = into_then
        if then:
            then(self)
        first = self.leave()
        self.join(other)
        if otherwise:
            otherwise(self)
        all_arrive = first.reach is into_then and self.reach is into_otherwise
        self.join(first)
        if all_arrive:  # whichever way an unknown condition went, the run gets here
            self.reach = both[before, possibly[either[yes, no],]]

    def choose(self, condition: Value, a: Expression, b: Expression, place: Place) -> Value:
        """`condition ? a : b`, for operands that may have effects."""
        self.fork(condition, _keeping(a), _keeping(b), place)
        return self.cells.pop(RESULT, NOTHING)

    def for_each_atom(self, value: Value, action: Callable[[Atom], Value], place: Place) -> Value:
        """Runs the action once for each atom, on the path where the value is that atom."""
        if value.only is not None:
            return action(value.only)
        ends = []
        start = self.leave()
        for atom in sorted(value.atoms - {Mark.DOUBT}, key=_repeatable_order):
            matches = project(value, lambda each: constant(int(each == atom)))  # noqa: B023
            self.join(Path(both[start.reach, when_true[matches,]], start.cells.copy(), place))
            if self.reach is not NEVER:
                result = action(atom)
                self.cells[RESULT] = result
                ends.append(self.leave())
        for path in ends:
            self.join(path)
        return self.cells.pop(RESULT, NOTHING)

    def tested(self, condition: Value) -> Value:
        """Notes what is unknown in it, to explain a result that is left in doubt."""
        for atom in condition.atoms:
            if isinstance(atom, Unknown):
                self.events.append(Event(both[self.reach, unknown_in[condition,]], atom))
        return condition

    def note_failure(self, failure: Failure, cause: Value) -> None:
        """An error that a helper logged on the way is the better explanation, so it comes first."""
        reports, self.reports = self.reports, []
        reach = both[self.reach, cause]
        if reach is not NEVER:
            for logged, report in reports:
                if (shared := both[reach, logged]) is not NEVER:
                    self.events.append(Event(shared, report._replace(cause=cause)))
            self.events.append(Event(reach, failure._replace(cause=cause)))


def _repeatable_order(atom: Atom) -> str:
    return str(getattr(atom, "name", None) or getattr(atom, "cell", ""))


def _keeping(expression: Expression) -> Statement:
    def keep(run: Run) -> None:
        value = expression(run)
        run.cells[RESULT] = value

    return keep
