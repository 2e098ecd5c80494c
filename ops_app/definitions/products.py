"""The table in an operator's README that ticks or crosses each product."""

import re
from functools import lru_cache

from dashboard.chips import find_family
from ops_app.definitions.catalogue import Mark

MARKS = dict.fromkeys(("√", "✓", "✔", "✅", "v", "yes", "是", "支持"), True) | dict.fromkeys(
    ("×", "✗", "✘", "❌", "x", "no", "否", "不支持"), False
)

# A table's row of a product, with or without tags. Other tables are mostly HTML, and long.
_ROW = re.compile(r"^[ \t]*\|.*(?:Atlas|[Aa]scend|Kirin|昇腾).*", re.MULTILINE)
_DECORATION = re.compile(r"<[^<>]*>|[\s*`\ufe0f]")
# Tried in turn on a name without spaces. The first holds "A2", but is another chip.
_PRODUCTS = (
    re.compile(r"Atlas200I/500A2"),
    re.compile(r"(?<![a-zA-Z])A[23](?!\d)|(?<=Atlas)A[23]|(?<=800I)A2"),
    re.compile(r"Kirin[A-Z]?\d+|\d{3}(?:_\d\d|[BCP](?!R))?(?![\dI])", re.IGNORECASE),
    re.compile(r"Atlas(?:训练|推理)系列"),
)


def read_products(readme: str) -> dict[str, Mark]:
    """By chip. A chip whose rows disagree, as its training and inference products may, has none."""
    marks: dict[str, list[Mark]] = {}
    line, counted = 1, 0
    for row in _ROW.finditer(readme):
        line += readme.count("\n", counted, row.start())
        counted = row.start()
        cells = [bare for cell in row[0].split("|") if (bare := _DECORATION.sub("", cell))]
        said = next((MARKS[cell.lower()] for cell in cells[1:] if cell.lower() in MARKS), None)
        if said is not None:
            for chip in _chips_named(cells[0]):
                marks.setdefault(chip, []).append(Mark(said, line))
    return {
        chip: rows[0] for chip, rows in marks.items() if len({row.supported for row in rows}) == 1
    }


@lru_cache(256)
def _chips_named(product: str) -> set[str]:
    names = next(filter(None, (pattern.findall(product) for pattern in _PRODUCTS)), [])
    families = (find_family(name) or find_family(f"{name}产品") for name in names)
    return {family.soc for family in families if family}
