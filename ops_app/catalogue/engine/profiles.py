"""What a page says of an API or a call besides its answers, and the links between the layers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from ops_app.catalogue.engine.apis import ApiEntry, Origin
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.layers import Layers, Subject
from ops_app.catalogue.engine.pytorch import aten
from ops_app.catalogue.engine.pytorch.layer import Caller, python_name
from ops_app.catalogue.engine.pytorch.values import Overload, Source
from ops_app.catalogue.engine.support import Kind

ApisByKernel = Mapping[str, Sequence[str]]


class Line(msgspec.Struct, frozen=True):
    """A line of source in a release."""

    tree: str
    file: str
    line: int | None


class Link(msgspec.Struct, frozen=True):
    kind: Kind
    name: str
    source: Line | None = None  # where the upper one calls the lower one
    is_imported: bool = True


class ApiParameter(msgspec.Struct, frozen=True):
    name: str
    type: str
    is_output: bool


class ApiProfile(msgspec.Struct, frozen=True):
    name: str
    source: Line | None
    doc: Line | None
    generated_from: str | None
    parameters: list[ApiParameter]
    calls: list[Link]
    operators: list[Link]


class Implementation(msgspec.Struct, frozen=True):
    signature: str
    versions: list[str]  # of torch; empty for all
    is_acl_op: bool
    source: Line | None  # None for what only PyTorch declares
    apis: list[str]


class Retiring(msgspec.Struct, frozen=True):
    replacement: str
    source: Line


class CallProfile(msgspec.Struct, frozen=True):
    name: str
    python_name: str
    implementations: list[Implementation]
    has_backward: bool | None  # None where PyTorch decides
    backward: Line | None
    retiring: Retiring | None
    calls: list[Link]  # that it is made of
    apis: list[Link]
    operators: list[Link]


def apis_by_kernel(layers: Layers) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for api in filter(None, map(layers.api, layers.api_names)):
        for kernel in _kernels(api):
            found[kernel].append(api.name)
    return dict(found)


def users_of(layers: Layers, entry: Entry, by_kernel: ApisByKernel) -> list[Link]:
    """The APIs that launch an operator, its own first, and the calls that lead to its own."""
    own = [each.name for each in layers.apis_beside(entry)]
    generated = layers.api(f"aclnn{entry.name}")
    own += [generated.name] if generated and generated.generated_from else []
    launching = by_kernel.get(entry.name, ())
    apis = dict.fromkeys((*own, *launching))
    return [*_callers(layers, own or launching), *(Link("api", name) for name in apis)]


def profile_of(layers: Layers, subject: Subject, version: str | None) -> ApiProfile | CallProfile:
    api = layers.api(subject.name) if subject.kind == "api" else None
    return _api_profile(layers, api) if api else _call_profile(layers, subject.name, version)


def _api_profile(layers: Layers, api: ApiEntry) -> ApiProfile:
    code = api.codes[0] if api.codes else None
    types = {each.name: each.type for each in api.code.parameters} if api.code else {}
    documented = [each.name for each in api.doc.parameters] if api.doc else []
    return ApiProfile(
        api.name,
        _line(code.origin, code.file, code.api.place.line if code.api else 1) if code else None,
        _line(api.doc_origin, api.doc.file, api.doc.line) if api.doc else None,
        api.generated_from.name if api.generated_from else None,
        [
            ApiParameter(name, types.get(name, ""), name in api.outputs)
            for name in list(types) or documented or api.typed_parameters
        ],
        _callers(layers, [api.name]),
        _operators(layers, [api]),
    )


def _call_profile(layers: Layers, name: str, version: str | None) -> CallProfile:
    layer = layers.pytorch
    call, retirement = layer.calls.get(name), layer.retirement(name)
    steps = {step.name: step for _, step in reversed(layer.api_steps(name, version))}
    apis = {api: layers.api(api) for api in reversed(steps)}
    declared = aten.operators().get(name.removeprefix("aten::"), ())
    return CallProfile(
        name,
        python_name(name),
        [_implementation(layers, each) for each in (call.overloads if call else ())]
        or [Implementation(each.signature, [], False, None, []) for each in declared],
        layer.has_backward(name, version),
        _source(layers, call.backwards[0].source) if call and call.backwards else None,
        Retiring(retirement.replacement, _source(layers, retirement.source))
        if retirement
        else None,
        [
            Link("call", each, is_imported=bool(layers.find(each)))
            for each in layer.leads_to(name)
            if aten.is_work(each)
        ],
        [
            Link("api", a, _source(layers, steps[a].source), bool(found))
            for a, found in apis.items()
        ],
        _operators(layers, filter(None, apis.values())),
    )


def _implementation(layers: Layers, overload: Overload) -> Implementation:
    is_everywhere = overload.versions == layers.pytorch.versions
    return Implementation(
        overload.signature,
        [] if is_everywhere else list(overload.versions),
        overload.path == "acl_op",
        _source(layers, overload.source),
        list(dict.fromkeys(step.name for step in overload.steps if step.kind == "api")),
    )


def _callers(layers: Layers, apis: Iterable[str]) -> list[Link]:
    callers = (caller for api in apis for caller in layers.pytorch.callers(api))
    links: dict[str, Link] = {}
    for name, through, source in sorted(callers, key=_nearness):
        if name in layers.pytorch.calls or not layers.is_starter:
            links.setdefault(name, Link("call", name, None if through else _source(layers, source)))
    return list(links.values())


def _nearness(caller: Caller) -> tuple[int, bool]:
    """Direct callers first, and among them PyTorch's own public functions."""
    return len(caller.through), not python_name(caller.name).startswith(("torch.", "Tensor."))


def _operators(layers: Layers, apis: Iterable[ApiEntry]) -> list[Link]:
    lines: dict[str, Line | None] = {}
    for api in apis:
        lines = _kernels(api) | lines
    found = {kernel: layers.operator(kernel) for kernel in sorted(lines)}
    return [
        Link("operator", entry.name if entry else kernel, lines[kernel], bool(entry))
        for kernel, entry in found.items()
    ]


def _kernels(api: ApiEntry) -> dict[str, Line | None]:
    if api.generated_from:
        return {api.generated_from.name: None}
    return {
        each.kernel: _line(api.codes[0].origin, each.place.file, each.place.line)
        for each in (api.code.launches if api.code else ())
    }


def _line(origin: Origin, file: str, line: int) -> Line:
    return Line(origin.tree, origin.folder + file, line)


def _source(layers: Layers, source: Source) -> Line:
    return _line(layers.call_parts[source.repository].origin, source.file, source.line)
