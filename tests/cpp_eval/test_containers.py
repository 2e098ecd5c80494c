"""The expected values are those of g++ with -std=c++17."""

import pytest

V = "std::vector<int>"
EACH = "for (auto x : v) out(x);"
CASES = [
    (
        f"{V} v(2), w{{1, 5, 2}}; v.swap(w);"
        f"std::sort(v.begin(), v.end(), std::greater<int>()); assert(w.size() == 2); {EACH}",
        [5, 2, 1],
    ),
    (V + " v = {{1, 2, 3}}, w{{4}}; out(v[2], w[0]);", [3, 4]),
    (
        f"{V} a{{1}}; auto b = a; auto& c = a; b[0] = 2; c.push_back(3);"
        f"out(a[0], a.size(), b.size());",
        [1, 2, 1],
    ),
    (f"{V} a(2, 7), b{{2, 7}}, c(2); out(a[0], b[0], c[1]);", [7, 2, 0]),
    (f"int n = 2, k = 5; {V} v(n, k); {EACH}", [5, 5]),
    (f"enum E {{ A = 4 }}; std::vector<E> v{{2, A}}; {EACH}", [4, 4]),
    (f"{V} v{{1, 2}}; for (auto x : v) x = 0; for (auto& x : v) x *= 2; {EACH}", [2, 4]),
    (f"std::vector<{V}> v(2, {V}{{1}}); v[0].push_back(2); out(v[0].size(), v[1].size());", [2, 1]),
    (
        f"{V} v{{1}}, w{{2, 3}}; v.insert(v.end(), w.begin(), w.end()); v.insert(v.begin(), 0);"
        f"v.insert(v.end(), 2, 9); v.insert(v.end(), {{4, 5}}); {EACH}",
        [0, 1, 2, 3, 9, 9, 4, 5],
    ),
    (
        f"{V} v{{1, 2, 3, 4}}; v.erase(v.begin()); v.pop_back(); v.resize(3); v.resize(4, 8);"
        f"{EACH}",
        [2, 3, 0, 8],
    ),
    (
        f"{V} w{{1, 2}}; {V} v(w.rbegin(), w.rend()); {EACH} v.assign(1, 6);out(v.back(), v == w);",
        [2, 1, 6, False],
    ),
    (f"{V} a{{1}}; {V} b = std::move(a); out(b.size());", [1]),
    (
        f"{V} v{{1, 2}}; for (auto it = v.begin(); it != v.end(); ++it) out(*it, it - v.begin());",
        [1, 0, 2, 1],
    ),
    (
        f"std::array<int, 3> v{{{{1, 2}}}}; auto w = v; w.fill(5); {EACH} out(std::get<2>(w));",
        [1, 2, 0, 5],
    ),
    (
        "std::array a{1, 2}; std::array b{a, a}; b[0][0] = 9; out(a[0], b[1][0], b.size());",
        [1, 1, 2],
    ),
    (
        "int a[2][2] = {{1, 2}, {3}}; auto p = a[1]; p[1] = 7;"
        "out(a[1][1], *(a[0] + 1), std::size(a));",
        [7, 2, 2],
    ),
    (f"int a[] = {{1, 2, 3}}; {V} v(a, a + 2); {EACH}", [1, 2]),
    (f"auto list = {{1, 2}}; {V} v = list; {EACH} for (int x : {{3, 4}}) out(x);", [1, 2, 3, 4]),
    (
        'std::map<std::string, int> m{{"b", 1}, {"a", 2}, {"b", 3}}; m["c"]++;'
        "for (const auto& [k, x] : m) out(k, x);",
        ["a", 2, "b", 1, "c", 1],
    ),
    (
        f"std::map<int, {V}> m; m[1].push_back(5); auto n = m; n[1].clear();"
        f"out(m.find(1)->second.size(), m.find(2) == m.end(), m.count(1));",
        [1, True, 1],
    ),
    (
        "std::map<int, int> m; m.emplace(1, 2); out(m.insert({1, 3}).second, m.at(1));"
        "out(m.erase(1)); out(m.empty());",
        [False, 2, 1, True],
    ),
    (f"std::set<int> v{{3, 1, 3}}; v.insert(2); {EACH}", [1, 2, 3]),
    (
        "auto p = std::make_pair(1, 2.5); auto [a, b] = p; auto& [c, d] = p; a = 8; c = 9;"
        "out(p.first, b);",
        [9, 2.5],
    ),
    (
        "int a = 0, b = 0; std::tie(a, b) = std::make_tuple(1, 2); std::swap(a, b); out(a, b);",
        [2, 1],
    ),
    (
        "std::string s = \"ab\"; auto t = s; s += 'c'; s = s + std::to_string(12);"
        "out(s, t, s.size(), s.substr(1, 2), s[0]);",
        ["abc12", "ab", 5, "bc", 97],
    ),
    (
        'std::string s("a" "b");'
        'out(s == "ab", s < "b", s.find("z") == std::string::npos, s.c_str());',
        [True, True, True, "ab"],
    ),
    (
        'const char* s = nullptr; out(s == nullptr); s = "x\\t\\x41\\101";'
        'out(s != nullptr, s, R"(a"\\b)");',
        [True, True, "x\tAA", 'a"\\b'],
    ),
    (
        "auto p = std::make_shared<int>(1); auto q = p; *q = 2; std::shared_ptr<int> r;"
        "out(*p, p == q, !r);",
        [2, True, True],
    ),
    (
        f"{V} w{{3, 1, 2}}, v; std::transform(w.begin(), w.end(), std::back_inserter(v),"
        f"[](int x) {{ return x * 2; }}); std::sort(v.begin(), v.end()); {EACH}",
        [2, 4, 6],
    ),
    (
        f"{V} v(4); std::iota(v.begin(), v.end(), 1);"
        f"v.erase(std::remove_if(v.begin(), v.end(), [](int x) {{ return x % 2; }}), v.end());"
        f"std::reverse(v.begin(), v.end()); {EACH}",
        [4, 2],
    ),
    (
        f"{V} v{{1, 1, 2}}; out(std::accumulate(v.begin(), v.end(), 0.5), std::count(v.begin(),"
        f"v.end(), 1), *std::find(v.begin(), v.end(), 2));"
        f"out(std::unique(v.begin(), v.end()) - v.begin());",
        [4.5, 2, 2, 2],
    ),
    (
        f"{V} v(3), w{{7}}; std::fill_n(v.begin(), 2, 5);"
        f"std::copy(w.begin(), w.end(), v.begin() + 1);"
        f"{EACH} out(std::any_of(v.begin(), v.end(), [](int x) {{ return !x; }}));",
        [5, 7, 0, True],
    ),
    (
        f"{V} w(3), v; v.reserve(9); std::fill(w.begin(), std::prev(w.end()), 4);"
        "std::copy_if(std::next(w.begin()), w.end(), std::back_inserter(v),"
        "[](int x) { return x; }); v.emplace_back(std::distance(w.begin(), w.end()));"
        f"std::for_each(v.begin(), v.end(), [](int& x) {{ x++; }}); {EACH} out(v.at(0));",
        [5, 4, 5],
    ),
    (
        "std::set<int> v, w{4}; v.insert({2, 1}); v.insert(w.begin(), w.end()); w.clear();"
        f"{EACH} out(w.empty(), std::make_pair(1, 2) < std::make_pair(1, 3));",
        [1, 2, 4, True, True],
    ),
    (
        'std::string s = "ab"; s.append("ab"); s.pop_back();'
        'out(s, s.back(), s.at(1), s.rfind("a"), s.compare("b") < 0); s.clear();'
        'out(s.empty(), strlen("abc"), strcmp("a", "a"));',
        ["aba", 97, 98, 2, True, True, 3, 0],
    ),
    (
        "std::unique_ptr<int> p(new int(3)); auto o = std::make_optional(*p.get()); out(*o);"
        "o.reset(); out(o.has_value());",
        [3, False],
    ),
]


