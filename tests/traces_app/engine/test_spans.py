from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from traces_app.engine import spans


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 12))), st.integers(1, 9))
def test_leftmost_disjoint_is_the_plain_scan(pairs, block):
    pairs.sort(key=lambda pair: (pair[0], -pair[1]))
    expected, busy_until = [], 0
    for start, length in pairs:
        expected.append(start >= busy_until)
        busy_until = start + length if expected[-1] else busy_until
    starts, lengths = np.array(pairs, np.int64).reshape(-1, 2).T
    with patch.object(spans, "BLOCK", block):
        assert spans.leftmost_disjoint(starts, lengths).tolist() == expected


@given(st.lists(st.booleans(), max_size=80))
def test_innermost_is_the_top_of_the_stack(calls):
    starts, ends, stack, expected = [], [], [], []
    for time, is_call in enumerate([*calls, *[False] * len(calls)]):
        if is_call:
            stack.append(len(starts))
            starts.append(time)
            ends.append(None)
        elif stack:
            ends[stack.pop()] = time
        expected.append(stack[-1] if stack else -1)
    found = spans.innermost(np.array(starts, int), np.array(ends, int), np.arange(len(expected)))
    assert found.tolist() == expected


def test_a_point_behind_too_many_returns_has_no_span():
    depth = np.arange(spans.MAX_DEPTH + 10)
    ends = np.append(10**6, 10**5 - depth[1:])
    assert spans.innermost(depth, ends, np.array([5, 10**5])).tolist() == [5, -1]
