"""Results as JSON, the same for the command and the API."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from dashboard.phrases import Phrase
from ops_app.definitions.catalogue import Definition, Entry
from ops_app.definitions.matrix import Matrix, compact
from ops_app.definitions.porting import Ported, with_outcome

_PLAIN = frozenset({str, int, bool, type(None)})


def as_json(value: Any) -> Any:
    """A `Phrase` becomes its English sentence, and a number that JSON lacks its name."""
    if isinstance(value, Phrase) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: each if type(each) in _PLAIN else as_json(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [each if type(each) in _PLAIN else as_json(each) for each in value]
    return value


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
        "operators": as_json(chosen[page]),
    }


def entry_json(entry: Entry) -> dict[str, Any]:
    definitions = [_definition_json(definition) for definition in entry.definitions]
    return {"name": entry.name, "category": entry.category, "definitions": definitions}


def _definition_json(definition: Definition) -> dict[str, Any]:
    readme = definition.readme
    return {
        "role": definition.role,
        "tree": definition.tree,
        **as_json(definition.operator),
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