@pytest.mark.parametrize(("body", "expected"), CASES)
def test_containers_behave_as_compiled(outputs, body, expected):
    assert outputs(body) == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"{V} v{{1}}; out(v[1]);", "index 1 is outside a list of 1"),
        (f"{V} v; v.pop_back();", "outside"),
        ("std::array<int, 1> a{1, 2};", "too many"),
        ("std::map<int, int> m; m.at(1);", "no such key"),
        ("std::unordered_set<int> s{1, 2}; for (int x : s) out(x);", "depends on the compiler"),
        (
            f"{V} v{{1, 3}}; std::sort(v.begin(), v.end(), [](int, int) {{ return false; }});",
            "ties",
        ),
        ("int* p = nullptr; out(*p);", "*nullptr"),
        ('out("abc" + 1);', "+ cannot be applied"),
    ],
)
def test_what_is_undefined_is_refused(refusal, body, cause):
    assert cause in refusal(body).message


def test_an_optional(outputs, refusal):
    body = (
        "std::optional<int> a; out(a.value_or(3), a == std::nullopt); a = 4; auto b = a; *a = 5;"
        "if (b) out(b.value(), a == 5); b = std::nullopt; out(!b, twice().has_value(), *twice(1));"
    )
    twice = (
        "std::optional<int> twice(std::optional<int> n = {}) { if (n) return *n * 2; return n; }"
    )
    assert outputs(body, twice) == [3, True, 4, True, True, False, 2]
    assert "*std::nullopt" in refusal("std::optional<int> a; out(*a);").message


def test_a_string_stream(outputs):
    body = """std::ostringstream s; s << "x" << 1 << '_' << 2.5 << true; out(s.str());
        s.str(""); s << 1e7; out(s.str());"""
    assert outputs(body) == ["x1_2.51", "1e+07"]


def test_replacing(outputs):
    body = """std::vector<int> v{1, 5, 2}; std::replace(v.begin(), v.end(), 1, 2);
        std::replace_if(v.begin(), v.end(), [](int x) { return x > 2; }, 0); out(v[0], v[1]);"""
    assert outputs(body) == [2, 0]
