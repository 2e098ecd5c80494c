"""The casts that would make an API or a call run, found by asking again with other dtypes."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from itertools import islice

from dashboard.dtypes import dtype_distance, is_lossless
from dashboard.phrases import say
from ops_app.catalogue.engine.request import Cast, Casting

CASTS_SHOWN = 2
CAST_API = "aclnnCast"
CAST_ON_HOST = say("The chip cannot make this cast itself, so make it on the CPU.")

_FLOATS = ("DT_FLOAT", "DT_FLOAT16", "DT_BF16")
_INTEGERS = ("DT_INT32", "DT_INT64", "DT_INT8", "DT_UINT8", "DT_INT16")


def nearest_casts(
    dtypes: Mapping[str, str],
    runs: Callable[[dict[str, str]], bool],
    outputs: Collection[str] = (),
) -> list[Casting]:
    """Each casts some parameters to one dtype. A cast that keeps the kind of number comes first."""
    tried = (dict(zip(dtypes, each, strict=True)) for each in _changes(tuple(dtypes.values())))
    return [
        Casting("", None, changed, tuple(_casts(dtypes, changed, outputs)))
        for changed in islice(filter(runs, tried), CASTS_SHOWN)
    ]


@lru_cache(1024)  # a file of questions asks about the same few lists of dtypes
def _changes(dtypes: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Of all that share a dtype, of one, or of all; the gentlest first."""
    places = range(len(dtypes))
    sharing = (tuple(at for at in places if dtypes[at] == dtype) for dtype in dtypes)
    changes = dict.fromkeys(
        tuple(target if at in group else dtypes[at] for at in places)
        for group in dict.fromkeys((*sharing, *zip(places), tuple(places)))
        for target in (*_FLOATS, *_INTEGERS, "DT_COMPLEX64")
        if all(_is_sensible(dtypes[at], target) for at in group)
    )
    changes.pop(dtypes, None)
    return sorted(changes, key=lambda changed: max(map(_cost, dtypes, changed)))


def _is_sensible(source: str, target: str) -> bool:
    """Never a float to an integer, a complex number to a real one, or down to a few bits."""
    if "COMPLEX" in source or "COMPLEX" in target:
        return "COMPLEX" in source and "COMPLEX" in target
    if target in _FLOATS or is_lossless(source, target):
        return True
    return "INT" in source and target in ("DT_INT32", "DT_INT64")


def _cost(source: str, target: str) -> tuple[bool, bool, int]:
    if source == target:
        return False, False, 0
    is_other_kind, bits = dtype_distance(source, target)
    return is_other_kind, not is_lossless(source, target), bits


def _casts(
    before: Mapping[str, str], after: Mapping[str, str], outputs: Collection[str]
) -> Iterator[Cast]:
    for name, have in before.items():
        if have != after[name]:
            source, target = (after[name], have) if name in outputs else (have, after[name])
            yield Cast(name, source, target, is_lossless(source, target))
