"""YAML as nodes, which keep their line and their text: the version 2.10 is not the number 2.1."""

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from dashboard.files.problems import InputError
from dashboard.phrases import Message, join, say

MAX_DEPTH = 20
MAX_NODES = 200_000  # with each alias counted as what it stands for

NULL_TAG = "tag:yaml.org,2002:null"
MERGE_TAG = "tag:yaml.org,2002:merge"

# What an editor or a paste leaves behind, and the parser's own message does not name.
HINTS = {
    "\t": say("use spaces in place of tabs"),
    "\xa0": say("replace the no-break space with a plain one"),
    "：": say("replace the full-width colon with “:”"),
    "```": say("remove the Markdown fence"),
}


class ShapeError(Exception):
    def __init__(self, phrase: Message, node: Node) -> None:
        super().__init__(phrase)
        self.phrase = phrase
        self.line = line_of(node)


def compose(text: str, name: str) -> Node | None:
    try:
        _check_size(text, name)
        root: Node | None = yaml.compose(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        cause = ", ".join(filter(None, (error.context, error.problem)))
        near = "\n".join(text.split("\n")[max(line - 2, 0) : line]) if line else ""
        causes = join("; ", [cause, *(hint for sign, hint in HINTS.items() if sign in near)])
        raise InputError(say("is not valid YAML: {cause}", cause=causes), name, line) from error
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise InputError(
            say("is not valid YAML: {cause}", cause=error.reason), name, line
        ) from error
    return root


def _check_size(text: str, name: str) -> None:
    """Runs before composing, which recurses in C, and before any alias is followed."""
    nodes = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.CSafeLoader):
        line = event.start_mark.line + 1 if event.start_mark else None
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
            sizes[event.anchor] = MAX_NODES  # an alias inside its own anchor never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = nodes - before
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise InputError(say("is nested more than {limit} deep", limit=MAX_DEPTH), name, line)
        if nodes > MAX_NODES:
            raise InputError(
                say("has more than {limit:,} values, counting aliases", limit=MAX_NODES), name, line
            )


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def is_null(node: Node | None) -> bool:
    return node is None or node.tag == NULL_TAG


def as_text(node: Node, what: Message) -> str:
    if not isinstance(node, ScalarNode) or is_null(node) or not node.value.strip():
        raise ShapeError(say("{what} must be one piece of text", what=what), node)
    if not node.value.strip().isprintable():
        raise ShapeError(say("{what} holds a line break or a control character", what=what), node)
    return str(node.value).strip()


def as_list(node: Node | None) -> list[Node]:
    """One value stands for a list of it."""
    if isinstance(node, SequenceNode):
        return [item for item in node.value if not is_null(item)]
    return [] if node is None or is_null(node) else [node]


def as_mapping(node: Node | None, what: Message) -> dict[str, tuple[Node, Node]]:
    """Each key's text, with its node and that of its value."""
    if node is None or is_null(node):
        return {}
    if not isinstance(node, MappingNode):
        raise ShapeError(say("{what} must be lines of the form “name: value”", what=what), node)
    merged: dict[str, tuple[Node, Node]] = {}
    own: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value:
        if key.tag == MERGE_TAG:
            for source in reversed(as_list(value)):
                merged |= as_mapping(source, what)
        elif (text := as_text(key, say("a name"))) in own:
            raise ShapeError(
                say(
                    "{name} is given twice, first on line {line}",
                    name=text,
                    line=line_of(own[text][0]),
                ),
                key,
            )
        else:
            own[text] = key, value
    return merged | own
