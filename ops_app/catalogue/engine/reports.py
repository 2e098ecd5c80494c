"""Results as JSON, the same for the command and the API."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from dashboard.phrases import in_english
from ops_app.catalogue.engine.catalogue import Definition, Entry
from ops_app.catalogue.engine.matrix import Matrix, compact
from ops_app.catalogue.engine.ported import Ported
from ops_app.catalogue.engine.porting import with_outcome


def porting_json(
    source: str,
    target: str,
    rows: Sequence[Ported],
    outcome: str | None = None,
    page: slice = slice(None),
) -> dict[str, Any]:
    chosen = with_outcome(rows, outcome)
    return {
        "source": source,
        "target": target,
        "counts": Counter(row.outcome for row in rows),
        "count": len(chosen),
        "operators": in_english(chosen[page]),
    }


def entry_json(entry: Entry) -> dict[str, Any]:
    definitions = [_definition_json(definition) for definition in entry.definitions]
    return {"name": entry.name, "category": entry.category, "definitions": definitions}


def _definition_json(definition: Definition) -> dict[str, Any]:
    readme = definition.readme
    return {
        "role": definition.role,
        "tree": definition.tree,
        **in_english(definition.operator, non_finite=str),
        "compact": {chip: _compact_json(Matrix(s)) for chip, s in definition.operator.socs.items()},
        "readme": readme.file if readme else None,
        "products": {chip: m.supported for chip, m in readme.products.items()} if readme else {},
    }


def _compact_json(matrix: Matrix) -> dict[str, Any]:
    groups, products = compact(matrix.columns)
    return {
        "groups": [[matrix.slots[i].label for i in group] for group in groups],
        "products": [
            [[cell._asdict() for cell in cells] for cells in product.choices]
            for product in products
        ],
    }
