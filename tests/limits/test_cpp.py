import pytest

from cpp_eval import limits
from ops_app.catalogue.engine.reading import read_path
from tests.ops_app.catalogue.engine.sources import definition
from tests.ops_app.catalogue.trees import write
from tests.support.limits import capped, refusal

FILE = refusal("C++", "One source file or header")
UNIT = refusal("C++", "A file with its headers, and macros expanded")
INCLUDES = refusal("C++", "Nesting of includes")
TOKENS = refusal("C++", "Tokens from macros, per file")
STATEMENT = refusal("C++", "Operators and brackets in a statement")
SIGNS = refusal("C++", "Operators, brackets and separators in a file with its headers")
STEPS = refusal("C++", "Expressions and statements evaluated, per file")
CALLS = refusal("C++", "Nesting of calls and templates")
EXPRESSION = refusal("C++", "Nesting of an expression")
PARTS = refusal("C++", "Parts of a pair or tuple type")
ELEMENTS = refusal("C++", "List entries and characters made or copied, per file")
TIME = refusal("C++", "Processor time, per file")


def doubling(first, rule):
    return "\n".join([first, *(rule.format(n=n, previous=n - 1) for n in range(1, 40))])


def case(name, mark, cause, body="", before="", header=""):
    return pytest.param(body, before, header, cause, marks=mark, id=name)


def refused(folder, body, before, header=""):
    write(folder, {"a_def.cpp": definition(body, f"\n{before}"), "a.h": header})
    with capped():
        [file] = read_path(folder / "a_def.cpp")
    assert file.operators == ()
    return file.problem


INCLUDE = '#include "a.h"\n'
MACROS = doubling("#define M0 1,", "#define M{n} M{previous} M{previous}")
PASTES = doubling("#define J(a) a##a\n#define M0(a) J(a)", "#define M{n}(a) M{previous}(M0(a))")
TYPES = doubling("using T0 = int;", "using T{n} = std::pair<T{previous}, T{previous}>;")
WIDE = "int f(int n) { return n ? f(n - 1) + f(n - 1) : 0; }"
TEMPLATE = "template <int N> constexpr int v = v<N + 1>;"
TOO_MANY_STEPS, TOO_MANY_TOKENS = "more than 300,000 steps", "more than 300,000 tokens"
TOO_MANY_CALLS, TOO_MANY_ELEMENTS = "more than 200 deep", "more than 5,000,000 elements"
CASES = [
    case("large file", FILE, "over the limit of 1 MiB", " " * limits.MAX_FILE_BYTES),
    case("large header", FILE, "limit of 1 MiB", "", INCLUDE, " " * (limits.MAX_FILE_BYTES + 1)),
    case("repeated header", UNIT, "is over 2 MiB with its", "", INCLUDE * 100, ";" * 100_000),
    case("many lines", UNIT, "more than 200,000 lines", "\n" * limits.MAX_UNIT_LINES),
    case("include cycle", INCLUDES, "64 deep: is a.h in a cycle", "", INCLUDE, INCLUDE * 2),
    case("doubling macros", TOKENS, TOO_MANY_TOKENS, "f(M39 1);", MACROS),
    case("doubling by pasting", TOKENS, TOO_MANY_TOKENS, "M39(x);", PASTES),
    case("long line", TOKENS, TOO_MANY_TOKENS, "A;" * limits.MAX_MACRO_TOKENS, "#define A"),
    case("brackets", STATEMENT, "too many operators and brackets", "(" * 5001),
    case("angles", STATEMENT, "too many operators and brackets", "a<" * 201),
    case("many statements", SIGNS, "brackets, with its headers", ";" * 200_000),
    case("many commas", SIGNS, "brackets, with its headers", "a," * 200_000),
    case("many angles", SIGNS, "brackets, with its headers", ("a<" * 20 + ";") * 24_000),
    case("endless loop", STEPS, TOO_MANY_STEPS, "while (true) {}"),
    case("loop in a global", STEPS, TOO_MANY_STEPS, "", "int x = [] { for (;;); return 1; }();"),
    case("wide recursion", STEPS, TOO_MANY_STEPS, "f(60);", WIDE),
    case("huge array", STEPS, TOO_MANY_STEPS, "int a[100000][100000];"),
    case(
        "doubling vector",
        STEPS,
        TOO_MANY_STEPS,
        "std::vector<int> v{1}; for (;;) v.insert(v.end(), v.begin(), v.end());",
    ),
    case("endless recursion", CALLS, TOO_MANY_CALLS, "f();", "int f() { return f(); }"),
    case("class inside itself", CALLS, TOO_MANY_CALLS, "A a;", "struct A { A a; };"),
    case("template recursion", CALLS, TOO_MANY_CALLS, "v<0>;", TEMPLATE),
    case("parentheses", EXPRESSION, "nests too deeply", f"{'(' * 4000}1{')' * 4000};"),
    case("doubling types", PARTS, "more than 1,000 parts", "", TYPES),
    case("huge vector", ELEMENTS, TOO_MANY_ELEMENTS, "std::vector<int> v(1LL << 40);"),
    case("doubling string", ELEMENTS, TOO_MANY_ELEMENTS, 'std::string s = "a"; for (;;) s += s;'),
]


@pytest.mark.parametrize(("body", "before", "header", "cause"), CASES)
def test_runaway_code_is_refused(tmp_path, monkeypatch, body, before, header, cause):
    monkeypatch.setattr(limits, "MAX_SECONDS", 600)  # the counts must do it, on any machine
    assert cause in refused(tmp_path, body, before, header).message


@TIME
def test_a_long_parse_is_stopped_by_the_clock(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.1)
    problem = refused(tmp_path, "@ a" * 300_000, "")
    assert problem.message == "takes more than 0.1 seconds to evaluate"


@TIME
def test_slow_steps_are_stopped_by_the_clock(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    problem = refused(tmp_path, "for (int i = 0; i < 1000; i++) {}", "")
    assert (problem.line, "seconds to evaluate" in problem.message) == (4, True)
