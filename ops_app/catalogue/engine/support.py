"""Will it run? Yes, no or unknown, with the evidence.

A chip that a definition leaves out is unknown: CANN ships implementations from elsewhere.
An AI CPU definition names no chip, so it never proves a yes. It can only put a no in doubt.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal

import msgspec

from dashboard.chips import find_family, soc_name
from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.catalogue import Definition, Entry, Role
from ops_app.catalogue.engine.matrix import Matrix, Slot, narrow, pair_slots, slots_of
from ops_app.catalogue.engine.request import Casting, Request, nearest_signatures

Verdict = Literal["yes", "no", "unknown"]
Basis = Role | Literal["readme", "pytorch", "api", "doc", "kernel"]
Kind = Literal["call", "api", "operator"]
RunsOn = Literal["ai_core", "ai_cpu", "cpu"]
Outcome = Literal["runs", "ai_cpu", "cpu", "fails", "unknown"]

# Built once, as a report on a whole release uses them thousands of times.
DECLARED = say("Declares this chip.")
UNDECLARED = say("Does not declare this chip. CANN may ship it from elsewhere.")
AICPU_POSSIBLE = say("It may run on the AI CPU, but this names no chip.")
TICKED = say("The product table ticks this chip.")


class Evidence(msgspec.Struct, frozen=True, gc=False):
    basis: Basis
    verdict: Verdict  # what this evidence alone would give
    message: Phrase
    tree: str = ""
    file: str = ""  # "" if no line of source says so
    line: int | None = None
    name: str = ""  # the call, API or operator that it is about
    core: RunsOn | None = None  # where a kernel's wrapper sends it


class Answer(msgspec.Struct, frozen=True, gc=False):
    operator: str  # or the API, or the call
    chip: str
    verdict: Verdict
    basis: Basis | None  # the kind of evidence that decided it
    evidence: list[Evidence]
    nearest: list[Casting]  # empty if a definition for the chip takes the dtypes as they are
    kind: Kind | None = "operator"  # None for a name that is not known
    accepts: bool | None = None  # what the aclnn API's own check does
    runs_on: RunsOn | None = None
    supported: tuple[str, ...] = ()  # the dtypes of the API's list that refused

    @property
    def outcome(self) -> Outcome:
        if self.verdict != "yes":
            return "fails" if self.verdict == "no" else "unknown"
        return self.runs_on if self.runs_on in ("ai_cpu", "cpu") else "runs"

    @property
    def reason(self) -> Evidence | None:
        """What decided it, why it is unknown, or what chose the AI CPU."""
        on_ai_cpu = (each for each in self.evidence if each.core == self.outcome == "ai_cpu")
        alike = [each for each in self.evidence if each.basis == self.basis] or self.evidence
        agreeing = (each for each in alike if each.verdict == self.verdict)
        return next(chain(on_ai_cpu, agreeing, alike), None)

    @property
    def is_crossed_out(self) -> bool:
        return (self.verdict, self.basis) == ("unknown", "readme")


def known_chip(name: str, declared: Iterable[str]) -> str:
    """A chip in any spelling. An unrecognised name is refused, as it is probably a typo."""
    chip = soc_name(name)
    if find_family(name) or chip in declared:
        return chip
    raise InputError(
        say("{name} is not a known chip; write one as ascend910b, 950 or A3", name=repr(name))
    )


def will_it_run(entry: Entry, chip: str, dtypes: Mapping[str, str] | None = None) -> Answer:
    """`dtypes` is by parameter. With none, the question is whether the chip has the operator."""
    chip = soc_name(chip)
    request = Request.of(entry, chip, dtypes or {})
    declared = entry.declarations.get(chip, [])
    on_core = [_by_matrix(definition, matrix, chip, request) for definition, matrix in declared]
    readme = list(_by_readme(entry, chip))
    on_cpu = [
        _by_aicpu(definition, request)
        for definition in entry.definitions
        if definition.operator.aicpu is not None
    ]
    deciding = _decide(entry, on_core, on_cpu, readme, request)
    is_taken = any(each.verdict == "yes" for each in on_core)
    is_proven = deciding in on_core and deciding and deciding.verdict == "yes"
    return Answer(
        entry.name,
        chip,
        deciding.verdict if deciding else "unknown",
        deciding.basis if deciding else None,
        [*on_core, *_undeclared(entry, chip), *readme, *on_cpu],
        [] if is_taken else nearest_signatures(declared, request),
        runs_on="ai_core" if is_proven else None,
    )


def _decide(
    entry: Entry,
    on_core: list[Evidence],
    on_cpu: list[Evidence],
    readme: list[Evidence],
    request: Request,
) -> Evidence | None:
    """The evidence that settles the answer, if any does."""
    shipped = [each for each in on_core if each.basis != "experimental"]
    if {"yes", "no"} <= {each.verdict for each in shipped if each.basis == "aicore"}:
        return None  # such as a repository and its fork: only one of them is built
    ticks = [] if request.dtypes else readme  # a product table says nothing of dtypes
    for each in (*shipped, *ticks[:1], *on_core):
        if each.verdict == "yes":
            return each
    # An experimental definition's no counts only if CANN ships no other implementation.
    refusals = shipped or (on_core if _is_only_experimental(entry) else [])
    if refusals:
        return refusals[0] if all(each.verdict == "no" for each in refusals + on_cpu) else None
    return readme[0] if readme and readme[0].verdict != "yes" else None


def _is_only_experimental(entry: Entry) -> bool:
    return all(definition.is_experimental for definition in entry.definitions)


def _by_matrix(definition: Definition, matrix: Matrix, chip: str, request: Request) -> Evidence:
    verdict, message = _judge(matrix, request)
    place = definition.tree, definition.operator.file, definition.chips[chip].line
    return Evidence(definition.role, verdict, message, *place, definition.operator.name)


def _judge(matrix: Matrix, request: Request) -> tuple[Verdict, Phrase]:
    if not request.dtypes:
        return "yes", DECLARED
    wanted = request.placed(matrix.slots)
    if wanted is None:
        return "no", say("Declares this chip, with other parameters.")
    columns = matrix.columns
    if matches := narrow(columns, wanted):
        return "yes", say("Column {number} takes these dtypes.", number=matches[0].number)
    listed = {i: dtype for i, dtype in wanted.items() if matrix.parameters[i].dtypes}
    if not columns or narrow(columns, listed):
        return "unknown", say("Declares this chip, but does not list the dtypes.")
    return "no", say("Declares this chip, but no signature has these dtypes.")


def _undeclared(entry: Entry, chip: str) -> Iterator[Evidence]:
    for definition in entry.definitions:
        operator = definition.operator
        if definition.role in ("aicore", "experimental") and chip not in definition.chips:
            place = definition.tree, operator.file, operator.line
            yield Evidence(definition.role, "unknown", UNDECLARED, *place, entry.name)


def _by_readme(entry: Entry, chip: str) -> Iterator[Evidence]:
    """An experimental definition's README counts only if there is no stable definition."""
    counted = [d for d in entry.definitions if not d.is_experimental] or entry.definitions
    for (tree, file), readme in {
        (d.tree, d.readme.file): d.readme for d in counted if d.readme
    }.items():
        mark = readme.products.get(chip)
        if mark and mark.supported:
            yield Evidence("readme", "yes", TICKED, tree, file, mark.line, entry.name)
        elif mark:
            # No proof: installations have many operators that their READMEs cross out.
            message = say("The product table crosses this chip out. CANN may still ship it.")
            yield Evidence("readme", "unknown", message, tree, file, mark.line, entry.name)


def _by_aicpu(definition: Definition, request: Request) -> Evidence:
    operator = definition.operator
    verdict, message = _judge_aicpu(slots_of(operator.inputs, operator.outputs), request)
    place = definition.tree, operator.file, operator.line
    return Evidence("aicpu", verdict, message, *place, operator.name)


def _judge_aicpu(slots: Sequence[Slot], request: Request) -> tuple[Verdict, Phrase]:
    """A parameter that it does not describe, or lists no dtypes for, rules nothing out."""
    for i, j in pair_slots(request.slots, slots).items():
        listed = slots[j].parameter.dtypes
        if listed and i in request.dtypes and request.dtypes[i] not in listed:
            return "no", say("On the AI CPU, it does not list these dtypes.")
    return "unknown", AICPU_POSSIBLE
