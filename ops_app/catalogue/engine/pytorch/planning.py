"""Works out a call's plan from its inputs, for one chip and one version of torch."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.pytorch import aten
from ops_app.catalogue.engine.pytorch.aten import AtenOverload
from ops_app.catalogue.engine.pytorch.binding import (
    Arguments,
    bind_named,
    bind_recorded,
    bind_values,
    blank_tensors,
)
from ops_app.catalogue.engine.pytorch.branches import one_holds
from ops_app.catalogue.engine.pytorch.evaluation import BLANK, Setting, dtype_of, evaluate, truth
from ops_app.catalogue.engine.pytorch.layer import CAST_API, COPY_API, Layer, Named
from ops_app.catalogue.engine.pytorch.plans import Plan, Question, combined
from ops_app.catalogue.engine.pytorch.schemas import Schema
from ops_app.catalogue.engine.pytorch.values import Overload, Step
from traces_app.engine.inputs import Input

MAX_DEPTH = 8
LEFT_TO_PYTORCH = say("PyTorch's own code does its work")


class Candidate(NamedTuple):
    """An overload, as torch_npu implements it and as PyTorch declares it."""

    schema: Schema
    implemented: Overload | None
    fact: AtenOverload | None

    @property
    def is_left_to_pytorch(self) -> bool:
        """torch_npu lists some composites only to call PyTorch's own code for them."""
        steps = self.implemented.steps if self.implemented else ()
        is_composite = self.fact is not None and self.fact.kind in ("implicit", "explicit")
        return is_composite and {step.kind for step in steps} == {"generic"}

    @property
    def kind(self) -> str:
        if self.implemented and not self.is_left_to_pytorch:
            return "implemented"
        return self.fact.kind if self.fact else "kernel"


class Bound(NamedTuple):
    candidate: Candidate
    arguments: Arguments


