import pytest

from dashboard.files.problems import InputError

# The expected values are those of g++ with -std=c++17.
CASES = {
    "arguments are text": ("#define SQ(x) x * x", "out(SQ(1 + 2));", [5]),
    "a macro does not expand in itself": (
        "const int A = 1, B = 2;\n#define A (B + 10)\n#define B (A + 100)",
        "out(A, B);",
        [111, 112],
    ),
    "stringizing": (
        "#define S(x) #x\n#define X(x) S(x)\n#define N 4",
        'out(S(N), X(N), S( a  + "b\\n" ), "N");',
        ["N", "4", 'a + "b\\n"', "N"],
    ),
    "pasting": ("#define J(a, b) a##b\n#define XY 7", "out(J(X, Y), J(1, 2), J(, 3));", [7, 12, 3]),
    "variadic": (
        "#define O(first, ...) out(first, ##__VA_ARGS__)\n#define L(...) {__VA_ARGS__}",
        "O(1); O(2, (0, 3)); for (int x : L(4, 5)) out(x);",
        [1, 2, 3, 4, 5],
    ),
    "a call over several lines": (
        "#define ADD(a, \\\n b) a + /* and\n */ b\nint ADD = 1; int x = ADD\n(2,\n3);",
        "out(x, ADD, __LINE__);",
        [5, 1, 7],
    ),
    "conditions among arguments": (
        "#define ADD(a, b) a + b\nint x = ADD(1,\n#if 0\n2\n#else\n3\n#endif\n);",
        "out(x, __LINE__);",
        [4, 9],
    ),
    "an attribute beside a macro": ("#define N 1\n[[maybe_unused]] int x = N;", "out(x);", [1]),
    "a macro as an argument": (
        "#define EACH(F) F(1) F(2)\n#define SHOW(x) out(x);\n#define N 1\n#undef N\nint N = 3;",
        "EACH(SHOW) out(N);",
        [1, 2, 3],
    ),
    "conditions": (
        "#define V 3\n#if V > 3 || defined(W)\nint x = 1;\n#elif defined V && !U && (1 << 40) > V\n"
        "int x = 2;\n#if 0\n#error no\n#else\nint y = 3;\n#endif\n#else\nint x = 4;\n#endif",
        "out(x, y);",
        [2, 3],
    ),
    "comment marks in strings": ('const char* s = "a//b/*"; // c "', "out(s);", ["a//b/*"]),
    "a product over lines": ("int x = 2\n* 3 /* six\n* no\n*/\n* 4;", "out(x);", [24]),
}


@pytest.mark.parametrize(("before", "body", "expected"), CASES.values(), ids=CASES)
def test_macros_expand_as_compiled(outputs, before, body, expected):
    assert outputs(body, before) == expected


@pytest.mark.parametrize(
    "before",
    [
        b"\xef\xbb\xbfint x =\r\n1;\r\n",
        b"int x\r= 1; // a\r",
        "// 算子定义\n/* 输入 */ int x = 1;".encode("gbk"),
        "// 乗\nint x = 1;".encode("gbk"),  # its second byte is a backslash
        "\xa0\xa0int\xa0x = 1;".encode(),
        b'* Licence (the "L");\n* see http://a.b/c, it\'s free\n*/\n\n* \\file a\n*/\nint x = 1;',
        b"Copyright someone\nAll rights reserved. */\nint x = 1;",
        b"*\n * Copyright\n */\nint x = 1;",
    ],
)
def test_a_file_reads_the_same_as_people_save_or_paste_it(outputs, before):
    assert outputs("out(x);", before) == [1]


@pytest.mark.parametrize(
    ("before", "line", "cause"),
    [
        ("\n/* never closed", 2, "/* is never closed"),
        ("\n#if 1", 2, "expected #endif"),
        ("#endif", 1, "syntax error at '#endif'"),
        ("\n#if 1 +\n#endif", 2, "syntax error"),
        ("#error too old", 1, "too old"),
        ("#define F(a) a\nint x = F(1, 2);", 2, "takes 1 arguments, not 2"),
        ("#define F(a) a\nint x = F(1;", 2, "expected ')'"),
        ("#include nothing", 1, "syntax error at '#include'"),
        ('#include "settings.h"\n#ifdef FAST\n#endif', 2, "whether a missing header defines FAST"),
    ],
)
def test_a_refusal_names_line_and_cause(refusal, before, line, cause):
    problem = refusal("", before)
    assert cause in problem.message
    assert problem.line == line


def test_headers_are_found_beside_the_file_and_in_shared_folders(tree_outputs):
    files = {
        "src/main.cpp": '#include "../a.h"\n#include <lib/b.h>\n#include "../a.h"\n'
        '#include "provided/c.h"\nvoid run() { out(a, b,\n#include "list.inc"\n); }',
        "a.h": '#pragma once\n#include "lib/b.h"\nint a = b++;',
        "common/inc/lib/b.h": '#ifndef B\n#define B\n#include "a.h"\nint b = 1;\n#endif',
        "src/provided/c.h": "#error the library stands in for this",
        "src/list.inc": "3, 4",
    }
    assert tree_outputs(files) == [1, 2, 3, 4]


def test_an_error_in_a_header_is_put_on_the_line_that_led_to_it(tree_outputs):
    files = {
        "src/main.cpp": '#include "a.h"\nvoid run() {\n f(0); }',
        "src/a.h": "\nint f(int n) { return 1 / n; }",
    }
    with pytest.raises(InputError, match=r"src/main.cpp:3: division by zero \(in src/a.h:2\)"):
        tree_outputs(files)


@pytest.mark.parametrize("name", ["../../secret.h", "{outside}", "link.h", "folder/secret.h"])
def test_an_include_cannot_leave_the_tree(tree_outputs, tmp_path, name):
    outside = tmp_path / "secret.h"
    outside.write_text("#error the secret")
    (tmp_path / "tree/src").mkdir(parents=True)
    (tmp_path / "tree/src/link.h").symlink_to(outside)
    (tmp_path / "tree/src/folder").symlink_to(tmp_path)
    with pytest.raises(InputError, match=r"src/main.cpp:1: #include .* points outside"):
        tree_outputs({"src/main.cpp": f'#include "{name.format(outside=outside)}"'})


def test_a_cause_in_a_header_can_be_translated_whole(tree_outputs):
    files = {"src/main.cpp": '#include "a.h"\nvoid run() { f(); }', "src/a.h": "int f() { g(); }"}
    with pytest.raises(InputError) as raised:
        tree_outputs(files)
    assert raised.value.problems[0].cause.render("<{}>".format) == (
        "<<g is not defined> (in src/a.h:1)>"
    )
