"""Reads a checkout of op-plugin or of Ascend/pytorch."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace
from yaml import MappingNode, Node

from cpp_eval.syntax import excerpt, first_fault, row_of
from dashboard.files.folders import walk
from dashboard.files.problems import InputError
from dashboard.files.yaml_nodes import as_list
from dashboard.phrases import Message, say
from ops_app.catalogue.engine.pytorch import aten, generated
from ops_app.catalogue.engine.pytorch.annotations import (
    DEPRECATED,
    DERIVATIVES,
    RETIRED_DOC,
    read_backwards,
    read_retirements,
)
from ops_app.catalogue.engine.pytorch.evaluation import Setting, evaluate, truth
from ops_app.catalogue.engine.pytorch.files import Files, fields, versions_of, word
from ops_app.catalogue.engine.pytorch.functions import Function, Functions, best_fits, parse_file
from ops_app.catalogue.engine.pytorch.schemas import Schema, parse_schema
from ops_app.catalogue.engine.pytorch.steps import Scope, StepReader, TooLongError
from ops_app.catalogue.engine.pytorch.values import (
    FUNCTION_LISTS,
    Call,
    Checkout,
    Overload,
    Repository,
    Source,
    Step,
)

_SOURCE_FOLDERS = {
    "op-plugin": ("op_plugin/ops/opapi/", "op_plugin/ops/aclops/", "op_plugin/utils/"),
    "pytorch": ("torch_npu/csrc/aten/",),
}
# The two paths have functions of the same names, each in its own folders.
_FOLDERS = {
    "op_api": re.compile(r".*/opapi/|op_plugin/utils/[^/]*$"),
    "acl_op": re.compile(r".*/aclops/|op_plugin/utils/[^/]*$"),
    "native": re.compile(""),
}


def repository_at(root: Path) -> Repository | None:
    return next((name for name, file in FUNCTION_LISTS.items() if (root / file).is_file()), None)


def read_checkout(root: Path) -> Checkout:
    if not (repository := repository_at(root)):
        raise InputError(say("is not a checkout of op-plugin or of torch_npu"), str(root))
    return _Reader(Files(root, repository)).read()


def input_files(files: Files) -> list[str]:
    """All that `read_checkout` reads."""
    lists = (FUNCTION_LISTS[files.repository], *DERIVATIVES, DEPRECATED, RETIRED_DOC)
    return [*filter(files.has, lists), *_source_files(files)]


def _source_files(files: Files) -> Iterator[str]:
    for folder in filter(files.has, _SOURCE_FOLDERS[files.repository]):
        yield from (folder + name for name, _ in walk(files.root / folder, (".cpp", ".h")))


class _Reader:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.list_file = FUNCTION_LISTS[files.repository]
        self.sections = fields(files.yaml(self.list_file))
        self.versions = tuple(
            word(each).lstrip("v") for each in as_list(self.sections.get("all_version"))
        )
        self.functions = Functions(
            {name: files.text(name) for name in _source_files(files)}, files.complain
        )
        self.custom = {
            re.split(r"\W", word(fields(entry).get("func")))[0]
            for entry in as_list(self.sections.get("custom"))
        }

    def read(self) -> Checkout:
        overloads: dict[str, list[Overload]] = {}
        is_plugin = self.files.repository == "op-plugin"
        for section in (
            ("official", "autograd", "symint", "custom")
            if is_plugin
            else ("supported", "autograd", "custom")
        ):
            listed = [self._declared(entry) for entry in as_list(self.sections.get(section))]
            generators = {
                schema.full_name: (schema, keys["gen_opapi"])
                for schema, _, keys in filter(None, listed)
                if "gen_opapi" in keys
            }
            for schema, node, keys in filter(None, listed):
                namespace = (
                    "npu"
                    if schema.name in self.custom
                    and (section == "custom" or schema.name not in aten.operators())
                    else "aten"
                )
                known = overloads.setdefault(f"{namespace}::{schema.name}", [])
                # The symint section repeats entries of the others, to mark them.
                if section != "symint" or all(
                    each.schema.full_name != schema.full_name for each in known
                ):
                    known += self._overloads(schema, node, keys, generators)
        calls = {name: Call(name, tuple(found)) for name, found in overloads.items() if found}
        if is_plugin:
            self._annotate(calls)
        return Checkout(self.files.repository, self.versions, calls, tuple(self.files.problems))

    def _annotate(self, calls: dict[str, Call]) -> None:
        def call_named(name: str) -> Call:
            is_aten = name in aten.operators() and name not in self.custom
            full = f"{'aten' if is_aten else 'npu'}::{name}"
            return calls.get(full) or Call(full)

        for name, backward in read_backwards(self.files, self.versions):
            call = call_named(name)
            calls[call.name] = replace(call, backwards=(*call.backwards, backward))
        for name, retirement in read_retirements(self.files).items():
            call = call_named(name)
            calls[call.name] = replace(call, retirement=retirement)

    def _declared(self, entry: Node) -> tuple[Schema, Node, dict[str, Node]] | None:
        keys = fields(entry)
        node = keys.get("func", entry) if isinstance(entry, MappingNode) else entry
        if schema := parse_schema(_signature(word(node))):
            return schema, node, keys
        if "(" in word(node) or not word(node):
            self.files.complain(say("is not an operator's schema"), self.list_file, node)
        return None  # a name that this PyTorch has dropped

    def _overloads(
        self, schema: Schema, node: Node, keys: dict[str, Node], generators: generated.Generators
    ) -> Iterator[Overload]:
        source = self.files.source(self.list_file, node)
        signature = _signature(word(node))
        if self.files.repository == "pytorch":
            owner = "NPUNativeOpApiFunctions" if word(keys.get("op_api")) == "True" else ""
            steps = self._written(schema, "native", source, (), owner or "NPUNativeFunctions")
            yield Overload(schema, signature, source, "native", (), steps)
            return
        op_api = versions_of(keys.get("op_api"), self.versions)
        acl_op = tuple(v for v in versions_of(keys.get("acl_op"), self.versions) if v not in op_api)
        delegate = generators.get(word(keys.get("structured_delegate")))
        if op_api and (generator := delegate[1] if delegate else keys.get("gen_opapi")):
            steps = self._generated(
                schema, generator, generators, delegate[0] if delegate else schema
            )
            yield Overload(schema, signature, source, "op_api", op_api, steps)
        elif op_api:
            steps = self._written(schema, "op_api", source, op_api)
            yield Overload(schema, signature, source, "op_api", op_api, steps)
        if acl_op:
            steps = self._written(schema, "acl_op", source, acl_op)
            yield Overload(schema, signature, source, "acl_op", acl_op, steps)

    def _generated(
        self, schema: Schema, node: Node, generators: generated.Generators, declared: Schema
    ) -> tuple[Step, ...]:
        """`declared` is the overload that `node` is written for, if `schema` delegates to one."""
        code, launch = generated.as_cpp(declared, node, generators)
        source = self.files.source(self.list_file, launch)

        def complain(cause: Message, file: str, _: int | None) -> None:
            self.files.complain(cause, file, source.line)  # the code's own lines are in no file

        functions = parse_file(code or "", self.list_file, complain).functions.get(
            generated.NAME, []
        )
        steps = self._follow(schema, "op_api", functions, source)
        return tuple(
            replace(step, source=source) if step.source.file == source.file else step
            for step in steps
        )

    def _written(
        self, schema: Schema, path: str, source: Source, versions: Sequence[str], owner: str = ""
    ) -> tuple[Step, ...]:
        facts = aten.operators().get(schema.name, [])
        if path == "native" and any(each.kind in ("view", "allocation") for each in facts):
            return ()
        name = schema.name + "_out" * schema.has_out
        named = [
            function
            for spelling in (name, f"{name}_symint", *[schema.name] * schema.has_out)
            for function in self.functions.named(spelling, _FOLDERS[path])
            if function.owner == owner and len(function.parameters) == len(schema.parameters)
        ]
        kinds = [parameter.kind for parameter in schema.parameters]
        chosen: list[Function] = []
        for version in versions or [""]:
            setting = Setting({}, version=version or None)
            built = [each for each in named if truth(evaluate(each.guard, setting)) is not False]
            chosen += [each for each in best_fits(built, kinds)[:1] if each not in chosen]
        return self._follow(schema, path, chosen, source)

    def _follow(
        self, schema: Schema, path: str, functions: Sequence[Function], source: Source
    ) -> tuple[Step, ...]:
        scope = Scope(self.files.repository, self.functions, _FOLDERS[path], self.custom)
        reader = StepReader(scope, schema)
        if not functions:
            return (Step("unread", schema.full_name, source),)
        for function in functions:
            try:
                reader.read(function)
            except (TooLongError, RecursionError):
                cause = say("{name} is too long or too deeply nested to follow", name=function.name)
                self.files.complain(cause, function.file, row_of(function.body) + 1)
                return (Step("unread", schema.full_name, source),)
            if (fault := first_fault(function.body)) and fault.is_error:
                place = Source(source.repository, function.file, row_of(fault) + 1)
                place = source if function.file == source.file else place
                cause = say("syntax error at {code}", code=excerpt(fault))
                self.files.complain(cause, place.file, place.line)
                return (Step("unread", schema.full_name, place),)
        if all(step.kind == "refusal" for step in reader.steps) and not _needs_no_kernel(schema):
            return (*reader.steps, Step("unread", schema.full_name, source))
        return tuple(dict.fromkeys(reader.steps))


def _needs_no_kernel(schema: Schema) -> bool:
    """Of any other operator, finding no step means that its work was not recognised."""
    if schema.name in aten.operators():
        return not aten.is_computation(schema.name)
    return bool(re.search(r"empty_|^get_|_get_max_workspace|_infer_output", schema.name))


def _signature(declared: str) -> str:
    """torch_npu lists an operator of PyTorch by its name alone."""
    if "(" in declared:
        return declared
    known = (each.signature for each in aten.operators().get(declared.partition(".")[0], ()))
    return next((each for each in known if each.startswith(f"{declared}(")), "")
