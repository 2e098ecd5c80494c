"""A checkout's aclnn APIs with their docs, or its PyTorch calls, in the form that is stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Literal, Protocol

import msgspec

from dashboard.files.problems import Problem
from ops_app.catalogue.engine.aclnn.values import ApiFile
from ops_app.catalogue.engine.api_docs.values import ApiDoc
from ops_app.catalogue.engine.pytorch.values import Checkout

Kind = Literal["aclnn", "op-plugin", "pytorch"]


class Repository(Protocol):
    """Each part is decoded, or evaluated, only when a question needs it."""

    @property
    def kind(self) -> Kind: ...

    @property
    def folder(self) -> str:
        """Its place in the folder or archive that it came in: "", or a path that ends in "/"."""

    @property
    def api_names(self) -> Mapping[str, Sequence[str]]:
        """By file, whether or not the APIs could be evaluated."""

    @property
    def docs(self) -> Sequence[ApiDoc]: ...

    @property
    def calls(self) -> Checkout | None: ...

    @property
    def problems(self) -> Sequence[Problem]: ...

    def api_file(self, file: str) -> ApiFile: ...


def problems_of(repository: Repository) -> list[Problem]:
    """Each file that could not be evaluated, by its path in the folder or archive."""
    of_apis = (repository.api_file(file).problems for file in repository.api_names)
    problems = chain(repository.problems, *of_apis)
    return [each._replace(file=repository.folder + each.file) for each in problems]


def packed(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode(value))


class PackedRepository(msgspec.Struct, frozen=True, dict=True):
    kind: Kind
    folder: str
    api_names: dict[str, tuple[str, ...]]
    problems: tuple[Problem, ...]
    texts: dict[str, str]  # the digest of each file that an answer may cite
    packed_apis: dict[str, msgspec.Raw]
    packed_docs: msgspec.Raw
    packed_calls: msgspec.Raw

    @cached_property
    def docs(self) -> list[ApiDoc]:
        return msgspec.msgpack.decode(self.packed_docs, type=list[ApiDoc])

    @cached_property
    def calls(self) -> Checkout | None:
        if self.kind == "aclnn":
            return None
        return msgspec.msgpack.decode(self.packed_calls, type=Checkout)

    def api_file(self, file: str) -> ApiFile:
        return msgspec.msgpack.decode(self.packed_apis[file], type=ApiFile)


def contents_by_name(repositories: Iterable[PackedRepository]) -> dict[str, list[object]]:
    """For each API and call, values that differ if it was edited."""
    contents: dict[str, list[object]] = defaultdict(list)
    for each in repositories:
        for file, names in each.api_names.items():
            apis = {api.name: api for api in each.api_file(file).apis}
            for name in names or [file]:
                contents[name].append((each.texts[file], apis.get(name)))
        for doc in each.docs:
            contents[doc.name].append(each.texts[doc.file])
        for name, call in each.calls.calls.items() if each.calls else ():
            contents[name].append(call)
    return dict(sorted(contents.items()))
