"""The one place where "will it run?" is answered, for a call, an API or an operator."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from dashboard.chips import soc_name
from dashboard.dtypes import dtype_distance
from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine import request
from ops_app.catalogue.engine.api_support import DOC_CROSSES, api_support
from ops_app.catalogue.engine.apis import ApiEntry
from ops_app.catalogue.engine.call_support import call_support
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.kernel_support import operator_support
from ops_app.catalogue.engine.layers import Layers, Subject
from ops_app.catalogue.engine.nearest import nearest_casts
from ops_app.catalogue.engine.pytorch.inputs import TracedCall
from ops_app.catalogue.engine.pytorch.layer import Named
from ops_app.catalogue.engine.pytorch.planning import Bound, Planner
from ops_app.catalogue.engine.pytorch.plans import Plan
from ops_app.catalogue.engine.support import Answer, Evidence

Dtypes = Mapping[str, str]  # by parameter

_TYPED_KINDS = ("tensor", "tensors", "dtype")


class Judge:
    """It keeps its answers, and is not thread-safe: make one for each request or command."""

    def __init__(self, layers: Layers, torch_version: str | None = None) -> None:
        self.layers, self.torch_version = layers, torch_version
        self._planners: dict[str, Planner] = {}
        self._api_answers: dict[tuple[object, ...], Answer] = {}

    def answer(
        self, name: str | Subject, chip: str, dtypes: Dtypes | None = None, nearest: bool = True
    ) -> Answer:
        """Parameters that are left out may have any dtype. `nearest` also looks for a cast."""
        chip, dtypes = soc_name(chip), dtypes or {}
        subject = self.layers.find(name) if isinstance(name, str) else name
        if subject is None:
            return unanswered(str(name), chip, say("Nothing that is imported has this name."))
        if subject.kind == "api":
            return self._api_answer(self._api(subject), chip, dtypes, nearest)
        if subject.kind == "call":
            answer = self._call(subject, chip, dtypes)
        else:
            entry = self._operator(subject)
            answer = operator_support(self.layers, self._ask_api, entry, chip, dtypes)
        if not nearest or answer.verdict != "no" or answer.nearest:
            return answer

        def runs(changed: Dtypes) -> bool:
            return _is_on_device(self.answer(subject, chip, changed, nearest=False))

        return replace(answer, nearest=nearest_casts(dtypes, runs))

    def traced(self, call: TracedCall, plan: Plan, chip: str, nearest: bool = True) -> Answer:
        """For what `walk` picked. The cast is also looked for if it runs, but slowly."""
        answer = call_support(self.layers, self._ask_api, plan, chip, is_traced=True)
        planner = self.planner(chip)
        is_poor = answer.outcome in ("fails", "ai_cpu", "cpu")
        bound = planner.bind(call.name, call.inputs) if nearest and is_poor else None
        if not bound:
            return answer
        dtypes = _dtypes_of(bound, plan)

        def runs(changed: Dtypes) -> bool:
            other = planner.plan(call.name, _with_dtypes(bound, changed))
            found = call_support(self.layers, self._ask_api, other, chip)
            if answer.verdict == "no":
                return _is_on_device(found)
            keeps_kind = not any(dtype_distance(dtypes[n], changed[n])[0] for n in dtypes)
            return keeps_kind and found.outcome == "runs"

        return replace(answer, nearest=nearest_casts(dtypes, runs))

    def planner(self, chip: str) -> Planner:
        if chip not in self._planners:
            self._planners[chip] = Planner(self.layers.pytorch, chip, self.torch_version)
        return self._planners[chip]

    def parameters(self, subject: Subject, chip: str = "") -> list[str]:
        """Those that take a dtype, in order. For a call, those of its plainest overload."""
        if subject.kind == "operator":
            return request.parameter_labels(self._operator(subject), chip)
        if subject.kind == "api":
            return self._api(subject).typed_parameters
        fitting = self.planner(chip).fitting(Named(subject.name, subject.overload), {})
        listed = fitting[0].candidate.schema.parameters if fitting else ()
        return [each.name for each in listed if each.kind in _TYPED_KINDS]

    def parse_dtypes(self, subject: Subject, chip: str, words: Iterable[str]) -> dict[str, str]:
        """Takes "x=float16", or bare dtypes in the order of the parameters."""
        return request.parse_dtypes(subject.name, self.parameters(subject, chip), words)

    def _operator(self, subject: Subject) -> Entry:
        if entry := self.layers.operator(subject.name):
            return entry
        raise LookupError(subject)

    def _api(self, subject: Subject) -> ApiEntry:
        if entry := self.layers.api(subject.name):
            return entry
        raise LookupError(subject)

    def _api_answer(self, api: ApiEntry, chip: str, dtypes: Dtypes, nearest: bool) -> Answer:
        dtypes = _by_own_names(api, dtypes)
        answer = self._ask_api(api, chip, dtypes)
        if not nearest or answer.verdict != "no":
            return answer

        def runs(changed: Dtypes) -> bool:
            return api.may_take(chip, changed) and _is_on_device(self._ask_api(api, chip, changed))

        return replace(answer, nearest=nearest_casts(dtypes, runs, api.outputs))

    def _ask_api(
        self, entry: ApiEntry, chip: str, dtypes: Dtypes, numbers: Dtypes | None = None
    ) -> Answer:
        key = entry.name, chip, tuple((numbers or {}).items()), *dtypes.items()
        if key not in self._api_answers:
            self._api_answers[key] = api_support(self.layers, entry, chip, dtypes, numbers)
        return self._api_answers[key]

    def _call(self, subject: Subject, chip: str, dtypes: Dtypes) -> Answer:
        planner, named = self.planner(chip), Named(subject.name, subject.overload)
        if fitting := planner.fitting(named, dtypes):
            plan = planner.plan(subject.name, fitting[0])
        elif planner.fitting(named, {}):
            labels = self.parameters(subject, chip)
            strangers = ", ".join(name for name in dtypes if name not in labels)
            raise request.no_such_parameter(subject.name, strangers, labels)
        else:
            reason = say("torch_npu does not have it for this version of torch")
            plan = Plan(subject.name, subject.overload, "unknown", reason=reason)
        return call_support(self.layers, self._ask_api, plan, chip)


def unanswered(name: str, chip: str, why: Phrase) -> Answer:
    return Answer(
        name, chip, "unknown", None, [Evidence("api", "unknown", why, name=name)], [], None
    )


def _is_on_device(answer: Answer) -> bool:
    """Or at least accepted: docs rule out 310P even for aclnnAdd, and a cast is still the cure."""
    if answer.verdict == "unknown":
        return bool(answer.accepts and answer.reason and answer.reason.message == DOC_CROSSES)
    return answer.outcome in ("runs", "ai_cpu")


def _by_own_names(api: ApiEntry, dtypes: Dtypes) -> dict[str, str]:
    renamed: dict[str, str] = {}
    for name, dtype in dtypes.items():
        if not (own := api.parameter_named(name)):
            raise request.no_such_parameter(api.name, name, api.typed_parameters)
        if own in renamed:
            raise InputError(say("{parameter} is given twice", parameter=own))
        renamed[own] = dtype
    return renamed


def _dtypes_of(bound: Bound, plan: Plan) -> dict[str, str]:
    """Of a traced call's tensors and dtype arguments. Only its plan may know that of a list."""
    passed = {name: q.dtypes.get(at) for q in plan.questions for at, name in q.origins.items()}
    found = {}
    for parameter in bound.candidate.schema.parameters:
        value = bound.arguments.get(parameter.name)
        if parameter.kind == "dtype":
            found[parameter.name] = value if isinstance(value, str) else None
        elif parameter.kind in _TYPED_KINDS and value and not value.is_number:
            is_list = value.kind == "tensors"
            found[parameter.name] = value.dtype or (passed.get(parameter.name) if is_list else None)
    return {name: dtype for name, dtype in found.items() if dtype}


def _with_dtypes(bound: Bound, dtypes: Dtypes) -> Bound:
    arguments = dict(bound.arguments)
    for name, dtype in dtypes.items():
        is_dtype = isinstance(arguments[name], str)
        arguments[name] = dtype if is_dtype else replace(arguments[name], dtype=dtype)
    return Bound(bound.candidate, arguments)
