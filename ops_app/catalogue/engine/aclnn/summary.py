"""Turns the events of one run into an `Api`."""

from functools import reduce

import msgspec

from cpp_eval.preprocessing import unit
from cpp_eval.symbolic import atoms
from cpp_eval.symbolic.diagrams import LEAF, NOTHING, Operation, Value, branch, constant, levels
from cpp_eval.symbolic.logic import (
    NEVER,
    SURELY,
    both,
    either,
    merge,
    never,
    possibly,
    selector,
    surely,
    when_false,
)
from cpp_eval.symbolic.run import Event, Failure, Run
from ops_app.catalogue.engine.aclnn.opbase import (
    CHIP,
    CORE_RANKS,
    PLATFORMS,
    SLOWEST,
    CheckPassed,
    Launched,
    WrapperRefused,
)
from ops_app.catalogue.engine.aclnn.tensors import Prepared, Tensor
from ops_app.catalogue.engine.aclnn.values import (
    ABSENT,
    BITS,
    CORES,
    Api,
    Check,
    Decision,
    Launch,
    Outcome,
    Parameter,
    Place,
    Unknown,
)

_VALUE_BITS = (*BITS.values(), ABSENT)
_EVERY_DTYPE = sum(BITS.values())


def _trivial_overlay(where: Value, top: Value, below: Value) -> Value | None:
    return below if where is NEVER or top is below else top if where.level == LEAF else None


_overlay = Operation(lambda *_: NOTHING, _trivial_overlay)


def _core_of(slowest: Value) -> Value:
    ranks = slowest.atoms - {atoms.Mark.DOUBT}
    if ranks == {CORE_RANKS["ai_cpu"]}:
        return constant(CORES.index("ai_cpu"))
    is_core = CORE_RANKS["ai_core"] in ranks and CORE_RANKS["ai_cpu"] not in ranks
    return constant(CORES.index("ai_core" if is_core else None))


_core = Operation(_core_of)


def summarise(
    name: str, place: unit.Place, parameters: list[Parameter], run: Run, status: Value
) -> Api:
    ranking = _Ranking(parameters)
    runs = _rank(ranking, run, status, place)
    launches = _launches(run.events, runs)
    table = _Table()
    outcome_root = table.add(ranking.diagram)
    launch_roots = tuple(map(table.add, launches.values()))
    core = _core[atoms.FALSE if run.stop_at else run.cells.get(SLOWEST, atoms.FALSE),]
    return Api(
        name,
        Place(*place),
        tuple(
            msgspec.structs.replace(each, optional=each.has_dtype and _allows_null(runs, level))
            for level, each in enumerate(parameters, 1)
        ),
        tuple(PLATFORMS),
        tuple(ranking.checks),
        tuple(launches),
        tuple(ranking.outcomes),
        outcome_root=outcome_root,
        launch_roots=launch_roots,
        core_root=table.add(core),
        decisions=tuple(table.decisions),
    )


def _rank(ranking: "_Ranking", run: Run, status: Value, entry: unit.Place) -> Value:
    """Gives every call its outcome, the worst first. Returns the calls that run."""
    passed = _anywhere(run.events, CheckPassed)
    finished = both[run.reach, when_false[status,]]
    if run.stop_at:
        finished = either[finished, passed]
    # A return before any work is a shortcut for empty input, unless the API never does more.
    worked = either[passed, _anywhere(run.events, Prepared)]
    if surely[worked,] is not NEVER:
        in_doubt = both[possibly[finished,], never[surely[finished,],]]
        finished = both[finished, either[possibly[worked,], in_doubt]]
    runs = either[surely[finished,], both[surely[passed,], possibly[finished,]]]
    refused = never[finished,]
    refused_late = both[refused, both[surely[passed,], _anywhere(run.events, WrapperRefused)]]
    ranking.add_failures(run.events, both[refused, never[refused_late,]], accepts=False)
    unexplained = both[ranking.complete_calls(), never[refused_late,]]
    undecided = both[either[possibly[finished,], unexplained], never[runs,]]
    ranking.add_unknowns(run.events, undecided, entry)
    ranking.add_failures(run.events, possibly[refused_late,], accepts=True)
    ranking.add(Outcome(True), runs)
    return runs


def _anywhere(events: list[Event], kind: type) -> Value:
    reaches = {reach: None for reach, what in events if isinstance(what, kind)}
    return reduce(lambda a, b: either[a, b], reaches, NEVER)


