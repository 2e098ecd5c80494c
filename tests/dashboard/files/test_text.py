import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.files.problems import InputError
from dashboard.files.text import KIB, SOURCE_ENCODINGS, decode, decode_start, read_text

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    ["", "a,b\r\n1,2\r\n", "名称,耗时\n", "µs,×\n", "x: “y”\n", "{%" * 999 + "算"],
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == text


@given(st.text(min_size=1).filter(lambda text: text[0] != "\ufeff"))
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode(), "a.txt") == text


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_first_character_does_not_matter(encoding):
    for first in f"{string.printable}算“µ":
        text = f"{first} 团队规则, 耗时\n- id: 1\n"
        assert decode(text.encode(encoding), "a.txt") == text
        assert decode(text.encode(encoding), "a.cpp", SOURCE_ENCODINGS) == text


def test_source_code_may_have_any_bytes_in_a_comment():
    assert decode(b"// \xa9 2024\nint a;", "a.cpp", SOURCE_ENCODINGS) == "// © 2024\nint a;"
    assert decode("// 算子\n".encode("gbk"), "a.cpp", SOURCE_ENCODINGS) == "// 算子\n"


def test_another_encoding_is_refused():
    with pytest.raises(InputError, match=r"a\.txt:1: is not UTF-8, UTF-16 or GBK"):
        decode("café,1".encode("latin-1"), "a.txt")


def test_a_workbook_is_told_to_be_saved_as_csv():
    with pytest.raises(InputError, match=r"a\.xlsx: .*save the sheet as CSV"):
        decode(b"PK\x03\x04\x14\0", "a.xlsx")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_start_of_a_file_keeps_its_ascii_when_cut_inside_a_character(encoding):
    assert decode_start("op_name,dtypes\n算子".encode(encoding)[:-1]).startswith("op_name,dtypes\n")


def test_a_file_over_its_limit_is_refused(tmp_path):
    path = tmp_path / "big.txt"
    path.write_text("x" * (KIB + 1))
    with pytest.raises(InputError, match="over the limit of 1 KiB"):
        read_text(path, KIB)
