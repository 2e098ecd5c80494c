"""What changed in the aclnn APIs and the PyTorch calls between two releases."""

from collections.abc import Iterator

from dashboard.dtypes import dtype_label, dtype_labels
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from ops_app.catalogue.engine.aclnn import answers
from ops_app.catalogue.engine.aclnn.values import Api
from ops_app.catalogue.engine.apis import ApiEntry
from ops_app.catalogue.engine.diff import Change, Note, group_by_chips
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.engine.pytorch.layer import Layer


def diff_layers(old: Layers, new: Layers, progress: Progress = no_progress) -> list[Change]:
    """A layer that one release has not imported is left out, or all of it would seem removed."""
    changes: list[Change] = []
    if old.api_names and new.api_names and not (old.predates_apis or new.predates_apis):
        names = sorted({*old.api_names, *new.api_names})
        for done, name in enumerate(names):
            progress(done, len(names), name)
            before, after = old.api(name), new.api(name)
            file = _file_of(after or before)
            changes += group_by_chips(name, ((file, each) for each in _diff_apis(before, after)))
    shared = old.call_parts.keys() & new.call_parts.keys()
    ours, theirs = (
        Layer(filter(None, (each.call_parts[kind].repository.calls for kind in sorted(shared))))
        for each in (old, new)
    )
    for name in sorted({*ours.calls, *theirs.calls}):
        overloads = (theirs.calls.get(name) or ours.calls[name]).overloads
        file = overloads[0].source.file if overloads else ""
        changes += group_by_chips(name, ((file, each) for each in _diff_calls(ours, theirs, name)))
    return changes


def _file_of(api: ApiEntry | None) -> str:
    if api and api.codes:
        return api.codes[0].origin.folder + api.codes[0].file
    return api.doc_origin.folder + api.doc.file if api and api.doc else ""


def _diff_apis(old: ApiEntry | None, new: ApiEntry | None) -> Iterator[Note]:
    if not old or not new:
        yield Note("api", not new, say("The API is added.") if new else say("The API is removed."))
        return
    for chip in sorted(old.doc.products.keys() & new.doc.products if old.doc and new.doc else ()):
        if old.is_ticked(chip) and not new.is_ticked(chip):
            yield Note("api", True, say("Its doc now rules the product out."), chip)
        elif new.is_ticked(chip) and not old.is_ticked(chip):
            yield Note("api", False, say("Its doc now supports the product."), chip)
    # A generated API changes with its definition, which is compared already.
    if not old.code or not new.code or old.code == new.code:
        return
    before, after = _signature(old.code), _signature(new.code)
    if [each.type for each in old.code.parameters] != [each.type for each in new.code.parameters]:
        yield Note("api", True, say("Its parameters changed."), details=(before, after))
        return
    for chip in sorted({*old.code.chips} & {*new.code.chips}):
        yield from _diff_dtypes(old, new, chip)
        yield from _diff_cores(old.code, new.code, chip)


def _signature(api: Api) -> str:
    return f"({', '.join(f'{each.type} {each.name}' for each in api.parameters)})"


def _diff_dtypes(old: ApiEntry, new: ApiEntry, chip: str) -> Iterator[Note]:
    """By position, as a C function's callers do not see its parameters' names."""
    lost, gained = [], []
    pairs = zip(old.support(chip).values(), new.support(chip).items(), strict=True)
    for before, (name, after) in pairs:
        if dtypes := set(before.accepted) - {*after.accepted, *after.unknown}:
            lost.append(f"{name}: {', '.join(dtype_labels(dtypes))}")
        if dtypes := set(after.accepted) - {*before.accepted, *before.unknown}:
            gained.append(f"{name}: {', '.join(dtype_labels(dtypes))}")
    if lost:
        yield Note("api", True, say("Its check no longer accepts some dtypes."), chip, (*lost,))
    if gained:
        yield Note("api", False, say("Its check accepts more dtypes."), chip, (*gained,))


def _diff_cores(old: Api, new: Api, chip: str) -> Iterator[Note]:
    """For the dtypes of its first parameter."""
    names = [next((p.name for p in api.parameters if p.has_dtype), "") for api in (old, new)]
    support = answers.supported_dtypes(new, chip).get(names[1])
    cores = {
        dtype_label(dtype): [
            answers.answer(api, chip, {name: dtype}).core
            for api, name in zip((old, new), names, strict=True)
        ]
        for dtype in (support.accepted if support else ())
    }
    for move, message in (
        (["ai_core", "ai_cpu"], say("Some dtypes move from the AI Core to the AI CPU.")),
        (["ai_cpu", "ai_core"], say("Some dtypes move from the AI CPU to the AI Core.")),
    ):
        if moved := tuple(dtype for dtype, pair in cores.items() if pair == move):
            yield Note("api", False, message, chip, moved)


def _diff_calls(old: Layer, new: Layer, name: str) -> Iterator[Note]:
    """In the newest version of torch that both have."""
    version = next((each for each in reversed(new.versions) if each in old.versions), None)
    before, after = (
        {each.schema.full_name for each in layer.overloads(name, layer.version_for(version))}
        for layer in (old, new)
    )
    if lost := tuple(sorted(before - after)):
        yield Note("call", True, say("torch_npu no longer implements it."), details=lost)
    if gained := tuple(sorted(after - before)):
        yield Note("call", False, say("torch_npu now implements it."), details=gained)
    if new.retirement(name) and not old.retirement(name):
        yield Note("call", False, say("It is being retired."))
    if not before or not after:
        return
    ours, theirs = ({step.name for _, step in each.api_steps(name, version)} for each in (old, new))
    if ours != theirs:
        details = (
            *(f"− {a}" for a in sorted(ours - theirs)),
            *(f"+ {a}" for a in sorted(theirs - ours)),
        )
        yield Note("call", False, say("It calls other APIs."), details=details)
    had, has = old.has_backward(name, version), new.has_backward(name, version)
    if (had, has) == (True, False):
        yield Note("call", True, say("It no longer has a backward."))
    elif (had, has) == (False, True):
        yield Note("call", False, say("It now has a backward."))
