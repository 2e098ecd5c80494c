"""Splits a doc's description of parameters into remarks, whether it is a table or a list."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ops_app.catalogue.engine.api_docs.sentences import is_conditional, plain, split_products

_HTML_TABLE = re.compile(r"<table.*?</table>", re.DOTALL)
_CELL = re.compile(r"<t[dh]\b([^<>]*)>(.*?)(?=<t[dh]\b|\Z)", re.DOTALL)
_BREAK = re.compile(r"<li\b[^<>]*>|<br\s*/?>|<p>")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+\.)\s+")
_NAME = re.compile(r"\s*([A-Za-z_]\w*)\s*", re.ASCII)


class Remark(NamedTuple):
    text: str
    line: int
    parameter: str | None = None  # that it stands under
    chips: tuple[str, ...] = ()
    is_dtype_cell: bool = False
    is_conditional: bool = False  # it stands under a line such as "当…时："


Row = list[tuple[str, int]]  # each cell's markup and line


def remarks(section: str, first_line: int, parameters: Collection[str]) -> list[Remark]:
    found: list[Remark] = []
    for table in _HTML_TABLE.finditer(section):
        line = first_line + section.count("\n", 0, table.start())
        found += _of_table(list(_html_rows(table[0], line)), parameters)
    prose = _HTML_TABLE.sub(lambda table: "\n" * table[0].count("\n"), section)
    lines = list(enumerate(prose.split("\n"), first_line))
    rows = [
        [(cell, number) for cell in line.strip().strip("|").split("|")]
        for number, line in lines
        if line.lstrip().startswith("|")
    ]
    found += _of_table(rows, parameters)
    found += _of_list([each for each in lines if not each[1].lstrip().startswith("|")], parameters)
    return sorted(found, key=lambda remark: remark.line)


def _html_rows(table: str, line: int) -> Iterator[Row]:
    """A cell that spans rows is repeated in each."""
    spanning: dict[int, tuple[tuple[str, int], int]] = {}
    for markup in table.split("<tr"):
        cells = list(_CELL.finditer(markup))
        row: Row = [(cell[2], line + markup.count("\n", 0, cell.start())) for cell in cells]
        spans = [re.search(r"rowspan=\D?(\d{1,3})", cell[1]) for cell in cells]
        for column, (cell, left) in sorted(spanning.items()):
            if left:
                row.insert(column, cell)
                spans.insert(column, None)
                spanning[column] = cell, left - 1
        spanning |= {at: (row[at], int(span[1]) - 1) for at, span in enumerate(spans) if span}
        line += markup.count("\n")
        if row:
            yield row


def _of_table(rows: list[Row], parameters: Collection[str]) -> Iterator[Remark]:
    column, width = None, 0
    for row in rows:
        first = plain(row[0][0])
        if first.startswith("参数"):
            titles = [plain(markup) for markup, _ in row]
            column = next((at for at, title in enumerate(titles) if "数据类型" in title), None)
            width = len(row)
        elif width and (name := _NAME.match(first)) and name[1] in parameters:
            yield Remark("", row[0][1], name[1])
            for at, (markup, line) in enumerate(row[1:], 1):
                if at == column or "支持" in markup:
                    is_dtype_cell = at == column and len(row) == width
                    yield from _of_cell(markup, Remark("", line, name[1], (), is_dtype_cell))


def _of_cell(markup: str, blank: Remark) -> Iterator[Remark]:
    pieces = _BREAK.split(markup)
    if blank.is_dtype_cell and "支持" not in markup and "term" not in markup:
        pieces = ["、".join(filter(None, map(plain, pieces)))]
    outer = blank  # a piece that ends in a colon heads those after it
    for piece in pieces:
        text = plain(piece)
        chips, rest = split_products(text)
        remark = outer._replace(text=rest, chips=chips or outer.chips, line=blank.line)
        if text.endswith(("：", ":")):
            outer = remark._replace(is_conditional=bool(rest))
        blank = blank._replace(line=blank.line + piece.count("\n"))
        if rest:
            yield remark


def _of_list(lines: list[tuple[int, str]], parameters: Collection[str]) -> Iterator[Remark]:
    """An item is about the parameter and the products of the items that it is indented under."""
    outer: list[tuple[int, Remark]] = []
    for number, line in lines:
        if not (text := plain(_BULLET.sub("", line, 1) if _BULLET.match(line) else line)):
            continue
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        while outer and outer[-1][0] >= indent:
            outer.pop()
        remark = (outer[-1][1] if outer else Remark("", 0))._replace(line=number)
        if (name := _NAME.match(text)) and re.match(r"[（(].*(acl|输[入出])", text[name.end() :]):
            described = re.sub(r"^[^：:]*[：:]", "", text)
            remark = Remark(described, number, name[1])
        else:
            chips, rest = split_products(text)
            remark = remark._replace(text=rest, chips=chips or remark.chips)
        heads_a_case = is_conditional(remark.text) and remark.text.endswith(("：", ":"))
        outer.append(
            (indent, remark._replace(is_conditional=remark.is_conditional or heads_a_case))
        )
        if remark.parameter is None or remark.parameter in parameters:
            yield remark