class Planner:
    def __init__(self, layer: Layer, chip: str | None, version: str | None = None) -> None:
        """`chip` is a family, as `dashboard.chips.soc_name` gives it."""
        self.layer = layer
        self.chip = chip
        self.version = layer.version_for(version)
        self._candidates: dict[str, list[Candidate]] = {}
        self._inner_plans: dict[tuple[str, tuple[Any, ...]], Plan] = {}

    def candidates(self, name: str) -> list[Candidate]:
        """Those that torch_npu implements come first."""
        if name not in self._candidates:
            namespace, _, bare = name.partition("::")
            declared = aten.operators().get(bare, ()) if namespace == "aten" else ()
            facts = {each.schema.overload: each for each in declared}
            own = [
                Candidate(each.schema, each, facts.pop(each.schema.overload, None))
                for each in self.layer.overloads(name, self.version)
            ]
            self._candidates[name] = own + [Candidate(f.schema, None, f) for f in facts.values()]
        return self._candidates[name]

    def ask(self, named: Named, dtypes: Mapping[str, str]) -> list[Plan]:
        return [self.plan(named.name, each) for each in self.fitting(named, dtypes)]

    def fitting(self, named: Named, dtypes: Mapping[str, str]) -> list[Bound]:
        """The overloads that have these parameters, the plainest first.

        Overloads with `out` count only if the question needs one.
        """
        fitting = [
            Bound(each, arguments)
            for each in self.candidates(named.name)
            if named.overload in (None, each.schema.overload)
            and all(parameter.kind != "dimname" for parameter in each.schema.parameters)
            and (arguments := bind_named(each.schema, dtypes)) is not None
        ]
        plain = [each for each in fitting if not each.candidate.schema.has_out] or fitting
        return sorted(plain, key=_complexity)

    def bind(self, name: str, inputs: Sequence[Input] | None) -> Bound | None:
        """The overload that a traced call used. Without inputs, the plainest, with all unknown."""
        candidates = self.candidates(name)
        if inputs is None:
            plainest = min(candidates, key=lambda each: each.schema.has_out, default=None)
            return plainest and Bound(plainest, _open_arguments(plainest.schema))
        takes_numbers = any(each.fact and each.fact.takes_numbers for each in candidates)
        fitting = [
            Bound(each, arguments)
            for each in candidates
            if (arguments := bind_recorded(each.schema, inputs, takes_numbers)) is not None
        ]

        def misfit(bound: Bound) -> tuple[int, int]:
            return len(bound.arguments), blank_tensors(bound.candidate.schema, bound.arguments)

        return min(fitting, key=misfit, default=None)

    def plan_recorded(self, name: str, inputs: Sequence[Input] | None, depth: int = 0) -> Plan:
        if bound := self.bind(name, inputs):
            return self.plan(name, bound, depth)
        candidates = self.candidates(name)
        if not candidates:
            return _unknown(name, None, say("neither torch_npu nor PyTorch lists this operator"))
        # Another version of torch recorded it. Where no overload runs a kernel, that is no matter.
        plan = self.plan(name, Bound(candidates[0], {}), depth)
        if len({each.kind for each in candidates}) == 1 and plan.outcome in ("no_kernel", "cpu"):
            return replace(plan, overload=None)
        return _unknown(name, None, say("its inputs fit none of its overloads"))

    def plan(self, name: str, bound: Bound, depth: int = 0) -> Plan:
        (schema, implemented, fact), arguments = bound
        if depth > MAX_DEPTH:
            return _unknown(name, schema.overload, say("its calls are nested too deeply to follow"))
        if implemented and not bound.candidate.is_left_to_pytorch:
            return self._implemented(name, implemented, arguments, depth)
        kind = bound.candidate.kind
        if kind in ("view", "allocation"):
            return Plan(name, schema.overload, "no_kernel")
        if kind == "structured" and (delegate := self._out_overload(schema)):
            passed = _open_arguments(delegate.schema) | arguments
            if schema.is_in_place:
                passed[delegate.schema.parameters[-1].name] = arguments.get("self")
            plan = self._implemented(name, delegate, passed, depth)
            return replace(plan, overload=schema.overload)
        if kind in ("kernel", "structured"):
            return self._unimplemented(name, schema)
        if kind == "backend":
            return _unknown(name, schema.overload, say("it is part of another backend"))
        return self._composite(name, schema, fact, arguments, depth)

    def _out_overload(self, schema: Schema) -> Overload | None:
        wanted = [(each.name, each.kind) for each in schema.parameters]
        base = schema.name.removesuffix("_") if schema.is_in_place else schema.name
        for overload in self.layer.overloads(f"aten::{base}", self.version):
            inputs = [(p.name, p.kind) for p in overload.schema.parameters if not p.is_out]
            if inputs == wanted and overload.schema.has_out:
                return overload
        return None

    def _unimplemented(self, name: str, schema: Schema) -> Plan:
        if missing := {"op-plugin", "pytorch"} - self.layer.repositories:
            reason = say(
                "it falls back to the CPU unless {repository} has it, which is not imported",
                repository=" or ".join(sorted(missing)),
            )
            return _unknown(name, schema.overload, reason)
        return Plan(name, schema.overload, "cpu", reason=say("torch_npu does not implement it"))

    def _composite(
        self, name: str, schema: Schema, fact: AtenOverload | None, arguments: Arguments, depth: int
    ) -> Plan:
        """With no trace of its insides, it is taken to make the calls that it made on a sample."""
        if name in aten.CONVERSIONS:
            return self._conversion(name, schema, arguments, depth)
        dtypes: set[Any] = {
            value.dtype
            for key, value in arguments.items()
            if isinstance(value, Input)
            and value.kind.startswith("tensor")
            and value.dtype
            and key not in aten.INDEX_NAMES
        }
        dtypes |= {arguments.get(each.name) for each in schema.parameters if each.kind == "dtype"}
        dtypes.discard(BLANK)
        inner = fact.inner_calls(next(iter(dtypes), None)) if fact else None
        if inner is None or len(dtypes) > 1:
            if aten.is_view(schema.name):
                return Plan(name, schema.overload, "no_kernel")
            reason = say("PyTorch makes it of other calls, which only a trace would show")
            return _unknown(name, schema.overload, reason)
        if not inner and fact and fact.kind != "implicit":
            return _unknown(name, schema.overload, LEFT_TO_PYTORCH)
        parts = [(self.plan_recorded(call.name, call.inputs, depth + 1), True) for call in inner]
        return combined(name, schema.overload, parts)

    def _conversion(self, name: str, schema: Schema, arguments: Arguments, depth: int) -> Plan:
        source = arguments.get("self")
        target = arguments.get("dtype") or dtype_of(arguments.get("other"))
        if target == BLANK or (target and target == dtype_of(source)):
            return Plan(name, schema.overload, "no_kernel")
        return combined(
            name, schema.overload, [(self._call("aten::_to_copy", [source, target], depth), True)]
        )

    def _implemented(self, name: str, overload: Overload, arguments: Arguments, depth: int) -> Plan:
        setting = Setting(arguments, self.chip, self.version)
        alike: dict[tuple[str, str, tuple[Any, ...]], list[Step]] = {}
        for step in overload.steps:
            if all(truth(evaluate(term, setting)) is not False for term in step.when):
                values = tuple(evaluate(term, setting) for term in step.arguments)
                alike.setdefault((step.kind, step.name, values), []).append(step)
        parts = [
            (self._step(steps[0], values, depth), one_holds([s.when for s in steps], setting))
            for (_, _, values), steps in alike.items()
        ]
        return combined(name, overload.schema.overload, parts, overload.source)

    def _step(self, step: Step, values: Sequence[Any], depth: int) -> Plan:
        plan = Plan(step.name, None, "unknown", source=step.source)
        match step.kind:
            case "api":
                return replace(plan, outcome="api", questions=_questions(step, values))
            case "call":
                inner = self._call(step.name, values, depth)
                return replace(
                    inner, questions=tuple(_in_outer_names(q, step, self) for q in inner.questions)
                )
            case "acl_op":
                reason = say("it takes the older acl_op path, which has no aclnn check")
                kernels = (step.name,) if step.name[:1].isupper() else ()
                return replace(plan, outcome="acl_op", reason=reason, kernels=kernels)
            case "cpu":
                return replace(plan, outcome="cpu", reason=say("torch_npu computes it on the CPU"))
            case "refusal":
                reason = say("torch_npu refuses it: {message}", message=step.name)
                return replace(plan, outcome="refused", reason=reason)
            case "generic":
                return replace(plan, reason=LEFT_TO_PYTORCH)
        return replace(plan, reason=say("its implementation could not be followed"))

    def _call(self, name: str, values: Sequence[Any], depth: int) -> Plan:
        key = name, tuple(values)
        if key not in self._inner_plans:
            self._inner_plans[key] = _unknown(name, None, say("its implementation calls itself"))
            self._inner_plans[key] = self._plan_call(name, values, depth)
        return self._inner_plans[key]

    def _plan_call(self, name: str, values: Sequence[Any], depth: int) -> Plan:
        fitting = [
            Bound(each, arguments)
            for each in self.candidates(name)
            if (arguments := bind_values(each.schema, values)) is not None
        ]
        plans = [self.plan(name, each, depth + 1) for each in fitting]
        if not plans:
            return _unknown(name, None, say("its inputs fit none of its overloads"))
        return combined(name, None, [(plan, len(plans) == 1) for plan in plans])


