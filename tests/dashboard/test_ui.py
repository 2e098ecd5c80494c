import json
from datetime import timedelta

import numpy as np
import pytest

from dashboard.phrases import Phrase
from dashboard.ui import formats
from dashboard.ui.charts import Chart
from dashboard.ui.downloads import download
from dashboard.ui.formats import phrase
from dashboard.ui.templatetags.ui import chart, source_code


def test_a_chart_label_stays_text():
    trace = {"x": ['<a href="/">x</a>'], "y": np.array([np.nan]), "hovertemplate": "%{x}<br>"}
    value = Chart("", [trace])
    assert json.loads(value.json())["data"] == [
        {"x": ['&lt;a href="/"&gt;x&lt;/a&gt;'], "y": [None], "hovertemplate": "%{x}<br>"}
    ]
    assert "<br>" not in chart(value)


def test_source_stays_text_and_each_line_has_an_anchor():
    html = source_code("\n// <script>\nint x;", "cpp")
    assert "<script>" not in html
    assert html.index('id="L-3"') < html.index("int")


def test_a_stored_phrase_reads_as_a_live_one():
    stored = {"template": "{count} rows", "values": {"count": 3}}
    assert phrase(stored) == phrase(Phrase(**stored)) == "3 rows"


def test_a_file_name_cannot_add_a_header():
    response = download("", 'a"\r\nSet-Cookie: x', "text/plain")
    assert response["Content-Disposition"] == 'attachment; filename="a\\"Set-Cookie: x"'


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1234567, "1,234,567"),
        (1234.6, "1,235"),
        (0.0123456, "0.01235"),
        (np.inf, "inf"),
        (None, "–"),
    ],
)
def test_numbers(value, text):
    assert formats.number(value) == text


@pytest.mark.parametrize(
    ("value", "text"), [(2e-5, "20 µs"), (0.25, "250 ms"), (timedelta(minutes=3), "3 min")]
)
def test_durations(value, text):
    assert formats.duration(value).replace("\N{NO-BREAK SPACE}", " ") == text


def test_an_api_name_wraps_only_between_its_words():
    assert formats.breakable("aten::<b>_rms.x") == "aten::<wbr>&lt;b&gt;_<wbr>rms.<wbr>x"
