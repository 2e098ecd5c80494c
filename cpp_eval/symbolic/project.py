"""The files of a project: finds and parses headers, and links a call to another file's function."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from posixpath import basename, dirname, normpath

from cpp_eval.errors import CppError, too_deep
from cpp_eval.limits import MAX_INCLUDE_DEPTH, Deadline
from cpp_eval.preprocessing.directives import Preprocessor
from cpp_eval.preprocessing.sources import Source, SourceTree, source_of
from cpp_eval.program import condition_test
from cpp_eval.symbolic.declarations import Function, Module, Names, shared_start
from cpp_eval.symbolic.library import Library
from cpp_eval.syntax import check_syntax, parse
from dashboard.files.problems import InputError

_COMMENT = re.compile(rb"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# A name that starts a line or follows a type, with parameters and then a body.
_DEFINED = re.compile(rb'^[\w:<>,*&" \t]{0,200}?\b(\w++)[ \t]*\((?=[^;{]{0,8000}+\{)', re.MULTILINE)
_SUBSCRIPT_CALL = re.compile(rb"(->|\.) ?operator ?\[\]")
_COMPARISON = re.compile(
    rb"(?<![\w:.>])(?<![:.>] )(\w++)(?= ?<[^<>;{}=]{1,200}(?:\|\||&&)\s*\w[^<>;{}]{0,200}>)"
)


def defined_names(content: bytes) -> set[str]:
    """The functions that a source file may define, found without parsing it."""
    return {name.decode() for name in _DEFINED.findall(_COMMENT.sub(b"", content))}


class Project:
    def __init__(
        self,
        tree: SourceTree,
        index: Mapping[str, Names],
        library: Library,
        may_use: Callable[[str, str], bool],
    ) -> None:
        """`index` gives the files for each header's base name, and for each of `defined_names`.

        `may_use` says whether the first file can be built with the second.
        """
        self.tree = tree
        self.index = index
        self.library = library
        self.may_use = may_use
        self.modules: dict[str, Module] = {}
        self.errors: dict[str, InputError] = {}
        self._depth = 0
        self._prelude = Module("")
        self._parse(self._prelude, source_of(library.prelude.encode(), ""))

    def module(self, name: str) -> Module:
        """A file that cannot be read declares nothing, and has an entry in `errors`."""
        if name not in self.modules:
            module = self.modules[name] = Module(name)
            self._depth += 1
            try:
                module.sources[name] = ""
                source = self.tree.read(self.tree.root / name)
                module.sources[name] = source.digest
                self._parse(module, source)
            except InputError as error:
                self.errors[name] = error
            except CppError as error:
                self.errors[name] = module.unit.explain(error)
            except RecursionError:
                self.errors[name] = module.unit.explain(too_deep())
            finally:
                self._depth -= 1
        return self.modules[name]

    def _parse(self, module: Module, source: Source) -> None:
        deadline = Deadline()
        preprocessor = _ModulePreprocessor(self, module, deadline)
        module.macros = preprocessor.macros.defined
        module.macros |= self._prelude.macros
        preprocessor.read(source)
        root = parse(_disambiguated(b"\n".join(module.unit.rows)), deadline)
        module.declare(root)
        try:
            check_syntax(root)
        except CppError as error:
            module.syntax_error = module.unit.explain(error)
        module.unit.rows.clear()

    def include(self, module: Module, name: str) -> None:
        if self._depth > MAX_INCLUDE_DEPTH:
            raise too_deep()
        beside = normpath(f"{dirname(module.name)}/{name}").lstrip("/")
        ending = "/" + normpath(name).replace("../", "")
        files = self.definers(module, basename(name))
        matches = [file for file in files if file == beside or f"/{file}".endswith(ending)]
        if matches:
            header = self.module(beside if beside in matches else _nearest(module.name, matches)[0])
            module.visible += [each for each in header.visible if each not in module.visible]
            module.macros |= header.macros
            _depend(module, header)

    def definitions(self, module: Module, name: str, near: str) -> Iterator[list[Function]]:
        """The functions of that name that each other file exports, the nearest to `near` first."""
        for file in _nearest(near, self.definers(module, name)):
            if file != module.name:
                other = self.module(file)
                _depend(module, other)
                named = other.entities.get(name, ())
                yield [
                    each
                    for each in named
                    if isinstance(each, Function) and each.is_defined and not each.is_internal
                    if not self.library.is_placeholder(each)
                ]

    def definers(self, module: Module, key: str) -> list[str]:
        """The files that may have a function or a header of this name."""
        files = module.lookups[key] = self.index.get(key, ())
        return [file for file in files if self.may_use(module.name, file)]


def _disambiguated(code: bytes) -> bytes:
    """The grammar fails on `x->operator[](i)`, and takes `a < b || c >= d` for a template."""
    code = _SUBSCRIPT_CALL.sub(rb"\1at", code)
    return _COMPARISON.sub(rb"(\1)", code)


def _depend(module: Module, other: Module) -> None:
    module.sources |= other.sources
    module.lookups |= other.lookups


def _nearest(origin: str, files: Iterable[str]) -> list[str]:
    folders = origin.split("/")

    def distance(file: str) -> tuple[int, int, str]:
        parts = file.split("/")
        same_stem = file.rpartition(".")[0] == origin.rpartition(".")[0]
        return -shared_start(folders, parts) - same_stem, len(parts), file

    return sorted(files, key=distance)


class _ModulePreprocessor(Preprocessor):
    """Takes only the macros of a header, where the plain one copies in its text."""

    def __init__(self, project: Project, module: Module, deadline: Deadline) -> None:
        holds = condition_test(module.unit, deadline)
        super().__init__(module.unit, None, project.library.headers, holds, deadline)
        self.project = project
        self.module = module

    def read_header(self, name: str, is_local: bool, source: Source) -> None:
        self.project.include(self.module, name)

    def define(self, definition: bytes) -> None:
        name = definition.partition(b"(")[0].decode()
        if not self.project.library.owns_macro(name):
            super().define(definition)
