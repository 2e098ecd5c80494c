"""Matches rules against operator names that someone typed or pasted."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from dashboard.files.problems import InputError
from dashboard.phrases import say
from rules_app.engine.matching import find_matches
from rules_app.engine.patterns import parse_pattern
from rules_app.engine.rules import Rule
from traces_app.engine.sections import SECTIONS

MAX_OPERATORS = 1000

SEPARATORS = re.compile(r"""[\s,;，；、>→\-\[\]"']+""")


class Operator(NamedTuple):
    section: str
    name: str


class Hit(NamedTuple):
    rule: Rule
    pattern: str
    matches: list[list[int]]  # each as the positions of its operators


def read_operators(text: str, rules: Sequence[Rule]) -> list[Operator]:
    """A name without a prefix is an aten operator, unless only another section's rules name it."""
    words = [word for word in SEPARATORS.split(text) if word]
    if len(words) > MAX_OPERATORS:
        raise InputError(
            say(
                "the playground takes at most {limit:,} operators; use a trace", limit=MAX_OPERATORS
            )
        )
    homes = {
        name: rule.section
        for rule in sorted(rules, key=lambda rule: rule.section == "aten")
        for pattern in rule.patterns
        for step in parse_pattern(pattern)
        for name in step.names
    }
    return [_prefixed(word) or Operator(homes.get(word, "aten"), word) for word in words]


def _prefixed(word: str) -> Operator | None:
    for section, prefix in SECTIONS.items():
        if word.startswith(prefix):
            return Operator(section, word.removeprefix(prefix))
    return None


def find_hits(operators: Sequence[Operator], rules: Sequence[Rule]) -> list[Hit]:
    """As in a trace, each section sees only its own operators."""
    hits = []
    for section in SECTIONS:
        places = [at for at, operator in enumerate(operators) if operator.section == section]
        names = [operators[at].name for at in places]
        for rule in (rule for rule in rules if rule.section == section and names):
            hits += [
                Hit(rule, pattern, [places[start:end] for start, end in spans])
                for pattern in rule.patterns
                if (spans := find_matches(parse_pattern(pattern), names))
            ]
    return sorted(hits, key=lambda hit: hit.matches[0][0])


def hits_by_operator(hits: Sequence[Hit], count: int) -> list[list[int]]:
    """For each operator, the numbers of the hits that it is part of, from 1."""
    numbers: list[list[int]] = [[] for _ in range(count)]
    for number, hit in enumerate(hits, 1):
        for at in chain.from_iterable(hit.matches):
            numbers[at].append(number)
    return numbers


def example_run(rules: Sequence[Rule]) -> str:
    """Operator names that the given rules match."""
    steps = (step for rule in rules for step in parse_pattern(rule.patterns[0]))
    return " ".join(
        name for step in steps for name in [(*step.names, "any")[0]] * max(step.least, 1)
    )
