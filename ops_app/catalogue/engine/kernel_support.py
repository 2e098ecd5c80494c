"""Will an operator run on a chip that its definitions leave out? The APIs beside it may tell.

Most definitions declare only the newest chip, while the kernel's wrapper has lists for all.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from ops_app.catalogue.engine.aclnn import answers
from ops_app.catalogue.engine.apis import ApiEntry
from ops_app.catalogue.engine.call_support import AskApi
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.request import Request
from ops_app.catalogue.engine.support import Answer, will_it_run


def operator_support(
    layers: Layers, ask: AskApi, entry: Entry, chip: str, dtypes: Mapping[str, str]
) -> Answer:
    answer = will_it_run(entry, chip, dtypes)
    if answer.verdict == "yes":
        return answer
    request, apis = Request.of(entry, chip, dtypes), layers.apis_beside(entry)
    is_signature = bool(apis) and _is_a_signature(entry, request, dtypes)
    launches = filter(None, (_launch(ask, a, entry, chip, request) for a in apis if is_signature))
    refusals = (_refusal(ask, api, chip, request) for api in apis if _is_named_for(api, entry))
    if answer.verdict == "no" or entry.stable_matrices(chip):  # these have settled the AI Core
        found = next((each for each in launches if each.runs_on == "ai_cpu"), None)
    else:
        found = next(launches, None) or next(filter(None, refusals), None)
    if not found:
        return answer
    evidence, nearest = found.evidence + answer.evidence, answer.nearest
    return replace(found, operator=entry.name, kind="operator", evidence=evidence, nearest=nearest)


def _is_named_for(api: ApiEntry, entry: Entry) -> bool:
    return api.name.lower() == f"aclnn{entry.name}".lower()


def _is_a_signature(entry: Entry, request: Request, dtypes: Mapping[str, str]) -> bool:
    """A launch shows only the first input's dtype, so the rest must be known to go with it."""
    first = request.dtypes.get(0)
    if all(not request.slots[at].is_output and d == first for at, d in request.dtypes.items()):
        return True
    return bool(first) and any(will_it_run(entry, each, dtypes).runs_on for each in entry.chips)


def _launch(ask: AskApi, api: ApiEntry, entry: Entry, chip: str, request: Request) -> Answer | None:
    """The API runs, and passes its first input to the kernel with no cast."""
    dtype = request.dtypes.get(0)
    if not api.code or not api.inputs:
        return None
    passed = {api.inputs[0]: dtype} if dtype else {}
    found = answers.answer(api.code, chip, passed)
    cores = {each.core for each in found.launches if each.kernel == entry.name}
    if not cores or (dtype and found.kernel_dtypes.get(entry.name) != dtype):
        return None
    answer = ask(api, chip, passed)
    runs_on = cores.pop() if len(cores) == 1 and dtype else None
    return replace(answer, runs_on=runs_on) if answer.verdict == "yes" else None


def _refusal(ask: AskApi, api: ApiEntry, chip: str, request: Request) -> Answer | None:
    """The API serves the chip, but with a list that lacks a dtype which another chip's has.

    Any other refusal may be the API's own rule, and says nothing of the kernel.
    """
    passed = _as_api_parameters(api, request)
    if not api.code or not passed or not api.is_ticked(chip):
        return None
    answer = ask(api, chip, passed)
    elsewhere = (answers.answer(api.code, other, passed).accepts for other in api.code.chips)
    return answer if answer.supported and any(elsewhere) else None


def _as_api_parameters(api: ApiEntry, request: Request) -> dict[str, str] | None:
    """By position among the inputs or the outputs. None if the two lists do not line up."""
    passed = {}
    for index, dtype in request.dtypes.items():
        slot = request.slots[index]
        names = api.outputs if slot.is_output else api.inputs
        if len(names) != sum(each.is_output == slot.is_output for each in request.slots):
            return None
        passed[names[slot.position]] = dtype
    return passed
