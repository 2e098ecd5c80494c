"""The expected values are those of g++ with -std=c++17."""

import pytest

CASES = [
    (
        "out(sqrt(2.25), pow(2, -1), std::sqrt(2.0f), std::ceil(1.5));",
        [1.5, 0.5, 1.4142135381698608, 2],
    ),
    ("out(7 / 2, -7 / 2, -7 % 3, 7 % -3, 7 / 2.0);", [3, -3, -1, 1, 3.5]),
    (
        "out(0.1f, 0.1f + 0.2f, 0.1f + 0.2);",
        [0.10000000149011612, 0.30000001192092896, 0.30000000149011613],
    ),
    ("out(1.00000005960464477539062500000001f);", [1.0000001192092896]),
    (
        "float x = 16777217; out(x, 1e-5F, .5);",
        [16777216, 9.999999747378752e-06, 0.5],
    ),
    ("out(0x1F, 017, 0b101, 1'000, 5ul, 'a', '\\n');", [31, 15, 5, 1000, 5, 97, 10]),
    ("out(0u - 1, -1 < 1u, -1 < 1L, 0xFFFFFFFF + 1);", [4294967295, False, True, 0]),
    ("size_t n = 0; n--; uint8_t b = 250; b += 10; out(n, b, b + 255);", [2**64 - 1, 4, 259]),
    ("int8_t b = 200; short s = 70000; out(b, s, (unsigned char)-1);", [-56, 4464, 255]),
    ("out(1 << 4, -16 >> 2, 1LL << 40, ~5, 6 & 3, 6 | 3, 6 ^ 3);", [16, -4, 2**40, -6, 2, 7, 5]),
    ("int i = 2.9, j = -2.9; bool b = 0.5; out(i, j, b);", [2, -2, True]),
    ("out(static_cast<int>(3.7), (double)1 / 4, int64_t(2.5), float{2} / 8);", [3, 0.25, 2, 0.25]),
    ("out((true ? 1 : 2.0) / 2, false ? 1 : 2);", [0.5, 2]),
    ("int i = 5; int a = i++; int b = ++i; i *= 2; i /= 4; out(a, b, i);", [5, 7, 3]),
    ("int n = 0; bool b = n && 1 / n; out(b, !n or 1 / n);", [False, True]),
    ("int a = 2, b = 3, c = 4; out((a * (b * c)) + (a * (b)) - (c) * (a));", [22]),
    (
        "using T = int64_t; int a = 2; int* p = &a; out((T)-1, (T)*p, (std::size_t)-1);",
        [-1, 2, 2**64 - 1],
    ),
    ("out(std::numeric_limits<int32_t>::min(), INT64_MAX, UINT8_MAX);", [-(2**31), 2**63 - 1, 255]),
    ("out(std::numeric_limits<float>::lowest(), FLT_EPSILON);", [-3.4028234663852886e38, 2**-23]),
    ("out(std::max(2, 3), std::min({4, 2, 8}), std::abs(-3), std::pow(2, 10));", [3, 2, 3, 1024]),
    ("int a[] = {1, 2, 3}; out(sizeof(a) / sizeof(a[0]), sizeof(int64_t));", [3, 8]),
    (
        "enum { A, B = 5, C, D = B + C }; enum class E : uint8_t { X = 200 };out(C, D, (int)E::X);",
        [6, 11, 200],
    ),
    ("auto c{3}; out(c, std::max<double>(1, 0.5) / 2, sqrtf(2));", [3, 0.5, 1.4142135381698608]),
]


@pytest.mark.parametrize(("body", "expected"), CASES)
def test_numbers_behave_as_compiled(outputs, body, expected):
    assert outputs(body) == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("out(1 / 0);", "division by zero"),
        ("out(2147483647 + 1);", "2147483648 does not fit in int"),
        ("out(1 << 40);", "1 << 40 is undefined"),
        ("int x = 1e30;", "does not fit"),
        ("int x; out(x + 1);", "never set"),
        ("out(99999999999999999999999);", "cannot evaluate 999"),
        ("enum E { A }; E e = 0;", "expected E"),
    ],
)
def test_what_is_undefined_is_refused(refusal, body, cause):
    assert cause in refusal(body).message
