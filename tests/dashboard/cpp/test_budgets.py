import pytest

from dashboard.cpp import limits
from dashboard.cpp.limits import MAX_FILE_BYTES, MAX_UNIT_LINES
from dashboard.files.problems import InputError


def doubling(first, rule, count=40):
    return "\n".join([first, *(rule.format(n=n, previous=n - 1) for n in range(1, count))])


CASES = {
    "endless loop": ("", "while (true) {}", "steps"),
    "endless recursion": ("int f() { return f(); }", "f();", "calls nest"),
    "wide recursion": ("int f(int n) { return n ? f(n - 1) + f(n - 1) : 0; }", "f(60);", "steps"),
    "a class inside itself": ("struct A { A a; };", "A a;", "calls nest"),
    "template recursion": (
        "template <int N> constexpr int v = v<N + 1>;",
        "out(v<0>);",
        "calls nest",
    ),
    "a loop in a global": ("const int x = [] { for (;;); return 1; }();", "", "steps"),
    "huge vector": ("", "std::vector<int> v(1LL << 40);", "elements"),
    "huge array": ("", "int a[100000][100000];", "steps"),
    "doubling vector": (
        "",
        "std::vector<int> v{1}; for (;;) v.insert(v.end(), v.begin(), v.end());",
        "steps",
    ),
    "doubling string": ("", 'std::string s = "a"; for (;;) s += s;', "elements"),
    "doubling macros": (
        doubling("#define M0 1,", "#define M{n} M{previous} M{previous}"),
        "out(M39 1);",
        "tokens",
    ),
    "doubling by pasting": (
        doubling("#define J(a) a##a\n#define M0(a) J(a)", "#define M{n}(a) M{previous}(M0(a))"),
        "M39(x);",
        "tokens",
    ),
    "doubling types": (
        doubling("using T0 = int;", "using T{n} = std::pair<T{previous}, T{previous}>;"),
        "",
        "parts",
    ),
    "deep parentheses": ("", f"out({'(' * 4000}1{')' * 4000});", "too deeply"),
    "endless statement": ("", "(" * 6000, "too many operators"),
    "endless template arguments": ("", "a<" * 300, "too many operators"),
    "many lines": ("\n" * MAX_UNIT_LINES, "", "lines"),
}


@pytest.mark.parametrize(("before", "body", "cause"), CASES.values(), ids=CASES)
def test_runaway_code_is_refused(refusal, monkeypatch, before, body, cause):
    monkeypatch.setattr(limits, "MAX_SECONDS", 600)  # the counts must do it, on any machine
    assert cause in refusal(body, before).message


def test_slow_steps_are_stopped_by_the_clock(refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    assert "seconds" in refusal("for (int i = 0; i < 1000; i++) {}").message


def test_an_include_cycle_is_refused(tree_outputs):
    files = {"src/main.cpp": '\n#include "a.h"', "src/a.h": '#include "a.h"\n#include "a.h"'}
    with pytest.raises(InputError, match=r"src/main.cpp:2: .* is a.h in a cycle"):
        tree_outputs(files)


def test_a_header_included_over_and_over_is_refused(tree_outputs):
    files = {"src/main.cpp": '#include "a.h"\n' * 100, "src/a.h": ";" * 100_000}
    with pytest.raises(InputError, match="is over 2 MiB with its headers"):
        tree_outputs(files)


def test_a_large_file_is_refused(tree_outputs):
    with pytest.raises(InputError, match="over the limit of 1 MiB"):
        tree_outputs({"src/main.cpp": " " * (MAX_FILE_BYTES + 1)})


def test_a_long_parse_is_stopped_by_the_clock(refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    assert "seconds" in refusal("", "void unused() { %s }" % ("x = 1;" * 5000)).message


def test_an_endless_line_with_a_macro_is_refused(refusal):
    assert "tokens" in refusal("", "#define A\n" + "A;" * limits.MAX_MACRO_TOKENS).message
