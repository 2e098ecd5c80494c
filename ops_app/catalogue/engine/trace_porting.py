"""What would become of a trace's calls on a chip."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from dashboard.dtypes import dtype_label
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.judging import Judge, unanswered
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.ported import PortedCall, TracePort
from ops_app.catalogue.engine.pytorch.inputs import TracedCall, as_planned
from ops_app.catalogue.engine.pytorch.walking import is_operator, walk
from ops_app.catalogue.engine.support import Answer, Outcome
from traces_app.engine.details import NO_SHAPES, Call, Details, Usage
from traces_app.engine.digest import Trace
from traces_app.engine.origins import CallSite

WORST_FIRST: tuple[Outcome, ...] = ("fails", "cpu", "ai_cpu", "unknown", "runs")
SITES_KEPT = 5
WIDESPREAD = 3  # kinds of call: from so many, casting at each is the wrong cure
HOST = {"cpu", "meta"}

IMPORT_AGAIN = say("OpAtlas 0.2.0 kept no dtypes of a trace. Import this one again.")
NO_CALLS = say("The trace has no PyTorch calls.")
OTHER_LIBRARY = say("It belongs to neither PyTorch's core nor torch_npu.")


class _Occurrence(msgspec.Struct):
    usage: Usage
    outermost: str
    call: TracedCall
    answer: Answer


def port_trace(trace: Trace, layers: Layers, chip: str, torch_version: str) -> TracePort:
    details, judge = trace.details, Judge(layers, torch_version or None)
    groups: dict[tuple[object, ...], list[_Occurrence]] = defaultdict(list)
    for each in _occurrences(details, judge, chip) if details else ():
        groups[each.call.name, each.answer.outcome, _dtypes(each.call)].append(each)
    rows = list(map(_summarise, groups.values()))
    rows.sort(key=lambda row: (WORST_FIRST.index(row.outcome), -row.count, row.name))
    counts = {each: sum(row.count for row in rows if row.outcome == each) for each in WORST_FIRST}
    notices = list(layers.missing) if counts["unknown"] or layers.is_starter else []
    notices += _widespread_failures(rows)
    if details is None:
        notices.append(IMPORT_AGAIN)
    elif not details.calls:
        notices.append(NO_CALLS)
    elif not details.has_shapes:
        notices.append(NO_SHAPES)
    return TracePort(chip, counts, rows, notices)


def _widespread_failures(rows: list[PortedCall]) -> Iterator[Phrase]:
    """Names a float dtype that is wrong for the whole model, as bfloat16 is on Ascend 310P."""
    by_dtype = defaultdict(list)
    for row in rows:
        if row.outcome == "fails":
            for dtype in dict.fromkeys(cast.source for cast in row.casts):
                by_dtype[dtype].append(row)
    for dtype, failing in by_dtype.items():
        if "float" in dtype_label(dtype) and len({row.name for row in failing}) >= WIDESPREAD:
            yield say(
                "Many kinds of call fail for {dtype}. Rather than cast at each, give the model and"
                " its inputs another dtype before they move to the NPU, and record it again.",
                dtype=dtype_label(dtype),
            )


def _occurrences(details: Details, judge: Judge, chip: str) -> Iterator[_Occurrence]:
    trees: list[TracedCall] = []
    for stored in details.calls:
        inputs = stored.inputs and tuple(map(as_planned, stored.inputs))
        trees.append(TracedCall(stored.name, inputs, [trees[child] for child in stored.children]))
    devices = [_devices(each) for each in details.calls]
    # A program that used an accelerator chose to run the rest on the host, and will do so again.
    elsewhere = HOST if any(each - HOST for each in devices) else {"meta"}
    usages = [u for u in details.distinct() if not set() < devices[u.call] <= elsewhere]
    roots = [replace(trees[each.call], key=at) for at, each in enumerate(usages)]
    for root in roots:
        if not is_operator(root.name) and not root.name.startswith("profiler::"):
            answer = unanswered(root.name, chip, OTHER_LIBRARY)
            yield _Occurrence(usages[root.key], root.name, root, answer)
    answers: dict[int, tuple[object, Answer]] = {}  # by the id of a plan, which equal calls share
    operators = (root for root in roots if is_operator(root.name))
    for call, outermost, plan in walk(judge.planner(chip), operators):
        if id(plan) not in answers:
            answers[id(plan)] = plan, judge.traced(call, plan, chip)
        usage, answer = usages[outermost.key], answers[id(plan)][1]
        if usage.is_backward and answer.outcome == "fails" and call.inputs:
            answer = _without_saved_integers(judge, call, answer)
        yield _Occurrence(usage, outermost.name, call, answer)


def _devices(call: Call) -> set[str]:
    """Only a recording tells them."""
    return {each.device for each in (*call.tensors, *call.outputs) if each.device}


def _without_saved_integers(judge: Judge, call: TracedCall, refusal: Answer) -> Answer:
    """A backward call fails only if it does so whatever integers the forward call saved for it.

    Those differ by backend: max_pool2d saves int64 indices on a CPU, and an int8 mask on an NPU.
    """
    inputs = tuple(
        replace(each, dtype=None) if "INT" in (each.dtype or "") else each
        for each in call.inputs or ()
    )
    plan = judge.planner(refusal.chip).plan_recorded(call.name, inputs)
    answer = judge.traced(replace(call, inputs=inputs), plan, refusal.chip, nearest=False)
    return refusal if answer.outcome == "fails" else answer


def _dtypes(call: TracedCall) -> tuple[str, ...]:
    tensors = [each for each in call.inputs or () if each.kind.startswith("tensor")]
    # A profiler records a Python number as a tensor with no dimensions.
    shaped = [each for each in tensors if each.shape != ()] or tensors
    return tuple(dict.fromkeys(each.dtype for each in shaped if each.dtype))


def _summarise(group: list[_Occurrence]) -> PortedCall:
    first = max(group, key=lambda each: each.usage.count)  # so its reason is the usual one
    sites = Counter[CallSite]()
    for each in group:
        sites.update({site: count for site, count in each.usage.sites if site})
    return PortedCall(
        first.call.name,
        sum(each.usage.count for each in group),
        first.answer.outcome,
        _dtypes(first.call),
        sorted({each.outermost for each in group} - {first.call.name}),
        [site for site, _ in sites.most_common(SITES_KEPT)],
        first.answer,
    )
