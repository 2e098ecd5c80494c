"""The expected values are those of g++ with -std=c++17."""

import pytest

CASES = {
    "value and reference parameters": (
        "void f(int a, int& b, int* c, std::vector<int> v) { a = b = *c = 5; v.clear(); }",
        "int a = 0, b = 0, c = 0; std::vector<int> v{1}; f(a, b, &c, v); out(a, b, c, v.size());",
        [0, 5, 5, 1],
    ),
    "returned references": (
        "int g; int& ref() { return g; } int value() { return g; }",
        "ref() = 3; auto a = ref(); a++; out(g, value());",
        [3, 3],
    ),
    "defaults from a prototype": (
        "int f(int a, int b = 2); int f(int x, int y) { return x * y; }"
        "auto g(std::vector<int> v = {}) -> int { return v.size() + 0.5; }",
        "out(f(3), f(3, 3), g());",
        [6, 9, 0],
    ),
    "overloads": (
        "enum E { A }; int f(int) { return 1; } int f(double) { return 2; } int f(E) { return 3; }"
        "int f(const char*) { return 4; } template <class T> int f(std::vector<T>) { return 5; }",
        "out(f('c'), f(1.0f), f(A), f(\"s\"), f(std::vector<E>{}));",
        [1, 2, 3, 4, 5],
    ),
    "overloads through using": (
        "namespace n { int f(int) { return 1; } } using namespace n; int f(double) { return 2; }",
        "out(f(1), f(1.0));",
        [1, 2],
    ),
    "recursion": ("int sum(int n) { return n ? n + sum(n - 1) : 0; }", "out(sum(150));", [11325]),
    "static locals": (
        "int next() { static int n = 10; return ++n; }"
        "template <class T> int count(T) { static int n; return ++n; }",
        "next(); count(1); out(next()); out(count(2)); out(count(2.0));",
        [12, 2, 1],
    ),
    "switch": (
        "int f(int n) { int r = 0; switch (n) { case 1: r += 1; [[fallthrough]];"
        "default: r += 10; break; case 2: { return -1; } case 3: case 4: r = 7; } return r; }",
        "out(f(1), f(2), f(3), f(9));",
        [11, -1, 7, 10],
    ),
    "loops": (
        "",
        "for (size_t i = 4; i-- > 0;) { if (i == 2) continue; if (!i) break; out(i); }"
        "int n = 0; do n += 2; while (n < 3); while (int k = n--) if (k < 3) out(k);",
        [3, 1, 2, 1],
    ),
    "blocks and namespaces": (
        "int x = 1; namespace a::b { int x = 2; int f() { return x + ::x; } } namespace c = a::b;"
        "namespace { using c::f; typedef int I; }",
        "I x = 5; { int x = 6; } if (int y = f(); y > 2) out(x, y, c::x);",
        [5, 3, 2],
    ),
    "globals from parentheses": (
        "constexpr int N = 2; namespace k { enum { A = 7 }; } std::vector<int> v(N * N, k::A);"
        "int size() { return 3; } std::vector<int> w(size(), k::A);",
        "out(v.size(), v[3], w.size());",
        [4, 7, 3],
    ),
    "long lists of names": (
        'namespace n { enum { A = 1, B }; std::string S = "s"; }',
        "std::vector<int> v{n::A, n::B,\n n::A,}; std::vector<std::string> w{n::S, n::S, n::S};"
        'out(v[1], v.size(), w[2], "{n::A, n::B, n::A}", "\\"{n::A, n::B, n::A}");',
        [2, 3, "s", "{n::A, n::B, n::A}", '"{n::A, n::B, n::A}'],
    ),
    "captures": (
        "",
        "int a = 1, b = 1; auto f = [a, &b] { return a * 10 + b; }; auto g = [=] { return b; };"
        "auto h = [&, k = a + 1](auto x) { return a + k + x; }; a = b = 2; out(f(), g(), h(0.5));",
        [12, 1, 4.5],
    ),
    "mutable lambdas": (
        "",
        "int n = 0; auto f = [n]() mutable { return ++n; }; f(); auto g = f; g(); out(f(), n);",
        [2, 0],
    ),
    "a later local does not reach a lambda": (
        "int x = 1;",
        "auto f = [&] { return x; }; int x = 2; out(f());",
        [1],
    ),
    "functions as values": (
        "int twice(int x) { return 2 * x; } int with(std::function<int(int)> f) { return f(4); }",
        "int (*p)(int) = &twice; out(with(twice), p(1), with([](int x) { return -x; }));",
        [8, 2, -4],
    ),
    "aggregates": (
        "struct P { int x; int y = 2; std::vector<int> v; }; struct Q { P p; const char* s; };",
        'Q a{{1}, "s"}; Q b = a; b.p.v.push_back(1); int& y = a.p.y; a = b; b.p.y = 9;'
        "P z{}; P d{.x = 4}; out(a.p.x, y, a.p.v.size(), a.s, z.x, d.x);",
        [1, 2, 1, "s", 0, 4],
    ),
    "constructors": (
        "struct A { int a, b = a + 1; A(int x) : a(x) {} A() : A(5) { b *= 2; } };"
        "struct B : A { using A::A; }; struct C : A { C(int a); int c{7}; };"
        "C::C(int a) : A{a + 1} { c += this->a + a; }",
        "A a; B b(1); std::vector<C> v{1}; out(a.b, b.b, v[0].c);",
        [12, 2, 10],
    ),
    "virtual methods": (
        "struct A { A() { out(f()); } virtual int f() const { return 1; } int h() { return 3; }"
        "int g() { return f() * 10 + this->h(); } virtual ~A() = default; };"
        "struct B : A { int f() const override { return A::f() + 1; } int h() { return 4; } };",
        "B b; A& r = b; A sliced = b; out(r.f(), b.g(), sliced.f());",
        [1, 2, 23, 1],
    ),
    "static members": (
        "struct A { static constexpr int K = 2; static const std::vector<int> V;"
        "static int f() { return K + V[0]; } enum { E = 9 }; }; const std::vector<int> A::V = {K};",
        "out(A::f(), A::E, A().K);",
        [4, 9, 2],
    ),
    "chained methods": (
        "struct A { int n = 0; A& add(int k) { n += k; return *this; } A copy() { return *this;"
        "} };",
        "A a; a.add(1).add(2).copy().add(4); out(a.n);",
        [3],
    ),
    "operators": (
        "struct A { int n; A operator+(const A& o) const { return {n + o.n}; }"
        "int operator()(int k) { return n * k; } A& operator+=(int k) { n += k; return *this; } };"
        "bool operator==(const A& a, int n) { return a.n == n; }",
        "A a = A{1} + A{2}; a += 1; out(a(2), a == 4);",
        [8, True],
    ),
    "function templates": (
        "template <class T, size_t N> T last(const std::array<T, N>& a) { return a[N - 1]; }"
        "template <size_t N> int length(const int (&a)[N]) { return N; }"
        "template <class T = int, int K = 2> T half(double x) { return x / K; }",
        "int a[3] = {}; out(last(std::array{1, 2}), length(a), half(5), half<float, 4>(5));",
        [2, 3, 2, 1.25],
    ),
    "class, alias and variable templates": (
        "template <class T, int N> struct Box { T v[N]; static constexpr int size = N * 2; };"
        "template <class T> using List = std::vector<T>; template <int N> constexpr int sq = N * N;"
        "template <class T, int N> T first(Box<T, N> b) { return b.v[0]; }",
        "Box<int, 2> b{{4, 5}}; out(first(b), Box<char, 3>::size, List<int>(sq<3>).size());",
        [4, 6, 9],
    ),
    "a lambda that calls itself": (
        "",
        "std::function<int(int)> f = [&](int n) { return n ? n * f(n - 1) : 1; }, g; g = f;"
        "out(g(4));",
        [24],
    ),
    "counting with sizeof": (
        'struct R { int a; char b; }; R rows[] = {{1}, {2}};const char* names[] = {"a", "b", "c"};',
        "out(sizeof(rows) / sizeof(rows[0]), sizeof(rows) / sizeof(R),"
        "sizeof(names) / sizeof(*names));",
        [2, 2, 3],
    ),
    "logical folds": (
        "template <class... T> bool any(T... v) { return ((6 / v == 3) || ...); }",
        "out(any(), any(1, 2, 0));",
        [False, True],
    ),
    "packs": (
        "template <class... T> std::vector<int> list(T... v) { return {(v * 2)...}; }"
        "template <class... T> int sub(const T&... v) { (out(v), ...); return (... - v); }"
        "template <int... N> int count() { return sizeof...(N); }",
        "out(list(1, 2)[1], list().size(), count<4, 5>()); out(sub(9, 2, 1));",
        [4, 0, 2, 9, 2, 1, 6],
    ),
    "what changes no value": (
        'extern "C" { int f() { try { return 1; } catch (...) { return 2; } } }'
        'static_assert(sizeof(int) == 4 && std::is_integral_v<int>, "");',
        'printf("%s", ""); std::cout << ""; out(f());',
        [1],
    ),
    "if constexpr": (
        "template <bool B> int f() { if constexpr (B) return 1; else return 0; }",
        "out(f<true>(), f<false>());",
        [1, 0],
    ),
}


