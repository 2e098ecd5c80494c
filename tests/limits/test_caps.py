import pytest

from dashboard.files.text import MIB
from tests.support.limits import capped


def test_the_memory_cap_holds_and_is_lifted():
    with capped(memory=64 * MIB):
        assert len(bytearray(32 * MIB)) == 32 * MIB
        with pytest.raises(MemoryError):
            bytearray(512 * MIB)
    assert len(bytearray(512 * MIB)) == 512 * MIB


def spin():
    while True:
        pass


def test_the_time_cap_stops_a_loop():
    with pytest.raises(pytest.fail.Exception, match="processor time"), capped(cpu_seconds=0.1):
        spin()