def _in_outer_names(question: Question, step: Step, planner: Planner) -> Question:
    """Names an inner call's arguments by those of the outer call that feed them."""
    schemas = (each.schema for each in planner.candidates(step.name))
    feeds = {
        parameter.name: names[0]
        for schema in schemas
        for parameter, names in zip(schema.parameters, step.feeds, strict=False)
        if len(names) == 1
    }
    origins = {at: feeds[name] for at, name in question.origins.items() if name in feeds}
    return replace(question, origins=origins)


def _questions(step: Step, values: Sequence[Any]) -> tuple[Question, ...]:
    inputs = {at: value for at, value in enumerate(values) if isinstance(value, Input)}
    plain = {at: inputs[at].value if at in inputs else value for at, value in enumerate(values)}
    dtypes = {at: dtype for at, value in enumerate(values) if (dtype := dtype_of(value))}
    scalars = {at for at, value in inputs.items() if value.kind == "scalar"}
    question = Question(
        step.name,
        step.source,
        dtypes={at: dtype for at, dtype in dtypes.items() if at not in scalars},
        scalars={at: dtype for at, dtype in dtypes.items() if at in scalars},
        values={
            at: value
            for at, value in plain.items()
            if value is not None and at not in dtypes.keys() - scalars
        },
        absent=tuple(at for at, value in inputs.items() if value == BLANK),
        origins={at: names[0] for at, names in enumerate(step.feeds) if len(names) == 1},
    )
    if step.name != COPY_API or len({dtypes.get(0), dtypes.get(1)} - {None}) < 2:
        return (question,)
    # A copy to another dtype launches Cast without checking for it. aclnnCast has that check, and
    # is what devices name when `to` fails.
    origins = {0: question.origins[1]} if 1 in question.origins else {}
    return Question(
        CAST_API, step.source, {0: dtypes[1], 1: dtypes[0], 2: dtypes[0]}, origins=origins
    ), question


def _open_arguments(schema: Schema) -> Arguments:
    required = (each for each in schema.parameters if not each.optional)
    return {each.name: Input(each.kind) for each in required if each.kind in ("tensor", "tensors")}


def _complexity(bound: Bound) -> tuple[int, int, int]:
    """Counts its required scalars, its tensors of unknown dtype, and all required arguments."""
    parameters = bound.candidate.schema.parameters
    tensors = [bound.arguments[each.name] for each in parameters if each.kind.startswith("tensor")]
    required = [each for each in parameters if each.default is None]
    return (
        sum(each.kind == "scalar" for each in required),
        sum(each != BLANK and not each.dtype for each in tensors),
        len(required),
    )


def _unknown(name: str, overload: str | None, reason: Phrase) -> Plan:
    return Plan(name, overload, "unknown", is_complete=False, reason=reason)
