"""Will an operator run on a chip that its definitions leave out? Its own aclnn API may tell.

Most definitions declare only the newest chip, while the kernel's wrapper has lists for all.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from ops_app.catalogue.engine.aclnn import answers
from ops_app.catalogue.engine.aclnn.values import Api, Core
from ops_app.catalogue.engine.apis import ApiEntry
from ops_app.catalogue.engine.call_support import AskApi
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.layers import Layers, operator_folder
from ops_app.catalogue.engine.request import Request
from ops_app.catalogue.engine.support import Answer, will_it_run


def operator_support(
    layers: Layers, ask: AskApi, entry: Entry, chip: str, dtypes: Mapping[str, str]
) -> Answer:
    answer = will_it_run(entry, chip, dtypes)
    is_declared = any(d.role != "experimental" for d, _ in entry.declarations.get(chip, ()))
    if is_declared or answer.verdict != "unknown" or not (own := own_api(layers, entry)):
        return answer
    passed = _as_api_parameters(own, Request.of(entry, chip, dtypes))
    if passed is None or not (api := own.code):
        return answer
    by_api = ask(own, chip, passed)
    if by_api.verdict == "no":
        is_proven = _is_taken_elsewhere(api, chip, passed)
    else:
        is_proven = by_api.verdict == "yes" and _reaches(api, entry.name, chip, passed)
    if not is_proven:
        return answer
    return replace(
        by_api,
        operator=entry.name,
        kind="operator",
        evidence=by_api.evidence + answer.evidence,
        runs_on=by_api.runs_on and _core_of(api, entry.name, chip, passed),
    )


def own_api(layers: Layers, entry: Entry) -> ApiEntry | None:
    """The written API that has its name, and lies in its folder."""
    api = layers.api(f"aclnn{entry.name}")
    if not api or not api.codes:
        return None
    origin, file, *_ = api.codes[0]
    folders = {(each.tree, operator_folder(each.operator.file)) for each in entry.definitions}
    return api if (origin.tree, operator_folder(origin.folder + file)) in folders else None


def _as_api_parameters(api: ApiEntry, request: Request) -> dict[str, str] | None:
    """By position among the inputs or the outputs. None if the two lists do not line up."""
    passed = {}
    for index, dtype in request.dtypes.items():
        slot = request.slots[index]
        names = api.outputs if slot.is_output else api.inputs
        count = sum(each.is_output == slot.is_output for each in request.slots)
        if not names or (len(names) != count and slot.position > 0):
            return None
        passed[names[slot.position]] = dtype
    return passed


def _is_taken_elsewhere(api: Api, chip: str, dtypes: Mapping[str, str]) -> bool:
    """A refusal on every chip may be the API's own rule, and says nothing of the kernel."""
    return any(answers.answer(api, other, dtypes).accepts for other in api.chips if other != chip)


def _reaches(api: Api, kernel: str, chip: str, dtypes: Mapping[str, str]) -> bool:
    return any(each.kernel == kernel for each in answers.answer(api, chip, dtypes).launches)


def _core_of(api: Api, kernel: str, chip: str, dtypes: Mapping[str, str]) -> Core | None:
    cores = {e.core for e in answers.answer(api, chip, dtypes).launches if e.kernel == kernel}
    return cores.pop() if len(cores) == 1 else None
