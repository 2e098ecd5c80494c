"""Will it run? Yes, no or unknown, with the evidence.

A chip that a definition leaves out is unknown: CANN ships implementations from elsewhere.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

import msgspec

from dashboard.chips import find_family, soc_name
from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.catalogue import Definition, Entry, Role
from ops_app.catalogue.engine.matrix import Matrix, Slot, narrow, slots_of
from ops_app.catalogue.engine.request import Casting, Request, nearest_signatures

Verdict = Literal["yes", "no", "unknown"]
Basis = Role | Literal["readme"]

# A report on a whole release says these thousands of times.
DECLARED = say("Declares this chip.")
UNDECLARED = say("Does not declare this chip. CANN may ship it from elsewhere.")
TICKED = say("The product table ticks this chip.")


class Evidence(msgspec.Struct, frozen=True, gc=False):
    basis: Basis
    verdict: Verdict  # by itself
    message: Phrase
    tree: str
    file: str
    line: int | None = None


class Answer(msgspec.Struct, frozen=True, gc=False):
    operator: str
    chip: str
    verdict: Verdict
    basis: Basis | None  # the kind of evidence that decided it
    evidence: list[Evidence]
    nearest: list[Casting]  # empty if a definition for the chip takes the dtypes as they are

    @property
    def is_crossed_out(self) -> bool:
        return (self.verdict, self.basis) == ("unknown", "readme")


def known_chip(name: str, declared: Iterable[str]) -> str:
    """A chip in any spelling. One that nobody has heard of is a slip, and not "unknown"."""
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
    is_offered = readme[0].verdict == "yes" if readme else bool(_shipped(on_core))
    on_cpu = [
        _by_aicpu(definition, request, is_offered)
        for definition in entry.definitions
        if definition.operator.aicpu is not None
    ]
    deciding = _decide(entry, on_core, on_cpu if is_offered else [], readme, request)
    is_taken = any(each.verdict == "yes" for each in on_core)
    return Answer(
        entry.name,
        chip,
        deciding.verdict if deciding else "unknown",
        deciding.basis if deciding else None,
        [*on_core, *_undeclared(entry, chip), *readme, *on_cpu],
        [] if is_taken else nearest_signatures(declared, request),
    )


def _shipped(on_core: Iterable[Evidence]) -> list[Evidence]:
    return [each for each in on_core if each.basis != "experimental"]


def _decide(
    entry: Entry,
    on_core: list[Evidence],
    on_cpu: list[Evidence],
    readme: list[Evidence],
    request: Request,
) -> Evidence | None:
    shipped = _shipped(on_core)
    ticks = [] if request.dtypes else readme  # a product table says nothing of dtypes
    for each in (*shipped, *ticks[:1], *on_cpu, *on_core):
        if each.verdict == "yes":
            return each
    # What an experimental definition lacks, the one that CANN ships may well have.
    refusals = shipped or (on_core if _is_only_experimental(entry) else [])
    if refusals:
        return refusals[0] if all(each.verdict == "no" for each in refusals + on_cpu) else None
    return readme[0] if readme and readme[0].verdict != "yes" else None


def _is_only_experimental(entry: Entry) -> bool:
    return all(definition.is_experimental for definition in entry.definitions)


def _by_matrix(definition: Definition, matrix: Matrix, chip: str, request: Request) -> Evidence:
    verdict, message = _judge(matrix, request)
    place = definition.tree, definition.operator.file, definition.chips[chip].line
    return Evidence(definition.role, verdict, message, *place)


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
            yield Evidence(definition.role, "unknown", UNDECLARED, *place)


def _by_readme(entry: Entry, chip: str) -> Iterator[Evidence]:
    """Beside a stable definition, an experimental one's README speaks only of itself."""
    telling = [d for d in entry.definitions if not d.is_experimental] or entry.definitions
    for (tree, file), readme in {
        (d.tree, d.readme.file): d.readme for d in telling if d.readme
    }.items():
        mark = readme.products.get(chip)
        if mark and mark.supported:
            yield Evidence("readme", "yes", TICKED, tree, file, mark.line)
        elif mark:
            # No proof: installations have many operators that their READMEs cross out.
            message = say("The product table crosses this chip out. CANN may still ship it.")
            yield Evidence("readme", "unknown", message, tree, file, mark.line)


def _by_aicpu(definition: Definition, request: Request, is_offered: bool) -> Evidence:
    """It names no chip, so it counts only where something else puts the operator on this one."""
    operator = definition.operator
    verdict, message = _judge_aicpu(slots_of(operator.inputs, operator.outputs), request)
    if verdict == "yes" and not is_offered:
        verdict, message = "unknown", say("It can run on an AI CPU, but names no chip.")
    return Evidence("aicpu", verdict, message, definition.tree, operator.file, operator.line)


def _judge_aicpu(slots: Sequence[Slot], request: Request) -> tuple[Verdict, Phrase]:
    """Its lists form no columns. Parameters with one list often must agree, as Add's do."""
    wanted = request.placed(slots)
    asked = {(frozenset(slots[i].parameter.dtypes), d) for i, d in (wanted or {}).items()}
    if wanted is None or any(dtype not in listed for listed, dtype in asked):
        return "no", say("On the AI CPU, it does not list these dtypes.")
    if len(asked) > len(dict(asked)):
        return "unknown", say("On the AI CPU, it lists each dtype, but not whether they mix.")
    return "yes", say("It can run on the AI CPU, which is slower.")
