"""Reads a file of dataflow rules. `lint` judges what the rules say."""

import re

from yaml import Node, ScalarNode

from dashboard.chips import find_family
from dashboard.dtypes import find_dtype
from dashboard.files.problems import InputError
from dashboard.files.yaml_nodes import ShapeError, as_list, as_mapping, as_text, compose, line_of
from dashboard.phrases import say
from rules_app.engine.dataflow.rules import DataflowRule, Form
from rules_app.engine.reader import known_keys

ROOT_KEY = "dataflow_rules"
RULE_KEYS = tuple(key for key in DataflowRule.__struct_fields__ if key != "line")
FORM_KEYS = tuple(key for key in Form.__struct_fields__ if key != "lines")
SIGNATURE = re.compile(rf"""^[{{\s]*["']?{ROOT_KEY}["']?\s*:""", re.IGNORECASE | re.MULTILINE)
FLAGS = {"true": True, "yes": True, "false": False, "no": False}


def looks_like_dataflow_rules(text: str) -> bool:
    return bool(SIGNATURE.search(text))


def read_dataflow_rules(text: str, name: str) -> tuple[DataflowRule, ...]:
    root = compose(text, name)
    if root is None:
        raise InputError(say("is empty"), name, 1)
    try:
        fields = known_keys(root, [ROOT_KEY], say("a file of dataflow rules"))
        return tuple(map(_rule, as_list(fields.get(ROOT_KEY))))
    except ShapeError as error:
        raise InputError(error.phrase, name, error.line) from error


def _rule(node: Node) -> DataflowRule:
    fields = known_keys(node, RULE_KEYS, say("a rule"))
    if "api" not in fields:
        raise ShapeError(say("the rule has no api"), node)
    chips = as_mapping(fields.get("chips"), "chips").values()
    return DataflowRule(
        api=_text(fields, "api"),
        chips={_chip(chip): tuple(map(_dtype, as_list(dtypes))) for chip, dtypes in chips},
        backward=_flag(fields, "backward"),
        retired=bool(_flag(fields, "retired")),
        cann=_text(fields, "cann"),
        source=_text(fields, "source"),
        checks_only=bool(_flag(fields, "checks_only")),
        names=_texts(fields, "names"),
        forms=tuple(map(_form, as_list(fields.get("forms")))),
        line=line_of(node),
    )


def _form(node: Node) -> Form:
    fields = known_keys(node, FORM_KEYS, say("a form"))
    abbreviations = as_mapping(fields.get("let"), "let")
    return Form(
        match=_code(fields, "match"),
        step=_text(fields, "step"),
        numbers=_texts(fields, "numbers"),
        unless=_texts(fields, "unless"),
        let={name: as_text(value, name) for name, (_, value) in abbreviations.items()},
        where=_texts(fields, "where"),
        limits=_texts(fields, "limits"),
        dtype=_text(fields, "dtype"),
        replace=_code(fields, "replace"),
        notes=_texts(fields, "notes"),
        lines={"form": line_of(node)} | {key: _first_line(value) for key, value in fields.items()},
    )


def _first_line(node: Node) -> int:
    """A block's text starts under its "|"."""
    return line_of(node) + (isinstance(node, ScalarNode) and node.style == "|")


def _text(fields: dict[str, Node], key: str) -> str:
    return as_text(fields[key], key) if key in fields else ""


def _texts(fields: dict[str, Node], key: str) -> tuple[str, ...]:
    return tuple(as_text(item, key) for item in as_list(fields.get(key)))


def _code(fields: dict[str, Node], key: str) -> str:
    node = fields.get(key)
    if isinstance(node, ScalarNode) and node.value.replace("\n", "").isprintable():
        return str(node.value).strip()
    return _text(fields, key)


def _flag(fields: dict[str, Node], key: str) -> bool | None:
    text = _text(fields, key).casefold()
    if text and text not in FLAGS:
        raise ShapeError(say("{key} must be true or false", key=key), fields[key])
    return FLAGS.get(text)


def _chip(node: Node) -> str:
    if family := find_family(text := as_text(node, say("a chip"))):
        return family.soc
    raise ShapeError(say("“{text}” is not a chip; write one as ascend910b", text=text), node)


def _dtype(node: Node) -> str:
    if dtype := find_dtype(text := as_text(node, say("a dtype"))):
        return dtype
    raise ShapeError(say("“{text}” is not a dtype; write one as bfloat16", text=text), node)
