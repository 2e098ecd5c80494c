import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from dashboard.files.problems import InputError, Problem
from dashboard.phrases import in_english, join, say


def test_a_cause_inside_a_phrase_is_translated_and_a_users_text_is_not():
    error = InputError(say("is empty"), "{is empty}.csv", 3)
    outer = say("{name} is left out ({cause})", name="is empty", cause=error)
    words = {"is empty": "为空", "{name} is left out ({cause})": "略过 {name}（{cause}）"}
    assert str(outer) == "is empty is left out ({is empty}.csv:3: is empty)"
    assert outer.render(lambda text: words.get(text, text)) == (
        "略过 is empty（{is empty}.csv:3: 为空）"
    )


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.int64(7), "7"),
        (np.float32(0.5), "0.5"),
        (float("nan"), "nan"),
        (True, "True"),
        (Path("a/b"), "a/b"),
        ("a\0\udcff", "a\\0\\udcff"),
        (join(", ", [1, say("two")]), "1, two"),
    ],
)
def test_a_problem_is_stored_as_plain_json_whatever_its_values(value, text):
    stored = Problem(say("has {value}", value=value), "a.csv", 2).as_stored()
    read = Problem.from_stored(json.loads(json.dumps(stored, allow_nan=False)))
    assert str(read) == f"a.csv:2: has {text}"


def test_a_problem_stored_without_a_phrase_keeps_its_message():
    stored = {"file": "a.csv", "line": None, "message": "has {braces}"}
    assert Problem.from_stored(stored).as_json() == stored


def test_a_value_in_english_is_plain_json():
    class Answer(msgspec.Struct):
        notes: tuple
        costs: dict

    answer = Answer((say("{count} rows", count=2),), {"best": 0.0, "worst": float("inf")})
    assert in_english(answer) == {"notes": ["2 rows"], "costs": {"best": 0.0, "worst": None}}
    assert in_english(answer, non_finite=str)["costs"]["worst"] == "inf"
