import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules_app.engine.patterns import (
    PatternError,
    Step,
    parse_pattern,
)


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("masked_fill_", Step(("masked_fill_",))),
        ("AdamW.step", Step(("AdamW.step",))),
        ("(mul)", Step(("mul",))),
        (" ( a | b | a ) { 0, 2 } ", Step(("a", "b"), 0, 2)),
        ("*", Step(())),
        ("(*){1,3}", Step((), 1, 3)),
        ("(a){2}", Step(("a",), 2, 2)),
        ("(a){,2}", Step(("a",), 0, 2)),
        ("(a)?", Step(("a",), 0, 1)),
    ],
)
def test_steps(text, step):
    assert parse_pattern(f"first-{text}") == (Step(("first",)), step)
    assert parse_pattern(str(step)) == (step,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "step 1 is empty"),
        ("a--b", "step 2 is empty"),
        ("a-(b", "step 2, “(b”"),
        ("mul{0,1}", "after a parenthesis"),
        ("a|b", "must be name"),
        ("(a|)", "must be name"),
        ("((a))", "must be name"),
        ('"a-b"', "must be name"),
        ("a b", "must be name"),
        ("（a）", "must be name"),
        ("(a)*", "both bounds"),
        ("(a){1,}", "both bounds"),
        ("(a){3,1}", "larger bound first"),
        ("(a){0,0}", "from 1 to"),
    ],
)
def test_a_bad_pattern_names_its_cause(text, cause):
    with pytest.raises(PatternError) as refused:
        parse_pattern(text)
    assert cause in str(refused.value)


@given(st.text("ab-(){}|*,012 ?", max_size=12))
def test_any_text_is_refused_or_can_be_written_back(text):
    try:
        steps = parse_pattern(text)
    except PatternError:
        return
    assert parse_pattern("-".join(map(str, steps))) == steps
