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
    "a variable is used again after a move": (
        "std::vector<int> v{1}, w{2}; std::vector<std::vector<int>> all;",
        "all.push_back(std::move(v)); v.clear(); v.push_back(3); all.push_back(std::move(w));"
        "w = {4, 5}; out(all[0][0], all[1][0], v.size(), w.size());",
        [1, 2, 1, 2],
    ),
    "forwarding leaves a variable alone": (
        "template <class... T> int f(T&&... v) { return (std::vector<int>(std::forward<T>(v))[0]"
        "+ ...); } template <class T> void g(T&& x) { T y = x; y = 5; }",
        "std::vector<int> v{1}; int n = f(v, v, std::vector<int>{4}); out(n); g(n); out(v[0], n);",
        [6, 1, 5],
    ),
    "a literal is no std::string": (
        "int f(const std::string&) { return 1; } int f(bool) { return 2; }"
        "int g(const std::string&) { return 1; } int g(const char*) { return 2; }",
        'std::string s; bool b = ""; out(f("a"), f(s), g("a"), g(s), g(s.c_str()), b);',
        [2, 1, 2, 1, 2, True],
    ),
    "moving a view": ("", 'std::string_view s = "a"; auto t = std::move(s); out(s);', ["a"]),
    "std::function converts": (
        "int with(const std::function<int(int)>& f) { return f(3.9); }",
        "std::function<double()> f = [] { return 3; };"
        "out(f() / 2, with([](auto x) { return x * 2.5; }));",
        [1.5, 7],
    ),
    "an enumeration is as wide as its values": (
        "enum E { A = 0xFFFFFFFF, B = 1 }; enum { C = 1ULL << 40, D };"
        "enum { U = 1u, V = U - 2 > 0 };",
        "out(A > B, A + 0, D + 1, V);",
        [True, 2**32 - 1, 2**40 + 2, 1],
    ),
    "long long is not long": (
        "template <class T> int f(T) { return 1; } int f(long) { return 2; }",
        "out(f(1L), f(1LL), f(1L + 1LL), -1LL < 1UL);",
        [2, 1, 1, False],
    ),
    "a whole number rounds once to float": ("", "out((float)9007199791611905LL);", [2**53 + 2**30]),
    "a const method overrides no other": (
        "struct A { virtual int f() { return 1; } int g() { return f(); } };"
        "struct B : A { int f() const { return 2; } };",
        "out(B().g());",
        [1],
    ),
    "a sliced copy can be assigned to": (
        "struct A { int a = 1; }; struct B : A { int b = 2; };",
        "A a = B(); a = A{3}; out(a.a);",
        [3],
    ),
    "references outlast swap and assignment": (
        "std::vector<int> v{1}, w{5}; std::optional<int> o = 1;",
        "int &r = v[0], &s = *o; std::swap(v, w); o = 2; out(r, s);",
        [1, 2],
    ),
    "an algorithm copies its function": (
        "std::vector<int> v{1, 2};",
        "auto f = [k = 0](int) mutable { return k++; }; std::count_if(v.begin(), v.end(), f);"
        "out(f(0));",
        [0],
    ),
    "a nearer name hides those of a used namespace": (
        "namespace a { int k = 2, n = 3; } int f(int k) { { using namespace a; return k * n; } }",
        "out(f(1));",
        [3],
    ),
    "a reference to an entry of vector<bool> is a copy": (
        "std::vector<bool> v{false}; std::array<bool, 1> a{true};",
        "const bool& r = v[0]; v[0] = true; for (auto b : a) out(r, b);",
        [False, True],
    ),
    "an iterator outlasts an insertion": (
        "std::map<int, int> m{{1, 7}};",
        "auto it = m.find(1); m[0] = 1; out(it->second);",
        [7],
    ),
    "free operators": (
        "enum F { A = 1 }; int operator~(F) { return 7; }"
        "void operator+=(std::vector<int>& v, F f) { v.push_back(f); }",
        "std::vector<int> v; v += A; out(~A, v[0]);",
        [7, 1],
    ),
}


@pytest.mark.parametrize(("before", "body", "expected"), RIGHT.values(), ids=RIGHT)
def test_the_value_is_the_compilers(outputs, before, body, expected):
    assert outputs(body, before) == expected
