"""Will an aclnn API run?

Only code proves a no. A yes needs more than a check that passes: many checks ignore the chip or
a parameter, so the doc, or else a kernel's definition, must show that the chip has it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

from msgspec.structs import replace

from dashboard.dtypes import dtype_label, dtype_labels
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.aclnn import answers
from ops_app.catalogue.engine.aclnn.values import Api, Core, Launch, Place
from ops_app.catalogue.engine.apis import ApiEntry, Code, Origin, bare_key
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.request import parameter_labels
from ops_app.catalogue.engine.support import Answer, Basis, Evidence, Verdict, will_it_run

_INNER_API = re.compile(r"aclnnInner(\w+)GetWorkspaceSize")  # generated, for a written one to call

ACCEPTED = say("Its check accepts these dtypes.")
ACCEPTS_SOME = say("Its check accepts some dtypes on this chip.")
DOC_TICKS = say("The doc supports this product.")
DOC_CROSSES = say("The doc rules this product out. CANN may still ship it.")
NOT_SHOWN = say("No doc and no kernel's definition says that this chip has it.")
NOT_COVERED = say("Its check could not be evaluated for this chip and these dtypes.")
HANDS_OVER = say("It hands its work to the API that is generated from the operator's definition.")
DISPUTED = say("Two sources define this API, and they disagree.")


def api_support(
    layers: Layers,
    entry: ApiEntry,
    chip: str,
    dtypes: Mapping[str, str],
    numbers: Mapping[str, str] | None = None,
) -> Answer:
    """Both are keyed by `entry.parameters`. `numbers` has the dtypes of PyTorch's scalars.

    Only the code judges those: PyTorch passes a float as float64, whatever the doc lists.
    """
    by_doc = list(doc_evidence(entry, chip, dtypes))
    if entry.generated_from:
        labelled = {entry.operator_labels[name]: dtype for name, dtype in dtypes.items()}
        answer = _by_definition(entry, entry.generated_from, chip, labelled)
    elif entry.codes:
        answer = _by_codes(layers, entry, chip, dtypes, numbers or {})
    else:
        missing = Evidence("api", "unknown", say("Its source is not imported."), name=entry.name)
        answer = _answer(entry, chip, "unknown", None, [missing])
    verdict, basis = answer.verdict, answer.basis
    if verdict == "yes" and any(each.verdict != "yes" for each in by_doc):
        verdict, basis = "unknown", "doc"
    elif verdict == "unknown" and not dtypes and not entry.code and entry.is_ticked(chip):
        verdict, basis = "yes", "doc"
    return replace(answer, verdict=verdict, basis=basis, evidence=answer.evidence + by_doc)


def _answer(
    entry: ApiEntry, chip: str, verdict: Verdict, basis: Basis | None, evidence: list[Evidence]
) -> Answer:
    return Answer(entry.name, chip, verdict, basis, evidence, [], "api")


# The doc


def doc_evidence(entry: ApiEntry, chip: str, dtypes: Mapping[str, str]) -> Iterator[Evidence]:
    if not (doc := entry.doc) or not (mark := doc.products.get(chip)):
        return

    def said(verdict: Verdict, message: Phrase, line: int) -> Evidence:
        return entry.doc_origin.evidence(entry.name, "doc", verdict, message, Place(doc.file, line))

    if not mark.supported:
        yield said("unknown", DOC_CROSSES, mark.line)
        return
    yield said("yes", DOC_TICKS, mark.line)
    lists = {name: doc.dtypes(entry.doc_names.get(name, ""), chip) for name in dtypes}
    told = [(name, listed, listed.takes(dtypes[name])) for name, listed in lists.items() if listed]
    for name, listed, takes in told:
        if takes is False:
            dtype = dtype_label(dtypes[name])
            message = say("The doc does not list {dtype} for {name}.", dtype=dtype, name=name)
            yield said("unknown", message, listed.lines[-1])
            return
    if lines := {name: listed.lines[0] for name, listed, takes in told if takes}:
        named = ", ".join(f"{name}={dtype_label(dtypes[name])}" for name in lines)
        yield said("yes", say("The doc lists {dtypes}.", dtypes=named), min(lines.values()))


# A generated API


def _by_definition(entry: ApiEntry, operator: Entry, chip: str, dtypes: dict[str, str]) -> Answer:
    """Its check is the matrix. It never turns to the AI CPU, so those definitions do not count."""
    on_core = Entry.of(d for d in operator.definitions if d.role != "aicpu" or d is operator.main)
    answer = will_it_run(on_core, chip, dtypes)
    is_by_matrix = answer.verdict != "unknown" and answer.basis != "readme"
    accepts = answer.verdict == "yes" if is_by_matrix else None
    return replace(answer, operator=entry.name, kind="api", accepts=accepts, nearest=[])


# A written API


def _by_codes(
    layers: Layers,
    entry: ApiEntry,
    chip: str,
    dtypes: Mapping[str, str],
    numbers: Mapping[str, str],
) -> Answer:
    first, *others = (_by_code(layers, entry, code, chip, dtypes, numbers) for code in entry.codes)
    if rivals := [each for each in others if {each.accepts, first.accepts} == {True, False}]:
        disputed = Evidence("api", "unknown", DISPUTED, name=entry.name)
        return _answer(
            entry, chip, "unknown", "api", [disputed, *first.evidence, *rivals[0].evidence]
        )
    return first


def _by_code(
    layers: Layers,
    entry: ApiEntry,
    code: Code,
    chip: str,
    dtypes: Mapping[str, str],
    numbers: Mapping[str, str],
) -> Answer:
    def answered(verdict: Verdict, message: Phrase, place: Place) -> Answer:
        evidence = code.origin.evidence(entry.name, "api", verdict, message, place)
        return _answer(entry, chip, verdict, "api", [evidence])

    if not (api := code.api):
        cause, line = (code.problem.cause, code.problem.line) if code.problem else (code.file, 1)
        message = say("Not evaluated: {cause}", cause=cause)
        return answered("unknown", message, Place(code.file, line or 1))
    if not dtypes.keys() <= {each.name for each in api.parameters if each.has_dtype}:
        return answered("unknown", DISPUTED, api.place)
    scalars = {each.name for each in api.parameters if each.kind == "scalar"}
    passed = {name: dtype for name, dtype in numbers.items() if name in scalars}
    found = answers.answer(api, chip, {**passed, **dtypes})
    if refusal := found.refusal:
        answer = answered("no", _refusal_text(refusal, found.dtypes), refusal.place)
        return replace(answer, accepts=found.accepts, supported=refusal.supported)
    if found.accepts:
        evidence = list(_acceptance(layers, entry, code.origin, api, chip, dtypes, found))
        verdict: Verdict = "yes" if all(each.verdict == "yes" for each in evidence) else "unknown"
        answer = _answer(entry, chip, verdict, "api", evidence + _launched(code.origin, found))
        return replace(answer, accepts=True, runs_on=found.core)
    if not (unknown := found.unknown):
        return answered("unknown", NOT_COVERED, api.place)
    if inner := _by_inner_api(layers, entry, unknown.name, chip, dtypes):
        handover = answered("unknown", HANDS_OVER, unknown.place)
        return replace(inner, evidence=handover.evidence + inner.evidence)
    message = say("Its check depends on {name}, which could not be evaluated.", name=unknown.name)
    return answered("unknown", message if unknown.name else NOT_COVERED, unknown.place)


def _refusal_text(refusal: answers.Refusal, judged: Mapping[str, str]) -> Phrase:
    tested = {name: dtype_label(judged[name]) for name in refusal.parameters if name in judged}
    if not tested:
        return say("Its check refuses this chip.")
    if refusal.supported:
        [(name, dtype)] = tested.items()
        return say(
            "It refuses {dtype} for {parameter}, and takes {dtypes}.",
            dtype=dtype,
            parameter=name,
            dtypes=", ".join(dtype_labels(refusal.supported)),
        )
    listed = ", ".join(f"{name}={dtype}" for name, dtype in tested.items())
    return say("It refuses {dtypes}.", dtypes=listed)


def _acceptance(
    layers: Layers,
    entry: ApiEntry,
    origin: Origin,
    api: Api,
    chip: str,
    dtypes: Mapping[str, str],
    found: answers.Answer,
) -> Iterator[Evidence]:
    def said(verdict: Verdict, message: Phrase, place: Place = api.place) -> Evidence:
        return origin.evidence(entry.name, "api", verdict, message, place)

    column = api.chips.index(chip)
    lists = [(mask.bit_count(), c.place) for c in found.passed if (mask := c.passing[column])]
    narrowest = min(lists, key=itemgetter(0), default=(0, api.place))[1]
    yield said("yes", ACCEPTED if dtypes else ACCEPTS_SOME, narrowest)
    for name, dtype in dtypes.items():
        if not _is_vouched_for(entry, chip, name, dtype):
            message = say("Its check lets any dtype through for {name}.", name=name)
            yield said("unknown", message)
    if not (entry.doc and chip in entry.doc.products):
        yield _by_kernels(layers, found.launches, chip) or said("unknown", NOT_SHOWN)
    if dtypes and (lacking := _kernel_that_lacks_the_dtype(layers, found, chip)):
        yield said("unknown", lacking, found.launches[0].chosen_at or api.place)


def _kernel_that_lacks_the_dtype(layers: Layers, found: answers.Answer, chip: str) -> Phrase | None:
    """A wrapper may send a dtype to the AI Core for which no kernel is built."""
    (kernel, core), *others = {(each.kernel, each.core) for each in found.launches} or [("", None)]
    dtype = found.kernel_dtypes.get(kernel)
    entry = layers.operator(kernel) if dtype and core == "ai_core" and not others else None
    lists = (
        [m.parameters[0].dtypes for m in entry.stable_matrices(chip) if m.width] if entry else []
    )
    if not dtype or not lists or any(dtype in each or not each for each in lists):
        return None
    return say(
        "It launches {kernel} with {dtype}, which that operator's definition lacks on this chip.",
        kernel=kernel,
        dtype=dtype_label(dtype),
    )


def _is_vouched_for(entry: ApiEntry, chip: str, name: str, dtype: str) -> bool:
    """By a check or by the doc. An output may also have any dtype that the input may."""
    if not entry.is_unchecked(name, chip) or entry.doc_takes(name, chip, dtype):
        return True
    inputs = entry.inputs[:1] if name in entry.outputs else []
    return any(
        entry.may_take(chip, {each: dtype}) and _is_vouched_for(entry, chip, each, dtype)
        for each in inputs
    )


def _by_kernels(layers: Layers, launches: Iterable[Launch], chip: str) -> Evidence | None:
    """What shows that the chip has its kernels, as far as they are imported."""
    entries = filter(None, (layers.operator(each.kernel) for each in launches))
    found = [will_it_run(each, chip) for each in entries]
    return found[0].reason if found and all(each.verdict == "yes" for each in found) else None


def _launched(origin: Origin, found: answers.Answer) -> list[Evidence]:
    distinct = {(each.kernel, each.core): each for each in found.launches}
    evidence = []
    for (kernel, core), each in distinct.items():
        place, message = each.chosen_at or each.place, _launch_text(kernel, core)
        said = origin.evidence(kernel, "kernel", "yes" if core else "unknown", message, place)
        evidence.append(replace(said, core=core))
    return evidence


def _launch_text(kernel: str, core: Core | None) -> Phrase:
    if core == "ai_core":
        return say("It may launch {kernel} on the AI Core.", kernel=kernel)
    if core == "ai_cpu":
        return say("It may launch {kernel} on the AI CPU.", kernel=kernel)
    return say("It may launch {kernel}, whose core another repository chooses.", kernel=kernel)


def _by_inner_api(
    layers: Layers, entry: ApiEntry, function: str, chip: str, dtypes: Mapping[str, str]
) -> Answer | None:
    inner = _INNER_API.fullmatch(function)
    if not inner or not (operator := layers.operator(inner[1])):
        return None
    labels = {bare_key(label): label for label in parameter_labels(operator, chip)}
    labelled = {labels.get(bare_key(name), ""): dtype for name, dtype in dtypes.items()}
    if "" in labelled or len(labelled) < len(dtypes):
        return None
    return _by_definition(entry, operator, chip, labelled)
