"""Whether the calls around a match in a probable graph agree with it."""

from collections.abc import Iterator

from rules_app.advisor.engine.graph.building import Graph
from rules_app.advisor.engine.graph.matcher import Match
from rules_app.advisor.engine.graph.nodes import GUESS, VIEWS, Node

HORIZON = 8  # the calls after a block that are looked at


def skips_a_step(graph: Graph, match: Match, anchor: Node) -> bool:
    """Programs use what they compute. A result of the same shape as a step, made among the block's
    calls and left unread by this match, was more likely a step that the pattern does not have."""
    rows = {anchor.row, *(node.row for node in match.nodes)}
    steps = [node for node in match.nodes if node.operator not in VIEWS]
    shapes = {node.shape for node in steps if node.row != anchor.row}
    first = min((node.row for node in steps), default=anchor.row)
    unread = {
        row
        for row in range(first, anchor.row)
        if row not in rows
        and any(n.shape in shapes and n.operator not in VIEWS for n in graph.outputs[row])
    }
    if not unread:
        return False
    later = range(first, min(anchor.row + HORIZON, len(graph.inputs)))
    readers = [[each] for each in _captures(match) if each.operator == GUESS]
    for guesses in (*readers, *(graph.inputs[row] for row in later if row not in rows)):
        explained = set(rows)  # two inputs of one call are two results
        for guess in guesses:
            if source := next((each for each in guess.operands if each.row not in explained), None):
                explained.add(source.row)
        unread -= explained
    return bool(unread)


def probably_used(graph: Graph, steps: list[Node], match: Match, anchor: Node) -> Node | None:
    """A step that a later call's input is likeliest to be, by a shape that nothing else has."""
    shapes = {None, *(node.shape for node in (anchor, *_captures(match)) if node not in steps)}
    later = graph.inputs[anchor.row + 1 : anchor.row + HORIZON]
    guesses = (guess for inputs in later for guess in inputs if guess.shape not in shapes)
    return next((guess.nearest for guess in guesses if guess.nearest in steps), None)


def _captures(match: Match) -> Iterator[Node]:
    return (each for each in match.bound.values() if isinstance(each, Node))
