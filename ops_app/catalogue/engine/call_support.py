"""Will a PyTorch call run? This joins the answers of the aclnn APIs that it calls."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.aclnn.answers import number_dtype
from ops_app.catalogue.engine.aclnn.values import Place
from ops_app.catalogue.engine.apis import ApiEntry
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.pytorch.plans import Plan, Question
from ops_app.catalogue.engine.pytorch.values import Source
from ops_app.catalogue.engine.support import Answer, Evidence, RunsOn, Verdict

NO_KERNEL = say("It needs no kernel.")
NOT_FOLLOWED = say("its implementation could not be followed")


class AskApi(Protocol):
    def __call__(
        self,
        entry: ApiEntry,
        chip: str,
        dtypes: Mapping[str, str],
        numbers: Mapping[str, str] | None = None,
    ) -> Answer:
        """As `api_support` answers."""


def call_support(
    layers: Layers, ask: AskApi, plan: Plan, chip: str, is_traced: bool = False
) -> Answer:
    """A question may leave dtypes open, but a traced call had some, so they must be known."""

    def said(verdict: Verdict, message: Phrase, source: Source | None) -> Evidence:
        if source is None:
            return Evidence("pytorch", verdict, message, name=plan.name)
        origin = layers.call_parts[source.repository].origin
        return origin.evidence(
            plan.name, "pytorch", verdict, message, Place(source.file, source.line)
        )

    def alone(verdict: Verdict, message: Phrase, runs_on: RunsOn | None = None) -> Answer:
        evidence = [said(verdict, message, plan.source)]
        return Answer(plan.name, chip, verdict, "pytorch", evidence, [], "call", runs_on=runs_on)

    reason = plan.reason or NOT_FOLLOWED
    if plan.outcome == "no_kernel":
        return alone("yes", NO_KERNEL)
    if plan.outcome == "cpu":
        return alone("yes", say("It runs on the host's CPU: {reason}.", reason=reason), "cpu")
    if plan.outcome == "refused":
        return alone("no", say("It fails: {reason}", reason=reason))
    undecided = alone("unknown", say("It is not known, as {reason}.", reason=reason))
    if plan.outcome != "api":
        return undecided
    asked = [(each, _ask(layers, ask, each, chip, is_traced)) for each in plan.questions]
    verdict, deciding = _join(layers, plan, asked)
    evidence = [] if deciding or plan.is_complete else undecided.evidence
    for question, answer in sorted(asked, key=lambda pair: pair[1] is not deciding):
        own = verdict if answer is deciding else "yes"
        evidence.append(said(own, _calling_text(question), question.source))
        evidence += answer.evidence
    answers = [answer for _, answer in asked]
    accepts = deciding.accepts if deciding and verdict == "no" else _all_accept(answers)
    if verdict == "unknown" and deciding and deciding.verdict == "no":
        evidence.insert(0, replace(evidence.pop(0), message=_may_fail_text(deciding)))
        deciding = None
    return Answer(
        plan.name,
        chip,
        verdict,
        deciding.basis or "api" if deciding else "api" if verdict == "yes" else "pytorch",
        list(dict.fromkeys(evidence)),
        [],
        "call",
        accepts,
        _slowest(asked) if accepts and verdict != "no" else None,
        deciding.supported if deciding else (),
    )


def _calling_text(question: Question) -> Phrase:
    if question.is_certain:
        return say("It calls {api}.", api=question.api)
    return say("It may call {api}.", api=question.api)


def _may_fail_text(refusal: Answer) -> Phrase:
    return say("It fails if its shapes or values lead it to {api}.", api=refusal.operator)


def _ask(layers: Layers, ask: AskApi, question: Question, chip: str, is_traced: bool) -> Answer:
    def unknown(message: Phrase) -> Answer:
        evidence = Evidence("api", "unknown", message, name=question.api)
        return Answer(question.api, chip, "unknown", "api", [evidence], [], "api")

    if not (entry := layers.api(question.api)):
        return unknown(say("{api} is in no repository that is imported.", api=question.api))
    names = dict(enumerate(entry.parameters))
    dtypes = {name: dtype for at, dtype in question.dtypes.items() if (name := names.get(at))}
    numbers = {
        name: number_dtype(dtype)
        for at, dtype in question.scalars.items()
        if (name := names.get(at))
    }
    answer = ask(entry, chip, dtypes, numbers)
    told = {*question.dtypes, *question.scalars, *question.values, *question.absent}
    untold = [name for at, name in names.items() if name in entry.inputs and at not in told]
    if answer.verdict == "yes" and is_traced and untold:
        message = say("The trace does not tell the dtype of {name}.", name=untold[0])
        return unknown(message)
    if answer.verdict == "yes" and question.dtypes and not entry.typed_parameters:
        return unknown(say("The parameters of {api} are not known.", api=question.api))
    return answer


def _join(
    layers: Layers, plan: Plan, asked: Sequence[tuple[Question, Answer]]
) -> tuple[Verdict, Answer | None]:
    """The verdict, and the answer that keeps it from being yes."""
    refused = [(question, answer) for question, answer in asked if answer.verdict == "no"]
    has_no_other_way = plan.is_complete and len(refused) == len(asked)
    for question, answer in refused:
        if question.is_certain or has_no_other_way:
            return "no", answer
    unknown = [pair for pair in asked if pair[1].verdict == "unknown"]
    # An API that is not imported comes first, as the user can do something about it.
    unknown.sort(key=lambda pair: layers.api(pair[0].api) is not None)
    if doubted := [*refused, *unknown]:
        return "unknown", doubted[0][1]
    return "yes" if plan.is_complete else "unknown", None


def _all_accept(answers: Sequence[Answer]) -> bool | None:
    return all(each.accepts for each in answers) or None


def _slowest(asked: Sequence[tuple[Question, Answer]]) -> RunsOn | None:
    """An API that launches nothing does not count."""
    if any(question.is_certain and answer.runs_on == "ai_cpu" for question, answer in asked):
        return "ai_cpu"
    cores = {
        answer.runs_on
        for _, answer in asked
        if answer.runs_on or any(each.basis == "kernel" for each in answer.evidence)
    }
    return cores.pop() if len(cores) == 1 else None
