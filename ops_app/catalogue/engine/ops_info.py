"""The files in which an installed CANN lists its operators, as JSON or INI.

An aic-*-ops-info file lists one chip's AI Core operators. An AI CPU list, such as tf_kernel.json,
has the same form but names no chip.
"""

import configparser
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import get_args

import msgspec

from dashboard.chips import find_family, soc_name
from dashboard.dtypes import find_dtype
from dashboard.files.problems import InputError
from dashboard.files.text import KIB, MIB, decode_start, read_text
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.columns import MAX_COLUMNS
from ops_app.catalogue.engine.enums import format_name
from ops_app.catalogue.engine.values import (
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
HEAD_SIZE = 16 * KIB
PROJECT_FOLDERS = ("op_info_cfg", "ai_core")  # above a chip's, in a custom operator project

Fields = dict[str, dict[str, str]]  # "input0": {"dtype": "float16,float"}

_FILE_NAME = re.compile(r"aic-(.+?)-ops-info", re.IGNORECASE)
_CONTENT = re.compile(r'^[ \t]*(?:in|out)put0\.name *=|"(?:in|out)put0"\s*:\s*\{', re.MULTILINE)
_AICPU_PATH = re.compile(r"kernels?\.\w+$|/(op_kernel_aicpu|aicpu_kernel)/[^/]+$")
_AICPU_CONTENT = re.compile(r"""\b(engine\W+DNN_VM_AICPU|opKernelLib\W+(TF|\w*AICPU)Kernel)""")
_PARAMETER = re.compile(r"(input|output)(\d{1,6})")
_FIELDS = {
    field.lower(): field
    for field in ("name", "dtype", "format", "paramType", "type", "defaultValue", "list")
}
_WORD = re.compile(r"(ge::)?\w+", re.ASCII)
_KINDS: dict[str, ParameterKind] = {kind: kind for kind in get_args(ParameterKind)}
_TYPES: dict[str, AttributeType] = {
    name.replace("_", ""): name for name in get_args(AttributeType)
} | {"type": "int", "listtype": "list_int"}  # a dtype is passed as its number


def is_ops_info(path: Path, is_in_folder: bool) -> bool:
    """In a folder, the name must fit too: CANN has files of the same form for other cores."""
    if _FILE_NAME.match(path.name) or _is_in_project(path):
        return True
    if is_in_folder and not _AICPU_PATH.search(path.as_posix()):
        return False
    try:
        with path.open("rb") as file:
            head = decode_start(file.read(HEAD_SIZE))
    except OSError:
        return False
    is_source = "OpDef" in head  # C++ may name the same engine
    is_aicpu = "opInfo" in head and _AICPU_CONTENT.search(head) and not is_source
    return bool(is_aicpu or (not is_in_folder and _CONTENT.search(head)))


def _is_in_project(path: Path) -> bool:
    return path.suffix == ".ini" and path.parts[-4:-2] == PROJECT_FOLDERS


def read_ops_info(path: Path, name: str) -> DefinitionFile:
    """Never raises for a bad file, which gives a `problem` and no operators."""
    try:
        text = read_text(path, MAX_OPS_INFO_BYTES, name)
        chip = None if _AICPU_CONTENT.search(text, 0, HEAD_SIZE) else _chip_of(path, name)
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        entries = _json_entries if is_json else _ini_entries
        operators = tuple(_operators(entries(text, name), text, chip, name))
        if not operators:
            raise InputError(say("lists no operator"), name, 1)
    except InputError as error:
        return DefinitionFile(name, problem=error.problems[0])
    return DefinitionFile(name, operators)


def _chip_of(path: Path, name: str) -> str:
    """From the file's name or its folder's, as the content does not name the chip."""
    if named := _FILE_NAME.search(PurePosixPath(name).name):
        return named[1].lower()
    if find_family(path.parent.name) or _is_in_project(path):
        return soc_name(path.parent.name)
    raise InputError(
        say("does not name its chip; call it as CANN does: aic-CHIP-ops-info.json"), name, 1
    )


def _json_entries(text: str, name: str) -> Iterator[tuple[str, Fields]]:
    try:
        entries = msgspec.convert(json.loads(text), dict[str, dict[str, dict[str, str | float]]])
        msgspec.msgpack.encode(entries)  # refuses half of a surrogate pair, which cannot be stored
    except json.JSONDecodeError as error:
        cause = say("is not valid JSON: {cause}", cause=error.msg)
        raise InputError(cause, name, error.lineno) from error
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
    entries: Iterable[tuple[str, Fields]], text: str, chip: str | None, file: str
) -> Iterator[Operator]:
    for name, fields in entries:
        try:
            yield _operator(name, fields, chip, file)
        except InputError as error:
            start = max(0, text.find(f'"{name}"'), text.find(f"[{name}]"))
            cause = say("operator {name}: {cause}", name=repr(name[:100]), cause=error)
            raise InputError(cause, file, text.count("\n", 0, start) + 1) from error


