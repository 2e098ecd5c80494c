"""The aic-*-ops-info files in which an installed CANN lists one chip's operators."""

import configparser
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import get_args

import msgspec

from dashboard.chips import find_family
from dashboard.files.problems import InputError
from dashboard.files.text import MIB, read_text
from dashboard.phrases import say
from ops_app.definitions.dtypes import find_dtype
from ops_app.definitions.values import (
    Attribute,
    AttributeType,
    ChipSupport,
    Default,
    DefinitionFile,
    Operator,
    Parameter,
    ParameterKind,
)

SUFFIXES = (".json", ".ini")
MAX_OPS_INFO_BYTES = 64 * MIB

Fields = dict[str, dict[str, str]]  # "input0": {"dtype": "float16,float"}

_FILE_NAME = re.compile(r"aic-(.+?)-ops-info", re.IGNORECASE)
_CONTENT = re.compile(rb'^[ \t]*(?:in|out)put0\.name *=|"(?:in|out)put0"\s*:\s*\{', re.MULTILINE)
_PARAMETER = re.compile(r"(input|output)(\d{1,6})")
_KINDS: dict[str, ParameterKind] = {kind: kind for kind in get_args(ParameterKind)}
_TYPES: dict[str, AttributeType] = {
    name.replace("_", ""): name for name in get_args(AttributeType)
} | {"type": "int", "listtype": "list_int"}  # a dtype is passed as its number


def is_named_ops_info(name: str) -> bool:
    return bool(_FILE_NAME.match(name))


def looks_like_ops_info(head: bytes) -> bool:
    return bool(_CONTENT.search(head))


def read_ops_info(path: Path, name: str) -> DefinitionFile:
    """Never raises for a bad file, which gives a `problem` and no operators."""
    try:
        chip = _chip_of(path, name)
        text = read_text(path, MAX_OPS_INFO_BYTES, name)
        entries = _json_entries if text.lstrip().startswith("{") else _ini_entries
        operators = tuple(_operators(entries(text, name), text, chip, name))
        if not operators:
            raise InputError(say("lists no operator"), name, 1)
    except InputError as error:
        return DefinitionFile(name, problem=error.problems[0])
    return DefinitionFile(name, operators)


def _chip_of(path: Path, name: str) -> str:
    """The content does not say."""
    if named := _FILE_NAME.search(PurePosixPath(name).name):
        return named[1].lower()
    if family := find_family(path.parent.name):
        return family.soc
    raise InputError(
        say("does not name its chip; call it as CANN does: aic-CHIP-ops-info.json"), name, 1
    )