@pytest.mark.parametrize(("before", "body", "expected"), CASES.values(), ids=CASES)
def test_code_behaves_as_compiled(outputs, before, body, expected):
    assert outputs(body, before) == expected


def test_what_is_never_used_need_not_be_known(outputs):
    before = """
        using Handle = other::Handle;
        const other::Thing THING = other::make(1);
        struct Tiler : other::Base { other::Shape shape; };
        other::Status callback(other::Context* context) { CHECK(context, return FAILED); }
    """
    assert outputs("auto f = callback; out(1);", before) == [1]


def test_a_syntax_error_stays_inside_a_function_that_never_runs(outputs):
    before = """
        struct Tiler {
            Tiler& check(int n) { CHECK_IF(n == 0, , return *this); return *this; }
            int run() const { CHECK(a, LOG("}"); return -1, , { ; }); }
        };
        int shape() { CHECK_IF(p == nullptr, , return ge::FAILED); switch (p) { case } }
        int one() { return 1; }
    """
    assert outputs("out(one());", before) == [1]


@pytest.mark.parametrize(
    ("before", "body", "line", "cause"),
    [
        ("\nconst int K = other::K;", "out(K);", 2, "other::K is not defined"),
        ("int f(int);", "f(1);", 2, "its definition is not here"),
        ("int f() {}", "f();", 2, "without returning"),
        ("void f() {\nthrow 1; }", "f();", 2, "throws"),
        ("void f() {\n\nout(1) }", "f();", 3, "syntax error"),
        ("void f() {\nout({1); }", "", 2, "expected '}'"),
        ("void f() {\nint a = 1;\nout(a, , 2);\n}", "f();", 3, "syntax error at ','"),
        ("\nstatic_assert(1 > 2);", "", 2, "this assertion fails"),
        ("int a = 1\nint b = 2;", "", 1, "syntax error"),
        ("DECLARE(A, 1);", "", 1, "is it a macro?"),
        ("int n; int add(int) { return ++n; }\nbool b = add(other::K);", "", 2, "other::K"),
        ("int n; struct R { R(int) { ++n; } };\nR r(other::f() + 1);", "", 2, "other::f"),
        ("struct A { ~A() { out(1); } };", "A a;", 2, "in its own way"),
        ("struct A { int f(); }; struct B : A { int f(); };", "B().f();", 2, "hides"),
        (
            "template <class T> struct A {}; template <class T> struct A<T*> {};",
            "A<int> a;",
            1,
            "cannot evaluate template",
        ),
        ("namespace n { int A; }", "auto v = {n::A, n::A,\nn::B};", 3, "n::B is not defined"),
        ("namespace n { int A; }", "auto v = {n::A, n::A\nn::A};", 2, "syntax error"),
        ("using T = int;", "int* p = nullptr; out((T) == p);", 2, "where a value is needed"),
        ("", "goto end; end:;", 2, "goto"),
    ],
)
def test_a_refusal_names_line_and_cause(refusal, before, body, line, cause):
    problem = refusal(body, before)
    assert cause in problem.message
    assert (problem.file, problem.line) == ("a.cpp", line)
