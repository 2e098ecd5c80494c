from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from traces_app.engine.timestamps import INVALID, nanoseconds


@given(
    st.lists(st.integers(-(10**6), 10**15) | st.integers(10**18, 2 * 10**18))
    | st.lists(st.integers(10**18, 4 * 10**18))
    | st.lists(st.integers(10**15, 10**16) | st.integers(2, 10**13).map(lambda n: n * 1000)),
    st.sampled_from(['"{:.3f}"', "{:.3f}", "{:f}", "{:.6f}", "{:e}"]),
)
def test_every_nanosecond_survives(times, form):
    texts = [form.format(Decimal(time) / 1000).encode() for time in times]
    assert nanoseconds(texts).tolist() == times


def test_a_duration_is_rounded_to_the_nanosecond():
    assert nanoseconds([b"1.1300112888127751", b"0.9999"]).tolist() == [1130, 1000]


@pytest.mark.parametrize(
    "text", [b"null", b'""', b'"1,5"', b'"NaN"', b"1e999", b"{}", b'"\xff"', b"9" * 30, b'"1.2.3"']
)
def test_a_bad_time_spoils_no_other(text):
    assert nanoseconds([b"1.5", text, b"2"]).tolist() == [1500, INVALID, 2000]
    assert nanoseconds([text]).tolist() == [INVALID]
