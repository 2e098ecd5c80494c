"""An operator's README as HTML. It came with an upload, so none of its markup is trusted."""

import re
from collections.abc import Sequence
from html import escape, unescape
from typing import Any

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.token import Token

# The vendor writes its tables of parameters in HTML. KEPT_TAGS lose their attributes, SILENT_TAGS
# are dropped, and any other tag is shown as text.
KEPT_TAGS = frozenset(
    {"table", "thead", "tbody", "tr", "th", "td", "ul", "ol", "li", "p", "br"}
    | {"b", "strong", "i", "em", "sub", "sup", "code"}
)
SILENT_TAGS = frozenset({"term", "col", "colgroup", "div", "span", "a", "details", "summary"})
HEADINGS_ABOVE = 2  # the page's h1 and h2, which the README's headings go below

_TAG = re.compile(r"(</?[a-zA-Z]+(?:\s[^<>]*)?/?>|<!--[^<>]*-->)")
_TAG_NAME = re.compile(r"<(/?)([a-zA-Z]*)")
_SPAN = re.compile(r"""\b(colspan|rowspan)=["']?([0-9]{1,2})\b""")
_FORMULA_FENCE = re.compile(r"^([ \t]*)\$\$[ \t\r]*$", re.MULTILINE)


def render_readme(text: str) -> SafeString:
    """Images and relative links lead outside what was imported, so only their text is shown."""
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for kind in ("html_block", "html_inline"):
        markdown.add_render_rule(kind, _render_html)
    markdown.add_render_rule("image", _render_image)
    tokens = markdown.parse(_FORMULA_FENCE.sub(r"\1```", text))
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = f"h{min(6, int(token.tag[1]) + HEADINGS_ABOVE)}"
        for child in token.children or ():
            if not str(child.attrs.get("href", "https://")).startswith(("http://", "https://")):
                del child.attrs["href"]
    return SafeString(markdown.renderer.render(tokens, markdown.options, {}))


def _render_image(renderer: Any, tokens: Sequence[Token], index: int, *context: Any) -> str:
    return escape(tokens[index].content)


def _render_html(renderer: Any, tokens: Sequence[Token], index: int, *context: Any) -> str:
    parts = _TAG.split(tokens[index].content)
    return "".join(_tag(part) if i % 2 else escape(unescape(part)) for i, part in enumerate(parts))


def _tag(text: str) -> str:
    slash, name = _TAG_NAME.findall(text.lower())[0]
    if name in KEPT_TAGS:
        spans = "".join(f' {key}="{number}"' for key, number in _SPAN.findall(text))
        return f"<{slash}{name}{spans}>"
    return "" if name in SILENT_TAGS or not name else escape(text)
