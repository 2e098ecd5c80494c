from textwrap import indent

import pytest

from dashboard.files.problems import InputError
from rules_app.engine.dataflow.expressions import Tensor
from rules_app.engine.dataflow.forms import parse_form
from rules_app.engine.dataflow.lint import lint_dataflow_rules
from rules_app.engine.dataflow.loading import built_in_rules, parse_dataflow_rules
from rules_app.engine.dataflow.patterns import parse_pattern
from rules_app.engine.dataflow.reader import looks_like_dataflow_rules
from rules_app.engine.dataflow.replacements import fill_in
from rules_app.engine.dataflow.rules import Form
from rules_app.engine.dataflow.writer import canonical, write_dataflow_rules


def test_the_built_in_rules_are_clean_and_read_back_as_written():
    rules = built_in_rules()
    assert lint_dataflow_rules(rules) == []
    text = write_dataflow_rules(rules)
    assert looks_like_dataflow_rules(text)
    assert [*map(canonical, parse_dataflow_rules(text, ""))] == [*map(canonical, rules)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x / sqrt(s)", "x * torch.rsqrt(s)"),
        ("x * x", "x.pow(2)"),
        ("a - b / 2", "a + -0.5 * b"),
        ("cat((a, b), -1)", "cat(a, b, -1)"),
    ],
)
def test_spellings_have_one_normal_form(one, other):
    assert parse_pattern(f"y = {one}", (), ()) == parse_pattern(f"y = {other}", (), ())


@pytest.mark.parametrize(
    ("fields", "line", "cause"),
    [
        ("match: |\n    a = cos(x)\n    y = (a +", 5, "match: cannot be read"),
        ("match: |\n    a = cos(x)\n    y = a[0]", 5, "“a[0]” cannot be used here"),
        ("match: |\n    a = cos(x)\n    a = sin(a)", 5, "a already stands for something"),
        ("match: cos(x)", 3, "each line must be an assignment"),
        ("match: y = x", 3, "must compute something"),
        ("match: y = x / 0", 3, "cannot be used here"),
        ("match: y = mean(x, dim=1)", 3, "by position"),
        ("match: y = x * a * b\n  numbers: [a, b]", 3, "cannot be told apart"),
        ("match: y = cos(x)\n  numbers: [eps]", 4, "eps is not a name of the match"),
        ("match: y = cos(x)\n  where: z.ndim == 2", 4, "z is not a name of the match"),
        ("match: y = cos(x)\n  where: x.size == 2", 4, "“x.size” cannot be used here"),
        ("match: y = cos(x)\n  limits: print(x)", 4, "“print(x)” cannot be used here"),
        ("match: y = cos(x)\n  replace: y = f({z})", 4, "z is not a name of the match"),
        ("match: y = cos(x)\n  wehre: x.ndim == 2", 4, "“wehre” is not known in a form"),
        ("step: Adam.step\n  replace: f(", 4, "replace: cannot be read"),
        ("replace: y = f(x)", 3, "either match or step"),
        ("step: Adam.step\nchips: {h100: []}", 4, "“h100” is not a chip"),
        ("step: Adam.step\nchips: {910B: [real]}", 4, "“real” is not a dtype"),
        ("step: Adam.step\nbackward: maybe", 4, "true or false"),
        ("step: Adam.step\ncann: newest", 1, "not a CANN version"),
        ("step: Adam.step\nnames: [a--b]", 1, "names:"),
    ],
)
def test_a_mistake_is_refused_with_its_line(fields, line, cause):
    rule = indent(f"api: f\nforms:\n- {fields}", "  ")
    with pytest.raises(InputError) as refusal:
        parse_dataflow_rules(f"dataflow_rules:\n{rule}", "ours.yaml")
    assert f"ours.yaml:{line + 1}:" in str(refusal.value)
    assert cause in str(refusal.value)


def test_an_api_has_one_rule():
    with pytest.raises(InputError, match="f has two rules"):
        parse_dataflow_rules("dataflow_rules: [{api: f}, {api: f}]", "")


@pytest.mark.parametrize(
    ("replace", "code"),
    [
        ("y = f(x, s, n={x.shape[0] * 2})", "y = f(x, 0.5, n=6)"),
        ("y = f(x, bias=b, flag=True)", "y = f(x, flag=True)"),
        ("y = f(x if x.ndim == 3 else x[None])", "y = f(x[None])"),
        ("y = f(x.to(float16), x.to(y.dtype))", "y = f(x, x.to(y.dtype))"),
    ],
)
def test_a_replacement_is_filled_in(replace, code):
    form = parse_form(Form("y = cos(x + b or x) * s", numbers=("s",), replace=replace))
    bindings = {"x": Tensor((3, 4), "DT_FLOAT16"), "y": Tensor((3, 4), "DT_FLOAT"), "s": 0.5}
    assert fill_in(form.replacement, bindings, form.names) == code
