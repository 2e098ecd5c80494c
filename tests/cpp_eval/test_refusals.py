"""Code whose result is in doubt without a compiler is refused, and never guessed."""

import pytest

COUNTER = "int n = 0; int next() { return ++n; } int join(int a, int b) { return a * 10 + b; }"
FAMILY = "struct A { virtual int f(int n) { return n; } }; struct B : A {}; B b; A& r = b;"
REFUSED = {
    "use after a move": (
        "std::vector<int> v{1};",
        "auto w = std::move(v);\nout(v[0]);",
        "std::move",
        3,
    ),
    "a moved pointer": (
        "auto p = std::make_shared<int>(1);",
        "auto q = std::move(p); out(!p);",
        "std::move",
        2,
    ),
    "C strings compared": ('const char* s = "a";', 'out(s == "a");', "addresses", 2),
    "C strings as keys": ("std::map<const char*, int> m;", 'm["a"] = 1;', "addresses", 2),
    "a C string plus a character": ("", "out(\"abc\" + '\\1');", "+ cannot be applied", 2),
    "a changed character": ('char s[] = "a";', "for (auto& c : s) c = 'b';", "a character at", 2),
    "part of a view": ('std::string_view s = "ab";', "out(s.substr(0, 1).data());", "substr", 2),
    "a NUL in a literal": ("", 'out("a\\0" "b");', "cannot evaluate", 2),
    "auto for an entry of vector<bool>": (
        "std::vector<bool> v(1);",
        "auto b = v[0];",
        "type of",
        2,
    ),
    "auto through a base": (FAMILY, "auto c = r;", "cannot tell the type of B", 2),
    "assignment through a base": (FAMILY, "r = B();", "= cannot be applied", 2),
    "an overload through a base": (FAMILY + "void g(A&) {} void g(B&) {}", "g(r);", "no single", 2),
    "a default of a virtual method": (
        FAMILY + "struct C : A { int f(int n = 2) { return n; } };",
        "C c; A& a = c; a.f(1);",
        "hides",
        2,
    ),
    "a function beside an argument's type": (
        "namespace n { enum E { A }; int f(E) { return 1; } } int f(int) { return 2; }",
        "out(f(n::A));",
        "which f is meant",
        2,
    ),
    "an enumeration's own order": ("enum E {}; bool operator<(E, E);", "", "cannot evaluate", 1),
    "a function that runs before main": (
        "__attribute__((constructor)) void f() {}",
        "",
        "cannot evaluate",
        1,
    ),
    "a static variable of a generic lambda": (
        "",
        "[](auto) { static int n = 0; }(1);",
        "cannot evaluate static",
        2,
    ),
    "a map that grows in its loop": (
        "std::map<int, int> m{{1, 1}};",
        "for (auto entry : m) m[2] = 2;",
        "changes its size",
        2,
    ),
    "?: of unknown type, as an argument": (
        "auto h() { return 2.0; }",
        "out(true ? 1 : h());",
        "cannot tell the type of h()",
        2,
    ),
    "a capture through a base": (FAMILY, "A& a = b; [a] {}();", "cannot tell the type of B", 2),
    "a pair through a base": (FAMILY, "std::make_pair(r, 1);", "cannot tell the type of B", 2),
    "an iterator moved after an insertion": (
        "std::set<int> s{1, 3};",
        "auto it = s.begin(); s.insert(2); ++it;",
        "changes its size",
        2,
    ),
    "a pointer into a moved vector": (
        "std::vector<int> v{1};",
        "int* p = v.data(); auto w = std::move(v); *p = 2;",
        "outside a list",
        2,
    ),
    "a used namespace against a nearer one": (
        "namespace a { int k; } namespace b { int k;"
        "namespace c { using namespace a; int n = k; } }",
        "out(b::c::n);",
        "which k is meant",
        1,
    ),
    "a base that depends on a template argument": (
        "struct A {}; template <class T> struct B : T {};",
        "B<A> b;",
        "cannot evaluate : T",
        1,
    ),
    "a list constructor behind an alias": (
        "using L = std::initializer_list<int>; struct S { S(int) {} S(L) {} };",
        "S s{1};",
        "no single form of S",
        2,
    ),
    "an explicit constructor": ("struct S { explicit S(int) {} };", "S s = 1;", "expected S", 2),
    "a template that copies": ("struct S { template <class T> S(T&) {} };", "S s{};", "own way", 2),
    "an overloaded comma": ("struct S {}; int operator,(S, S);", "", "cannot evaluate", 1),
    "decltype": ("int x; int& r = x;", "decltype(r) s = x;", "cannot evaluate decltype", 2),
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


@pytest.mark.parametrize(("before", "body", "cause", "line"), REFUSED.values(), ids=REFUSED)
def test_what_is_in_doubt_is_refused_at_its_line(refusal, before, body, cause, line):
    problem = refusal(body, before)
    assert cause in problem.message
    assert problem.line == line
