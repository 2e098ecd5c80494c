"""A release's three layers as one: PyTorch calls, the aclnn APIs that they call, and operators."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

from dashboard.names import normalise
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.aclnn.values import ApiFile
from ops_app.catalogue.engine.api_docs.reading import distinct_docs
from ops_app.catalogue.engine.api_docs.values import ApiDoc
from ops_app.catalogue.engine.apis import ApiEntry, Code, Origin, documented_parameters
from ops_app.catalogue.engine.catalogue import EXPERIMENTAL, Entry
from ops_app.catalogue.engine.names import rank_names
from ops_app.catalogue.engine.pytorch.layer import Layer
from ops_app.catalogue.engine.repositories import Repository
from ops_app.catalogue.engine.support import Kind

IMPORT_AGAIN = say(
    "This release was stored by OpAtlas 0.2.0, which read no aclnn APIs. "
    "Importing it again adds the answers for APIs and PyTorch calls."
)
NO_APIS = say("No aclnn API is imported. Import ops-nn and ops-math.")
NO_PLUGIN = say("op-plugin is not imported. Import it for answers about PyTorch calls.")
NO_TORCH_NPU = say("Ascend/pytorch is not imported. It has casts and copies, and tells fallbacks.")
ONLY_STARTER = say("The starter set is made up. Import the vendor's repositories for real answers.")

OPERATORS_KEPT = 4096

_VERSION = re.compile(r"V\d+$")


class Subject(NamedTuple):
    """What a question is about."""

    kind: Kind
    name: str
    overload: str | None = None


class Part(NamedTuple):
    tree: str
    repository: Repository

    @property
    def origin(self) -> Origin:
        return Origin(self.tree, self.repository.folder)


class Layers:
    """Nothing is read until a question needs it, and what is read is kept."""

    def __init__(
        self,
        find_operator: Callable[[str], Entry | None],
        read_parts: Callable[[], list[Part]] = list,
        predates_apis: bool = False,
        is_starter: bool = False,
    ) -> None:
        self._read_parts = read_parts
        self.predates_apis, self.is_starter = predates_apis, is_starter
        self.operator = lru_cache(OPERATORS_KEPT)(find_operator)
        self._apis: dict[str, ApiEntry] = {}
        self._api_files: dict[tuple[int, str], ApiFile] = {}

    @cached_property
    def parts(self) -> list[Part]:
        return self._read_parts()

    @cached_property
    def missing(self) -> list[Phrase]:
        """What to import for more answers."""
        if self.is_starter:
            return [ONLY_STARTER]
        kinds = {part.repository.kind for part in self.parts}
        lacks = {
            IMPORT_AGAIN: self.predates_apis,
            NO_APIS: "aclnn" not in kinds and not self.predates_apis,
            NO_PLUGIN: "op-plugin" not in kinds,
            NO_TORCH_NPU: "pytorch" not in kinds,
        }
        return [advice for advice, applies in lacks.items() if applies]

    def find(self, typed: str, kind: Kind | None = None) -> Subject | None:
        """With no `kind`, a bare name is an operator's, or else if in lower case a call's."""
        typed = typed.strip()
        if kind == "api" or (not kind and is_api_name(typed)):
            api = self.api(typed) if is_api_name(typed) else None
            return Subject("api", api.name) if api else None
        if kind != "call" and not is_call_name(typed) and (entry := self.operator(typed)):
            return Subject("operator", entry.name)
        may_be_call = kind or is_call_name(typed) or typed.islower()  # MatMul is no torch.matmul
        named = self.pytorch.find(typed) if may_be_call and self.call_parts else None
        if named and (named.name in self.pytorch.calls or not self.is_starter):
            return Subject("call", *named)
        return None

    def search(self, query: str) -> list[Subject]:
        """APIs and calls whose names are like `query`, the closest first."""
        exact = [found] if (found := self.find(query)) and found.kind != "operator" else []
        bare = re.split(r"::|\.", query.strip().rstrip("."))[-1]
        ranked = rank_names(re.sub("(?i)^aclnn", "", bare) or bare, self._search_keys)
        subjects = [Subject("api" if is_api_name(each) else "call", each) for each in ranked]
        if is_api_name(query) or is_call_name(query):
            subjects.sort(key=lambda each: (each.kind == "api") != is_api_name(query))
        return list(dict.fromkeys(Subject(each.kind, each.name) for each in exact + subjects))

    @cached_property
    def _search_keys(self) -> dict[str, str]:
        calls = {name: normalise(name.partition("::")[2]) for name in self.call_names}
        return calls | {name: normalise(name).removeprefix("aclnn") for name in self.api_names}

    # aclnn APIs

    @cached_property
    def api_names(self) -> list[str]:
        """Those with a source or a doc. Any other generated one is found only by its name."""
        return sorted({*self._files_by_api, *self._docs}, key=str.lower)

    def api(self, typed: str) -> ApiEntry | None:
        key = normalise(typed).removesuffix("getworkspacesize")
        is_exact = typed in self._files_by_api or typed in self._docs
        name = typed if is_exact else self._api_by_key.get(key)
        if name is None:
            entry = None if self.is_starter else self._generator(key, None)
            return ApiEntry(f"aclnn{entry.name}", generated_from=entry) if entry else None
        if name not in self._apis:
            self._apis[name] = self._assemble(name)
        return self._apis[name]

    def apis_beside(self, entry: Entry) -> list[ApiEntry]:
        """Those that are written in the operator's folder."""
        stable = [d for d in entry.definitions if not d.is_experimental] or entry.definitions
        folders = dict.fromkeys((d.tree, operator_folder(d.operator.file)) for d in stable)
        names = (name for folder in folders for name in self._apis_by_folder.get(folder, ()))
        return [api for name in dict.fromkeys(names) if (api := self.api(name)) and api.codes]

    def api_file(self, part: Part, file: str) -> ApiFile:
        key = id(part.repository), file  # folders that a command reads all have the same origin
        if key not in self._api_files:
            self._api_files[key] = part.repository.api_file(file)
        return self._api_files[key]

    def _assemble(self, name: str) -> ApiEntry:
        origin, doc = self._docs.get(name, (Origin(), None))
        files = self._files_by_api.get(name, [])
        stable = [(part, file) for part, file in files if not _is_experimental(file)]
        entry = None if stable else self._generator(name, doc)
        if entry and not (files and entry.main.is_experimental):
            return ApiEntry(name, (), doc, origin, entry)
        codes = tuple(self._code(name, part, file) for part, file in stable or files[:1])
        return ApiEntry(name, codes, doc, origin)

    def _code(self, name: str, part: Part, file: str) -> Code:
        read = self.api_file(part, file)
        api = next((each for each in read.apis if each.name == name), None)
        return Code(part.origin, file, api, None if api else next(iter(read.problems), None))

    def _generator(self, api: str, doc: ApiDoc | None) -> Entry | None:
        """The build generates an API from a C++ definition, unless its folder has one written.

        A definition whose attributes have versions also gives aclnnFooV2 and so on.
        """
        name = api[len("aclnn") :]
        entry = self.operator(name) or (self.operator(_VERSION.sub("", name)) if doc else None)
        if self.predates_apis or not entry or entry.main.role not in ("aicore", EXPERIMENTAL):
            return None
        if doc:
            return entry if documented_parameters(entry, doc) else None
        folder = operator_folder(entry.main.operator.file)
        return None if (entry.main.tree, folder) in self._apis_by_folder else entry

    @cached_property
    def _files_by_api(self) -> dict[str, list[tuple[Part, str]]]:
        files = defaultdict(list)
        for part in self.parts:
            for file, names in part.repository.api_names.items():
                for name in names:
                    files[name].append((part, file))
        return dict(files)

    @cached_property
    def _apis_by_folder(self) -> dict[tuple[str, str], list[str]]:
        names: dict[tuple[str, str], list[str]] = defaultdict(list)
        for tree, repository in self.parts:
            for file, own in repository.api_names.items():
                names[tree, operator_folder(repository.folder + file)] += own
        return {folder: sorted(own, key=len) for folder, own in names.items()}

    @cached_property
    def _docs(self) -> dict[str, tuple[Origin, ApiDoc]]:
        docs = [(part.origin, doc) for part in self.parts for doc in part.repository.docs]
        best = distinct_docs(doc for _, doc in docs)
        return {doc.name: (origin, doc) for origin, doc in docs if best[doc.name] is doc}

    @cached_property
    def _api_by_key(self) -> dict[str, str]:
        return {normalise(name): name for name in self.api_names}

    # PyTorch calls

    @cached_property
    def call_parts(self) -> dict[str, Part]:
        """By repository. Of two copies of one, that which was imported last."""
        return {
            each.repository.kind: each for each in self.parts if each.repository.kind != "aclnn"
        }

    @cached_property
    def pytorch(self) -> Layer:
        return Layer(filter(None, (part.repository.calls for part in self.call_parts.values())))

    @cached_property
    def call_names(self) -> list[str]:
        if self.is_starter or not self.call_parts:
            return sorted(self.pytorch.calls)
        return self.pytorch.names


def is_api_name(name: str) -> bool:
    return name.lower().startswith("aclnn")


def is_call_name(name: str) -> bool:
    return "." in name or "::" in name


def operator_folder(file: str) -> str:
    """The folder above op_host or op_api."""
    return f"/{file}".partition("/op_")[0]


def _is_experimental(file: str) -> bool:
    return file.startswith(f"{EXPERIMENTAL}/")