def _operator(name: str, fields: Fields, chip: str | None, file: str) -> Operator:
    """With no chip, it is an AI CPU operator."""
    sides: dict[str, dict[int, Parameter]] = {"input": {}, "output": {}}
    config: dict[str, str] = {}
    dtype_field = "dtype" if chip else "type"
    if not (name.isprintable() and name.strip()):
        raise InputError(say("this is no name for an operator"))
    for key, field in fields.items():
        if place := _PARAMETER.fullmatch(key):
            sides[place[1]][int(place[2])] = _parameter(key, _checked(field), dtype_field)
        elif _PARAMETER.fullmatch(key.lower()):
            raise InputError(_miscased(key, key.lower()))
        elif key.partition("_")[0] != "attr":
            config |= {f"{key}.{part}": value for part, value in field.items()}
    inputs, outputs = (tuple(side[i] for i in sorted(side)) for side in sides.values())
    lengths = {len(row) for p in inputs + outputs for row in (p.dtypes, p.formats) if row}
    if chip and len(lengths) > 1:
        raise InputError(say("its dtype and format lists are of unequal length"))
    listed = _items(_checked(fields.get("attr", {})).get("list", ""))
    attrs = tuple(_attribute(attr, fields) for attr in listed)
    if not chip:
        return Operator(file, name, attrs, inputs, outputs, aicpu=config)
    return Operator(
        file, name, attrs, inputs, outputs, {chip: ChipSupport(inputs, outputs, config)}
    )


def _checked(field: dict[str, str]) -> dict[str, str]:
    """Refuses a key in the wrong letter case, which CANN would silently ignore."""
    for key in field:
        if (meant := _FIELDS.get(key.lower(), key)) != key:
            raise InputError(_miscased(key, meant))
    return field


def _miscased(key: str, meant: str) -> Phrase:
    return say("keys are case-sensitive; write {key} as {meant}", key=key, meant=meant)


def _items(text: str) -> list[str]:
    if text.count(",") >= MAX_COLUMNS:
        raise InputError(say("a list is over the limit of {limit:,} entries", limit=MAX_COLUMNS))
    return [bare for item in text.split(",") if (bare := item.strip())]


def _words(text: str) -> list[str]:
    """A list of dtypes or formats. Unknown ones are allowed, as a newer CANN may add some."""
    words = _items(text)
    for word in dict.fromkeys(words):
        if not _WORD.fullmatch(word):
            raise InputError(say("{text} is not a dtype or a format", text=repr(word[:40])))
    return words


def _parameter(key: str, field: dict[str, str], dtype_field: str) -> Parameter:
    """With no dtypes or no formats, the operator chooses them when a graph is compiled."""
    name, said = field.get("name", "").strip() or key, field.get("paramType", "required")
    kind = _KINDS.get(said.strip().lower())
    if kind is None:
        raise InputError(say("{key} has the unknown paramType {kind}", key=key, kind=repr(said)))
    if not name.isprintable():
        raise InputError(say("{name} is no name for a parameter", name=repr(name[:40])))
    spelt = _words(field.get(dtype_field, ""))
    known = {each: find_dtype(each) or f"DT_{each.upper()}" for each in set(spelt)}
    listed = _words(field.get("format") or field.get("unknownshape_format", ""))
    formats = tuple(map(format_name, listed))
    if set(formats) == {"NULL"}:
        formats = ()
    options = tuple(each for each in field.items() if each[0] not in _FIELDS.values())
    return Parameter(name, kind, tuple(map(known.__getitem__, spelt)), formats, options=options)


def _attribute(name: str, fields: Fields) -> Attribute:
    """The types that `OpDef` lacks, such as listStr and tensor, are kept as text."""
    if f"attr_{name}" not in fields:
        raise InputError(say("attr.list has {name}, but there is no attr_{name}", name=name))
    field = _checked(fields[f"attr_{name}"])
    kind = _TYPES.get(field.get("type", "").lower(), "str")
    required = field.get("paramType", "required").strip().lower() == "required"
    default = field.get("defaultValue")
    if required or default is None:
        return Attribute(name, kind, required)
    return Attribute(name, kind, required, _default(kind, default))


def _default(kind: AttributeType, text: str) -> Default:
    """The typed value, or the text itself if it does not parse, as in some hand-written files."""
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