def _json_entries(text: str, name: str) -> Iterator[tuple[str, Fields]]:
    try:
        entries = msgspec.convert(json.loads(text), dict[str, dict[str, dict[str, str | float]]])
        msgspec.msgpack.encode(entries)  # refuses half of a surrogate pair, which cannot be stored
    except json.JSONDecodeError as error:
        raise InputError(
            say("is not valid JSON: {msg}", msg=error.msg), name, error.lineno
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(say("is not an ops-info file: {cause}", cause=error), name, 1) from error
    for operator, fields in entries.items():
        yield (
            operator,
            {key: {k: str(v) for k, v in field.items()} for key, field in fields.items()},
        )


class _CaseKeepingParser(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def _ini_entries(text: str, name: str) -> Iterator[tuple[str, Fields]]:
    parser = _CaseKeepingParser(delimiters="=", inline_comment_prefixes="#")
    try:
        # Stripped, as an indented line would continue the value above it.
        parser.read_file(map(str.strip, text.splitlines()), name)
    except (configparser.DuplicateSectionError, configparser.DuplicateOptionError) as error:
        raise InputError(say("says the same thing a second time"), name, error.lineno) from error
    except configparser.ParsingError as error:
        line = getattr(error, "lineno", None) or error.errors[0][0]
        raise InputError(say("expected [Operator] or key.field=value"), name, line) from error
    for operator in parser.sections():
        fields: Fields = defaultdict(dict)
        for option, value in parser.items(operator):
            key, _, field = option.partition(".")
            fields[key][field] = value
        yield operator, fields


def _operators(
    entries: Iterable[tuple[str, Fields]], text: str, chip: str, file: str
) -> Iterator[Operator]:
    for name, fields in entries:
        try:
            yield _operator(name, fields, chip, file)
        except ValueError as error:
            start = max(0, text.find(f'"{name}"'), text.find(f"[{name}]"))
            line = text.count("\n", 0, start) + 1
            raise InputError(
                say("operator {name}: {cause}", name=repr(name), cause=error), file, line
            ) from error


def _operator(name: str, fields: Fields, chip: str, file: str) -> Operator:
    sides: dict[str, dict[int, Parameter]] = {"input": {}, "output": {}}
    config: dict[str, str] = {}
    if not (name.isprintable() and name.strip()):
        raise ValueError("this is no name for an operator")
    for key, field in fields.items():
        if place := _PARAMETER.fullmatch(key):
            sides[place[1]][int(place[2])] = _parameter(key, field)
        elif _PARAMETER.fullmatch(key.lower()):
            raise ValueError(f"keys are case-sensitive; write {key} as {key.lower()}")
        elif key.partition("_")[0] != "attr":
            config |= {f"{key}.{part}": value for part, value in field.items()}
    inputs, outputs = (tuple(side[i] for i in sorted(side)) for side in sides.values())
    if len({len(row) for p in inputs + outputs for row in (p.dtypes, p.formats) if row}) > 1:
        raise ValueError("its dtype and format lists are of unequal length")
    listed = _items(fields.get("attr", {}).get("list", ""))
    attrs = tuple(_attribute(attr, fields.get(f"attr_{attr}", {})) for attr in listed)
    return Operator(
        file, name, attrs, inputs, outputs, {chip: ChipSupport(inputs, outputs, config)}
    )


def _items(text: str) -> list[str]:
    return [bare for item in text.split(",") if (bare := item.strip())]


def _parameter(key: str, field: dict[str, str]) -> Parameter:
    """With no dtypes or no formats, the operator chooses them when a graph is compiled."""
    kind = _KINDS.get(field.get("paramType", "required").strip().lower())
    if kind is None:
        raise ValueError(f"{key} has the unknown paramType {field['paramType']!r}")
    spelt = _items(field.get("dtype", ""))
    known = {each: find_dtype(each) or f"DT_{each.upper()}" for each in set(spelt)}
    dtypes = tuple(known[each] for each in spelt)
    formats = _items(field.get("format") or field.get("unknownshape_format", ""))
    is_open = set(formats) == {"NULL"}
    return Parameter(field.get("name", key), kind, dtypes, () if is_open else tuple(formats))


def _attribute(name: str, field: dict[str, str]) -> Attribute:
    """The types that `OpDef` lacks, such as listStr and tensor, are kept as text."""
    kind = _TYPES.get(field.get("type", "").lower(), "str")
    required = field.get("paramType", "required").strip().lower() == "required"
    default = field.get("defaultValue")
    if required or default is None:
        return Attribute(name, kind, required)
    return Attribute(name, kind, required, _default(kind, default))


def _default(kind: AttributeType, text: str) -> Default:
    """As a definition would give it. Hand-written files have some that stay text."""
    if kind == "str":
        return text
    types: dict[AttributeType, type[Default]] = {
        "bool": bool,
        "int": int,
        "float": float,
        "list_bool": tuple[bool, ...],
        "list_int": tuple[int, ...],
        "list_float": tuple[float, ...],
        "list_list_int": tuple[tuple[int, ...], ...],
    }
    try:
        value = msgspec.json.decode(text.lower(), type=types[kind], strict=False)
        msgspec.msgpack.encode(value)  # refuses an integer past 64 bits
    except (msgspec.DecodeError, OverflowError, RecursionError):
        return text
    return value
