"""Many answers at once: a chip by dtype matrix for one name, and all names on one chip."""

from collections.abc import Iterable, Iterator

import msgspec

from dashboard.chips import PRODUCT_CHIPS
from dashboard.dtypes import dtype_order, dtypes_named
from ops_app.catalogue.engine.catalogue import Entry, Offer
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Layers, Subject
from ops_app.catalogue.engine.support import Evidence, Kind, Outcome

USUAL_DTYPES = dtypes_named("FLOAT FLOAT16 BF16 DOUBLE INT64 INT32 INT16 INT8 UINT8 BOOL COMPLEX64")
RUNNING: tuple[Outcome, ...] = ("runs", "ai_cpu")


class GridCell(msgspec.Struct, frozen=True):
    chip: str
    outcome: Outcome
    reason: Evidence | None


class GridRow(msgspec.Struct, frozen=True):
    dtype: str
    cells: list[GridCell]


class Grid(msgspec.Struct, frozen=True):
    parameter: str
    chips: list[str]
    rows: list[GridRow]


def grid_of(judge: Judge, subject: Subject, parameter: str, chips: Iterable[str]) -> Grid:
    """The other parameters have any dtypes that work."""
    chips = list(chips)

    def cell(chip: str, dtype: str) -> GridCell:
        answer = judge.answer(subject, chip, {parameter: dtype}, nearest=False)
        return GridCell(chip, answer.outcome, answer.reason)

    dtypes = sorted({*USUAL_DTYPES, *named_dtypes(judge.layers, subject)}, key=dtype_order)
    rows = (GridRow(dtype, [cell(chip, dtype) for chip in chips]) for dtype in dtypes)
    shown = [
        row
        for row in rows
        if row.dtype in USUAL_DTYPES or any(each.outcome in RUNNING for each in row.cells)
    ]
    return Grid(parameter, chips, shown)


def named_dtypes(layers: Layers, subject: Subject) -> set[str]:
    """Those that its definitions, or the lists of its APIs, name anywhere."""
    entries = [layers.operator(subject.name)] if subject.kind == "operator" else []
    names = [subject.name] if subject.kind == "api" else []
    if subject.kind == "call":
        names = [step.name for _, step in layers.pytorch.api_steps(subject.name)]
    apis = list(filter(None, map(layers.api, dict.fromkeys(names))))
    entries += [api.generated_from for api in apis]
    offered = (offer.dtypes for entry in entries if entry for offer in entry.offers.values())
    return set[str]().union(*offered, *(api.listed_dtypes for api in apis))


class Standing(msgspec.Struct, frozen=True, gc=False):
    """How a call or an API fares on a chip."""

    name: str
    outcome: Outcome
    reason: Evidence | None


def standings(layers: Layers, kind: Kind, chip: str, dtype: str = "") -> list[Standing]:
    """`dtype` is that of the first parameter. With one, what takes no dtype is left out."""
    return list(_standings(Judge(layers), kind, chip, dtype))


def _standings(judge: Judge, kind: Kind, chip: str, dtype: str) -> Iterator[Standing]:
    for name in judge.layers.call_names if kind == "call" else judge.layers.api_names:
        subject = Subject(kind, name)
        first = judge.parameters(subject, chip)[:1] if dtype else []
        if first or not dtype:
            answer = judge.answer(subject, chip, dict.fromkeys(first, dtype), nearest=False)
            yield Standing(name, answer.outcome, answer.reason)


def undeclared_offers(judge: Judge, entry: Entry) -> dict[str, Offer]:
    """The chips that an operator runs on though no definition declares them, with its dtypes."""
    subject, offers = Subject("operator", entry.name), {}
    first = judge.parameters(subject)[:1]
    tried = USUAL_DTYPES if first and judge.layers.apis_beside(entry) else ()
    for chip in sorted(PRODUCT_CHIPS):
        if chip not in entry.offers and judge.answer(subject, chip).verdict == "yes":
            asked = ((d, judge.answer(subject, chip, {first[0]: d}, nearest=False)) for d in tried)
            offers[chip] = Offer({d for d, answer in asked if answer.verdict == "yes"}, set())
    return offers
