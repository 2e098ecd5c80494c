"""Narrowing a release by name, chip, dtype, format and category, and counting what is left.

A set of operators is an integer with one bit for each, which makes counting fast.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, get_args

import msgspec

from dashboard.dtypes import dtype_order
from ops_app.catalogue.engine.catalogue import AICPU, Entry, Offer
from ops_app.catalogue.engine.names import rank_names

Facet = Literal["chip", "dtype", "format", "category"]
Counts = dict[str, int]  # operators by a facet's value; zeros are left out
Offers = dict[str, Offer]  # by chip

EVERY = -1


class Query(NamedTuple):
    """A dtype and a format must be offered on one chip: the query's, if it has one."""

    q: str = ""
    chip: str = ""
    dtype: str = ""
    format: str = ""
    category: str = ""


class Summary(msgspec.Struct, frozen=True, gc=False):
    """What a list shows of an operator."""

    name: str
    key: str
    category: str
    dtypes: dict[str, tuple[str, ...]]  # by chip, and under AICPU
    places: tuple[str, ...]

    @property
    def chips(self) -> list[str]:
        return [chip for chip in self.dtypes if chip != AICPU]


class Listing(NamedTuple):
    operators: list[Summary]
    counts: dict[Facet, Counts]  # what each choice would leave, with the rest of the query kept


class Index:
    def __init__(
        self, entries: Iterable[Entry], undeclared: Callable[[Entry], Offers] = lambda entry: {}
    ) -> None:
        """`undeclared` gives the other chips that an operator runs on."""
        self.operators: list[Summary] = []
        self._in_category: dict[str, int] = defaultdict(int)
        # By chip, then by dtype or format. Under "" are all that the chip has.
        self._with_dtype: dict[str, dict[str, int]] = {}
        self._with_format: dict[str, dict[str, int]] = {}
        shared: dict[frozenset[str], tuple[str, ...]] = {}  # most lists of dtypes recur
        for number, entry in enumerate(entries):
            offers = entry.offers | undeclared(entry)
            offers = {chip: offers[chip] for chip in sorted(offers, key=lambda c: (c == AICPU, c))}
            self._add(entry.category, offers, 1 << number)
            dtypes = {
                chip: shared.setdefault(frozenset(listed), tuple(sorted(listed, key=dtype_order)))
                for chip, (listed, _) in offers.items()
            }
            places = tuple(dict.fromkeys(each.place for each in entry.definitions if each.place))
            self.operators.append(Summary(entry.name, entry.key, entry.category, dtypes, places))
        self.keys = {each.name: each.key for each in self.operators}
        self._numbers = {name: number for number, name in enumerate(self.keys)}
        self._values: dict[Facet, set[str]] = {
            "chip": set(self._with_dtype),
            "dtype": set().union(*self._with_dtype.values()) - {""},
            "format": set().union(*self._with_format.values()) - {""},
            "category": set(self._in_category) - {""},
        }

    def _add(self, category: str, offers: Offers, bit: int) -> None:
        self._in_category[category] |= bit
        for chip, offer in offers.items():
            for table, values in zip((self._with_dtype, self._with_format), offer, strict=True):
                having = table.setdefault(chip, {})
                for value in ("", *values):
                    having[value] = having.get(value, 0) | bit

    @property
    def chips(self) -> list[str]:
        return sorted(self._values["chip"] - {AICPU})

    def browse(self, query: Query) -> Listing:
        """With a search, the closest names come first."""
        numbers: Iterable[int] = range(len(self.operators))
        named = self._everything
        if query.q:
            numbers = [self._numbers[name] for name in rank_names(query.q, self.keys)]
            named = sum(1 << number for number in numbers)
        bits = f"{named & self._matching(query):0{len(self.operators)}b}"[::-1]
        return Listing(
            [self.operators[number] for number in numbers if bits[number] == "1"],
            {facet: self._count(query, facet, named) for facet in get_args(Facet)},
        )

    def coverage(self, facet: Facet) -> dict[str, Counts]:
        """For each chip, how many of its operators have each value of the facet."""
        chips = sorted(self._values["chip"])
        return {chip: self._count(Query(chip=chip), facet, self._everything) for chip in chips}

    @property
    def _everything(self) -> int:
        return (1 << len(self.operators)) - 1

    def _count(self, query: Query, facet: Facet, among: int) -> Counts:
        left = {
            value: among & self._matching(query._replace(**{str(facet): value}))
            for value in sorted(self._values[facet])
        }
        return {value: operators.bit_count() for value, operators in left.items() if operators}

    def _matching(self, query: Query) -> int:
        """The operators that pass every filter but the search text."""
        in_category = self._in_category.get(query.category, 0) if query.category else EVERY
        if not (query.chip or query.dtype or query.format):
            return in_category
        offered = 0
        for chip, dtypes in self._with_dtype.items():
            if query.chip in ("", chip):
                offered |= dtypes.get(query.dtype, 0) & self._with_format[chip].get(query.format, 0)
        return in_category & offered