def _launches(events: list[Event], runs: Value) -> dict[Launch, Value]:
    """For each, the diagram that `Api.launch_roots` describes."""
    found: dict[Launch, tuple[Value, Value]] = {}
    for reach, what in events:
        if isinstance(what, Launched) and (where := both[possibly[reach,], runs]) is not NEVER:
            chosen_at = Place(*what.chosen_at) if what.chosen_at else None
            launch = Launch(what.kernel, what.core, Place(*what.place), chosen_at)
            before, tensor = found.get(launch, (NEVER, what.first_input))
            merged = merge(selector[before, where], tensor, what.first_input)
            found[launch] = either[before, where], merged
    return {
        launch: merge(selector[where, both[runs, never[where,]]], _input[tensor,], atoms.FALSE)
        for launch, (where, tensor) in found.items()
    }


def _input_of(tensor: Value) -> Value:
    dtypes = {each.dtype if isinstance(each, Tensor) else None for each in tensor.atoms}
    only = dtypes.pop() if len(dtypes) == 1 else None
    return constant(BITS.get(only.name, ABSENT) if isinstance(only, atoms.Symbol) else ABSENT)


_input = Operation(_input_of)


def _allows_null(reach: Value, level: int) -> bool:
    nodes = {reach}
    while above := {node for node in nodes if node.level < level}:
        nodes = nodes - above | {child for node in above for child in node.children}
    return any((n.children[-1] if n.level == level else n) is not NEVER for n in nodes)


class _Ranking:
    """Gives each call the first outcome that applies to it."""

    def __init__(self, parameters: list[Parameter]) -> None:
        self.parameters = parameters
        self.outcomes = [Outcome(None)]  # for calls that lack a required parameter
        self.checks: list[Check] = []
        self.diagram = constant(0)
        self._open = SURELY

    def add(self, outcome: Outcome, where: Value) -> None:
        where = both[self._open, where]
        if where is not NEVER:
            self.diagram = _overlay[where, constant(len(self.outcomes)), self.diagram]
            self.outcomes.append(outcome)
            self._open = both[self._open, never[where,]]

    def add_failures(self, events: list[Event], among: Value, accepts: bool) -> None:
        among = both[among, self._open]
        for reach, failure in events:
            if among is NEVER:
                break
            if isinstance(failure, Failure):
                where = both[among, possibly[reach,]]
                if where is not NEVER:
                    among = both[among, never[where,]]
                    self._add_check(self._check(failure, where), accepts, where)

    def _add_check(self, check: Check, accepts: bool, where: Value) -> None:
        if set(check.passing) <= {None, _EVERY_DTYPE}:  # it only refuses a null pointer
            self._open = both[self._open, never[where,]]
        else:
            self.add(Outcome(accepts, len(self.checks)), where)
            self.checks.append(check)

    def complete_calls(self) -> Value:
        """The calls in which no tensor or scalar is a null pointer."""
        calls = SURELY
        for level, parameter in reversed(list(enumerate(self.parameters, 1))):
            if parameter.has_dtype:
                calls = branch(level, (*[calls] * len(BITS), NEVER))
        return calls

    def add_unknowns(self, events: list[Event], among: Value, entry: unit.Place) -> None:
        for reach, what in events:
            if isinstance(what, atoms.Unknown):
                unknown = Unknown(Place(*what.place), what.name)
                self.add(Outcome(None, unknown=unknown), both[among, possibly[reach,]])
        self.add(Outcome(None, unknown=Unknown(Place(*entry), "")), among)

    def _check(self, failure: Failure, where: Value) -> Check:
        tested = sorted(levels(failure.cause) - {CHIP})
        passing = [
            None if _on_chip(where, chip) is NEVER else _passing(_on_chip(failure.cause, chip))
            for chip in range(len(PLATFORMS))
        ]
        names = tuple(self.parameters[level - 1].name for level in tested)
        return Check(Place(*failure.place), names, failure.label, tuple(passing))


def _on_chip(value: Value, chip: int) -> Value:
    return value.children[chip] if value.level == CHIP else value


def _passing(failing: Value) -> int:
    if len(levels(failing)) != 1:
        return 0
    outcomes = zip(BITS.values(), failing.children, strict=False)
    return sum(bit for bit, child in outcomes if child is NEVER)


class _Table:
    """Stores diagrams whose leaves are numbers, each shared node once."""

    def __init__(self) -> None:
        self.decisions: list[Decision] = []
        self._targets: dict[Value, int] = {}

    def add(self, value: Value) -> int:
        if value.level == LEAF:
            return ~(value.only if isinstance(value.only, int) else 0)
        if value not in self._targets:
            bits = [1 << n for n in range(len(PLATFORMS))] if value.level == CHIP else _VALUE_BITS
            masks: dict[Value, int] = {}
            for bit, child in zip(bits, value.children, strict=True):
                masks[child] = masks.get(child, 0) | bit
            targets = tuple(map(self.add, masks))
            self._targets[value] = len(self.decisions)
            self.decisions.append(Decision(value.level, tuple(masks.values()), targets))
        return self._targets[value]
