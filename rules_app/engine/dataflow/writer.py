"""Writes dataflow rules as a file that reads back to the same rules."""

from collections.abc import Iterable

import msgspec
import yaml
from msgspec.structs import replace

from dashboard.dtypes import dtype_label
from rules_app.engine.dataflow.reader import ROOT_KEY
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.writer import UNFOLDED_WIDTH


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def represent_items(self, items: tuple[object, ...]) -> yaml.Node:
        are_words = all(isinstance(item, str) and item.isidentifier() for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=are_words)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(tuple, _Dumper.represent_items)


def canonical(rule: DataflowRule) -> DataflowRule:
    """With no line numbers, so that rules can be compared."""
    return replace(rule, line=None, forms=tuple(replace(form, lines={}) for form in rule.forms))


def write_dataflow_rules(rules: Iterable[DataflowRule]) -> str:
    return _dump({ROOT_KEY: [_as_mapping(rule) for rule in rules]})


def write_dataflow_rule(rule: DataflowRule) -> str:
    return _dump(_as_mapping(rule))


def _as_mapping(rule: DataflowRule) -> dict[str, object]:
    chips = {chip: tuple(map(dtype_label, dtypes)) for chip, dtypes in rule.chips.items()}
    fields = msgspec.to_builtins(replace(canonical(rule), chips=chips))
    return {key: value for key, value in fields.items() if value != ()}


def _dump(value: object) -> str:
    return yaml.dump(
        value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=UNFOLDED_WIDTH
    )
