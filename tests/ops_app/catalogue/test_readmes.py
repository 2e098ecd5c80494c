import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ops_app.catalogue.readmes import render_readme


def test_the_vendors_tables_keep_their_shape():
    table = '<table style="width:9px"><col><tr><td rowspan="2" onclick="f()"><term>x</term> &lt;'
    assert render_readme(table) == '<table><tr><td rowspan="2">x &lt;'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Op", "<h3>Op</h3>"),
        ("<script>f()</script>", "&lt;script&gt;f()&lt;/script&gt;"),
        ("a <img src=x> b", "a &lt;img src=x&gt; b"),
        ("![a <b>](https://example.org/a.png)", "<p>a &lt;b&gt;</p>"),
        ("[docs](docs/op.md)", "<a>docs</a>"),
        ("[site](https://example.org)", '<a href="https://example.org">site</a>'),
        ("$$\na_i * b_i * c\n$$", "<code>a_i * b_i * c\n</code>"),
    ],
)
def test_what_becomes_of_markup(text, expected):
    assert expected in render_readme(text)


pieces = [
    "<",
    ">",
    "</",
    "td",
    "script",
    " on=",
    '"',
    "<td ",
    "\n\n",
    "&lt;",
    "<!--",
    "`",
    "/",
    "a",
]


@given(st.lists(st.sampled_from(pieces)).map("".join))
def test_no_other_tag_or_attribute_gets_through(text):
    tags = re.findall(r"<[^>]*>?", render_readme(text))
    assert all(
        re.fullmatch(r'</?(td|p|pre|code|blockquote)( class="language-[^"]*")?>|<br />', t)
        for t in tags
    )
