"""Narrowing a catalogue by name, chip, dtype, format and category, and counting what is left."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ops_app.definitions.catalogue import Catalogue, Entry, Offer

Facet = Literal["chip", "dtype", "format", "category"]


class Query(NamedTuple):
    """A dtype and a format must be offered on the query's chip, if it has one."""

    q: str = ""
    chip: str = ""
    dtype: str = ""
    format: str = ""
    category: str = ""


def select(catalogue: Catalogue, query: Query) -> list[Entry]:
    entries = catalogue.search(query.q) if query.q else catalogue.entries.values()
    if not (query.chip or query.dtype or query.format or query.category):
        return list(entries)
    return [entry for entry in entries if _admits(entry, query)]


def _admits(entry: Entry, query: Query) -> bool:
    if query.category not in ("", entry.category):
        return False
    return not (query.chip or query.dtype or query.format) or bool(_offers(entry, query))


def _offers(entry: Entry, query: Query) -> dict[str, Offer]:
    if not (query.chip or query.dtype or query.format):
        return entry.offers
    return {
        chip: offer
        for chip, offer in entry.offers.items()
        if query.chip in ("", chip)
        and (not query.dtype or query.dtype in offer.dtypes)
        and (not query.format or query.format in offer.formats)
    }


def count_facet(catalogue: Catalogue, query: Query, facet: Facet) -> Counter[str]:
    """How many operators each value of the facet would leave, with the rest of the query kept."""
    others = query._replace(**{str(facet): ""})
    entries = select(catalogue, others)
    return Counter(value for entry in entries for value in _values(entry, others, facet))


def _values(entry: Entry, query: Query, facet: Facet) -> Iterable[str]:
    if facet == "category":
        return [entry.category] if entry.category else []
    offers = _offers(entry, query)
    if facet == "chip":
        return offers
    return set().union(*(o.dtypes if facet == "dtype" else o.formats for o in offers.values()))


def coverage(catalogue: Catalogue, facet: Facet) -> dict[str, Counter[str]]:
    """For each chip, how many operators that declare it have each value of the facet."""
    chips = sorted(count_facet(catalogue, Query(), "chip"))
    return {chip: count_facet(catalogue, Query(chip=chip), facet) for chip in chips}
