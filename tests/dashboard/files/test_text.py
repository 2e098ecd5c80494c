import pytest

from dashboard.files.problems import InputError
from dashboard.files.text import KIB, decode, read_text


def test_a_byte_order_mark_is_dropped():
    assert decode("\ufeff算子".encode(), "a.txt") == "算子"


def test_another_encoding_is_refused_at_its_line():
    with pytest.raises(InputError, match=r"a\.txt:2: is not UTF-8"):
        decode("one\n算子".encode("gbk"), "a.txt")


def test_a_file_over_its_limit_is_refused(tmp_path):
    path = tmp_path / "big.txt"
    path.write_text("x" * (KIB + 1))
    with pytest.raises(InputError, match="over the limit of 1 KiB"):
        read_text(path, KIB)
