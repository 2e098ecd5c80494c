from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules_app.engine import matching
from rules_app.engine.matching import find_matches
from rules_app.engine.patterns import Step, parse_pattern


def naive_end(steps, names, at):
    if not steps:
        return at
    step, *rest = steps
    for count in range(step.most, step.least - 1, -1):
        taken = names[at : at + count]
        fits = len(taken) == count and all(not step.names or name in step.names for name in taken)
        if fits and (end := naive_end(rest, names, at + count)) is not None:
            return end
    return None


def naive_matches(steps, names):
    matches, at = [], 0
    while at < len(names):
        end = naive_end(steps, names, at) or at
        if end > at:
            matches.append((at, end))
        at = max(end, at + 1)
    return matches


steps = st.builds(
    lambda names, least, more: Step(tuple(names), least, least + more),
    st.lists(st.sampled_from("abcz"), max_size=2, unique=True),
    st.sampled_from([0, 1, 1, 2]),
    st.sampled_from([0, 0, 1, 3]),
)


@settings(max_examples=600)
@given(st.lists(steps, min_size=1, max_size=4), st.text("abcd", max_size=60), st.integers(1, 70))
def test_agrees_with_a_backtracking_matcher(steps, names, block):
    with patch.object(matching, "BLOCK", block):
        assert find_matches(steps, names) == naive_matches(steps, names)


@pytest.mark.parametrize(
    ("pattern", "names", "expected"),
    [
        ("mul", "mul matmul mul_ mul", [(0, 1), (3, 4)]),
        ("(mul){0,2}-mul-add", "mul mul add", [(0, 3)]),
        ("mul-mul", "mul mul mul", [(0, 2)]),
        ("(a){0,1}-(b){0,1}", "c b c", [(1, 2)]),
        ("a-*-c", "a b c a c", [(0, 3)]),
        ("a", "", []),
    ],
)
def test_examples(pattern, names, expected):
    assert find_matches(parse_pattern(pattern), names.split()) == expected


def test_a_pattern_that_would_backtrack_for_ever_ends():
    steps = parse_pattern("-".join(["(a){0,100}"] * 39 + ["b"]))
    assert find_matches(steps, ["a"] * 50_000 + ["c", "b"]) == [(50_001, 50_002)]
