"""The table in an operator's README that ticks or crosses each product."""

import re
from collections.abc import Iterator

from dashboard.chips import find_family
from ops_app.catalogue.engine.catalogue import Mark

MARKS = dict.fromkeys(("√", "✓", "✔", "✅", "v", "yes", "是", "支持"), True) | dict.fromkeys(
    ("×", "✗", "✘", "❌", "x", "no", "否", "不支持"), False
)

_NAMED = re.compile(r"Atlas|Ascend|ascend|Kirin|昇腾")
# From a product's name to the end of the next cell, where the table is HTML.
_HTML_CELLS = re.compile(r"([^<>]{1,200})(?:</\w+>\s*){1,3}<td[^<>]{0,200}>([^<>]{1,20})</td>")
_DECORATION = re.compile(r"<[^<>]*>|[\s*`\ufe0f]")
# Tried in order on a name without spaces. The first contains "A2" but is the 310B.
_PRODUCTS = (
    re.compile(r"Atlas200I/500A2"),
    re.compile(r"(?<![a-zA-Z])A[23](?!\d)|(?<=Atlas)A[23]|(?<=800I)A2"),
    re.compile(r"Kirin[A-Z]?\d+|\d{3}(?:_\d\d|[BCP](?!R))?(?![\dI])", re.IGNORECASE),
    re.compile(r"Atlas(?:训练|推理)系列"),
)


def read_products(readme: str) -> dict[str, Mark]:
    """By chip. A chip is left out if its rows disagree, as for training and inference they may."""
    marks: dict[str, list[Mark]] = {}
    for line, cells in _rows(readme):
        said = next((MARKS[cell.lower()] for cell in cells[1:] if cell.lower() in MARKS), None)
        if said is not None:
            for chip in _chips_named(cells[0]):
                marks.setdefault(chip, []).append(Mark(said, line))
    return {
        chip: rows[0] for chip, rows in marks.items() if len({row.supported for row in rows}) == 1
    }


def _rows(readme: str) -> Iterator[tuple[int, list[str]]]:
    """The bare cells of each table row that names a product."""
    start = 0
    for number, line in enumerate(readme.split("\n"), 1):
        if "|" in line and line.lstrip().startswith("|") and _NAMED.search(line):
            yield number, [cell for cell in _DECORATION.sub("", line).split("|") if cell]
        elif "<td" in line:
            for named in _NAMED.finditer(line):
                if cells := _HTML_CELLS.match(readme, start + named.start()):
                    yield number, [_DECORATION.sub("", cell) for cell in cells.groups()]
        start += len(line) + 1


def _chips_named(product: str) -> set[str]:
    names = next(filter(None, (pattern.findall(product) for pattern in _PRODUCTS)), [])
    families = (find_family(name) or find_family(f"{name}产品") for name in names)
    return {family.soc for family in families if family}
