"""Code that evaluating in order, with no types, would get wrong. The values are those of g++."""

import pytest

COUNTER = "int n = 0; int next() { return ++n; } int join(int a, int b) { return a * 10 + b; }"
RIGHT = {
    "an order that changes nothing": (COUNTER, "out(next() + next());", [3]),
    "braces run from the left": (COUNTER, "int v[] = {n, next(), n}; out(v[0], v[2]);", [0, 1]),
    "a shift runs from the left": ("", "int x = 1; int y = x << (x = 2); out(y);", [4]),
    "a later overload": (
        "int f(double) { return 1; } int g() { return f(1); } int f(int) { return 2; }",
        "out(g(), f(1));",
        [1, 2],
    ),
    "an overload declared early": (
        "int f(double) { return 1; } int f(int); int g() { return f(1); } int f(int) { return 2; }",
        "out(g());",
        [2],
    ),
    "a later method": (
        "struct A { int f(double) { return 1; } int g() { return f(1); } "
        "int f(int) { return 2; } };",
        "out(A().g());",
        [2],
    ),
    "?: beside a call": ("double h() { return 2; }", "out((true ? 1 : h()) / 2);", [0.5]),
    "?: beside an entry": ("std::vector<double> v;", "out((true ? 1 : v[0]) / 2);", [0.5]),
    "?: beside a sum": ("unsigned u = 1;", "out((true ? -1 : u + 1) > 0);", [True]),
    "?: beside a cast": ("", "out((true ? 1 : static_cast<float>(1 / 0)) / 2);", [0.5]),
    "?: beside a temporary": (
        "std::vector<int> v;",
        "(true ? v : std::vector<int>{}).push_back(1); out(v.size());",
        [0],
    ),
    "moving a constant": ("const std::vector<int> v{1};", "auto w = std::move(v); out(v[0]);", [1]),
    "moving a const reference": (
        "void f(const std::vector<int>& v) { auto w = std::move(v); }",
        "std::vector<int> v{1}; f(v); out(v.size());",
        [1],
    ),
    "moving into braces": (
        "std::vector<int> v{1};",
        "std::vector<std::vector<int>> w{std::move(v)}; out(v.size(), w[0].size());",
        [0, 1],
    ),
    "characters are places": (
        'std::string s = "abc";',
        "for (auto& c : s) c = 'x'; s[0] = 'y'; s.pop_back(); out(s);",
        ["yx"],
    ),
}
REFUSED = {
    "two arguments with effects": (COUNTER, "out(0);\nout(join(next(), next()));", "runs first", 3),
    "an argument that another changes": (COUNTER, "out(join(next(), n));", "runs first", 2),
    "operands": (COUNTER, "out(next() + next());\n\nout(next() - next());", "runs first", 4),
    "a name hidden later": (
        "int k = 1; namespace a {\nint g() { return k; }\nint k = 2; }",
        "out(a::g());",
        "another meaning on line 3",
        2,
    ),
    "a later using directive": (
        "namespace b { int f(int) { return 2; } } int f(double) { return 1; }\n"
        "int g() { return f(1); } using namespace b;",
        "out(g());",
        "another meaning",
        2,
    ),
    "?: beside an unknown type": (
        "auto h() { return 2.0; }",
        "out((true ? 1 : h()) / 2);",
        "cannot tell the type of h()",
        2,
    ),
    "a label inside a block": ("", "switch (2) { case 1: { case 2: out(1); } }", "case", 2),
}


@pytest.mark.parametrize(("before", "body", "expected"), RIGHT.values(), ids=RIGHT)
def test_the_value_is_the_compilers(outputs, before, body, expected):
    assert outputs(body, before) == expected


@pytest.mark.parametrize(("before", "body", "cause", "line"), REFUSED.values(), ids=REFUSED)
def test_what_is_in_doubt_is_refused_at_its_line(refusal, before, body, cause, line):
    problem = refusal(body, before)
    assert cause in problem.message
    assert problem.line == line
