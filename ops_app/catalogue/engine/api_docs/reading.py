"""Reads the docs of a checkout such as ops-nn."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB, SOURCE_ENCODINGS, decode, read_bytes
from ops_app.catalogue.engine.api_docs.dtypes import parameters_of
from ops_app.catalogue.engine.api_docs.layout import Remark, remarks
from ops_app.catalogue.engine.api_docs.sentences import plain, split_products
from ops_app.catalogue.engine.api_docs.values import ApiDoc
from ops_app.catalogue.engine.catalogue import Mark
from ops_app.catalogue.engine.products import MARKS, read_products

MAX_DOC_BYTES = 1 * MIB

_HEADING = re.compile(r"^(#{2,4}) +(.*)$", re.MULTILINE)
_EXAMPLE = re.compile(r"^#{2,4} +调用示例", re.MULTILINE)
_PROTOTYPE = re.compile(r"aclnnStatus\s+(aclnn\w+)GetWorkspaceSize\s*\(([^()]*)\)")
_COMMENT = re.compile(r"//[^\n]*|/\*[^*]*\*/")
_RETURNS = re.compile(r"^\W*返回值\W*$", re.MULTILINE)


class Docs(NamedTuple):
    apis: list[ApiDoc]
    problems: list[Problem]


class Section(NamedTuple):
    title: str
    text: str  # with its subsections
    line: int


def read_docs(root: Path, files: Iterable[str]) -> Docs:
    docs = Docs([], [])
    for name in files:
        try:
            content = read_bytes(root / name, MAX_DOC_BYTES, name)
            docs.apis.extend(read_doc(decode(content, name, SOURCE_ENCODINGS), name))
        except InputError as error:
            docs.problems.extend(error.problems)
    return docs


def distinct_docs(apis: Iterable[ApiDoc]) -> dict[str, ApiDoc]:
    """One for each API. A copy under experimental/ loses, and so does another API's doc."""

    def rank(api: ApiDoc) -> tuple[bool, bool]:
        path = PurePosixPath(api.file)
        return "experimental" in path.parts, api.name not in path.stem.split("&")

    best: dict[str, ApiDoc] = {}
    for api in sorted(apis, key=rank):
        best.setdefault(api.name, api)
    return best


def read_doc(text: str, file: str) -> list[ApiDoc]:
    """One for each API whose prototype the doc gives."""
    text = _EXAMPLE.split(text.replace("\r\n", "\n"), maxsplit=1)[0]
    sections = list(_sections(text))
    products = _products(sections)
    prototypes = {match[1]: match for match in reversed(list(_PROTOTYPE.finditer(text)))}
    apis = []
    for name, prototype in prototypes.items():
        has_dtype = _parameters(prototype[2])
        said = _remarks_on(name, has_dtype, sections, is_alone=len(prototypes) == 1)
        line = text.count("\n", 0, prototype.start()) + 1
        chips = [chip for chip, mark in products.items() if mark.supported]
        apis.append(ApiDoc(name, file, line, products, parameters_of(has_dtype, said, chips, line)))
    return sorted(apis, key=lambda api: api.line)


def _sections(text: str) -> Iterator[Section]:
    headings = list(_HEADING.finditer(text))
    line, counted = 1, 0
    for index, heading in enumerate(headings):
        later = (headings[at] for at in range(index + 1, len(headings)))
        end = next((each.start() for each in later if len(each[1]) <= len(heading[1])), len(text))
        line, counted = line + text.count("\n", counted, heading.start()), heading.start()
        yield Section(plain(heading[2]), text[heading.end() : end], line)


def _products(sections: Iterable[Section]) -> dict[str, Mark]:
    section = next((each for each in sections if "产品" in each.title), None)
    if section is None:
        return {}
    table = read_products(section.text)
    marks = {
        chip: Mark(mark.supported, mark.line + section.line - 1) for chip, mark in table.items()
    }
    for number, line in enumerate(section.text.split("\n"), section.line):
        chips, said = split_products(plain(line).lstrip("-+ "))
        if (supported := MARKS.get(said.rstrip("。"))) is not None:
            marks |= dict.fromkeys(chips, Mark(supported, number))
    return marks


def _parameters(listed: str) -> dict[str, bool]:
    """Whether each has a dtype."""
    declared = (re.findall(r"\w+", each) for each in _COMMENT.sub("", listed).split(","))
    return {
        words[-1]: any(word.startswith(("aclTensor", "aclScalar")) for word in words)
        for words in declared
        if words and words[-1] not in ("workspaceSize", "executor")
    }


def _remarks_on(
    api: str, parameters: dict[str, bool], sections: list[Section], is_alone: bool
) -> list[Remark]:
    own = next((each for each in sections if each.title.startswith(f"{api}GetWorkspaceSize")), None)
    if own is None and is_alone:
        own = next((each for each in sections if re.search("参数说明|^aclnn", each.title)), None)
    if own is None:
        return []
    found = remarks(_RETURNS.split(own.text, maxsplit=1)[0], own.line, parameters)
    for section in sections:
        if section.title.startswith("约束"):
            # Its lists for all products are of combinations, and say less than the table does.
            limits = remarks(section.text, section.line, parameters)
            found += [each for each in limits if each.chips]
    return found
