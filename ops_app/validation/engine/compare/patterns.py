"""Says in plain words what the wrong elements have in common: where they lie, and what they are."""

import numpy as np

from dashboard.phrases import say
from ops_app.validation.engine.compare.evidence import Evidence
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.results import Pattern
from ops_app.validation.engine.tensors import Tensor, bits_of, narrow

LEAST_FOR_A_RULE = 4  # fewer elements fit some rule by chance
MOST = 0.95
SCALE_BLOCKS = (128, 32)


def find_patterns(seen: Evidence) -> list[Pattern]:
    found = [_where(seen), _special_values(seen) or _relation(seen)] if seen.wrong else []
    return [pattern for pattern in (*found, truncation(seen)) if pattern]


def truncation(seen: Evidence) -> Pattern | None:
    """Truncation leaves half the inexact values one step nearer zero, and none farther."""
    inward = seen.one_step_inward
    if inward < 20 or inward < 0.98 * seen.differing or not 0.15 < inward / seen.nonzero < 0.75:
        return None
    if not 0.05 < seen.inward_neighbours / inward < 0.9:  # real truncation is scattered
        return None
    statement = say(
        "{share} of the values are one step nearer zero, and hardly any are farther: "
        "the result was truncated, not rounded to nearest.",
        share=f"{inward / seen.examined:.0%}",
    )
    return Pattern("truncation", statement)


def _where(seen: Evidence) -> Pattern | None:
    first = _index_text(seen, seen.places.first)
    if seen.wrong == 1:
        return Pattern("one_element", say("Only element {index} is wrong.", index=first))
    if seen.wrong >= MOST * seen.examined:
        return Pattern("everywhere", say("All, or nearly all, elements are wrong."))
    run, tail = seen.places.last - seen.places.first + 1, seen.end - seen.places.first
    # A few elements of a faulty run are right by chance, more so in a narrow format.
    if seen.wrong >= tail / 2 and tail - run <= max(2, tail // 16) and tail <= 0.6 * seen.end:
        values: dict[str, str | int | float] = {"count": f"{tail:,}", "index": first}
        text = say("Only the tail is wrong: the last {count} elements, from {index} on.", **values)
        return Pattern("tail", text)
    if seen.wrong >= LEAST_FOR_A_RULE and (pattern := _columns(seen) or _rows(seen)):
        return pattern
    if seen.wrong >= run / 2 and run <= seen.end / 2:
        values = {"first": first, "last": _index_text(seen, seen.places.last)}
        return Pattern("run", say("Only elements {first} to {last} are wrong.", **values))
    if seen.wrong >= max(LEAST_FOR_A_RULE, seen.places.count / 2) and seen.places.stride > 1:
        values = {"stride": seen.places.stride, "index": first}
        text = say("Only one element in every {stride} is wrong, from {index} on.", **values)
        return Pattern("stride", text)
    return None


def _columns(seen: Evidence) -> Pattern | None:
    columns = seen.columns
    if seen.rows.count == 1 or seen.wrong < columns.count:
        return None
    span = {"first": columns.first, "last": columns.last, "stride": columns.stride}
    if columns.count == 1 and seen.width > 1:
        return Pattern("column", say("Only column {first} is wrong.", **span))
    if columns.stride > 1 and seen.wrong >= 2 * LEAST_FOR_A_RULE:
        text = say("Only one column in every {stride} is wrong, from column {first}.", **span)
        return Pattern("column_stride", text)
    if columns.count > seen.width / 2:
        return None
    if columns.last == seen.width - 1:
        text = say("Only the tail of a row is ever wrong: columns {first} to {last}.", **span)
        return Pattern("row_tail", text)
    return Pattern("columns", say("Only columns {first} to {last} are wrong.", **span))


def _rows(seen: Evidence) -> Pattern | None:
    rows = seen.rows
    if seen.end <= seen.width or seen.wrong < 0.75 * rows.count * seen.width:
        return None
    span = {"first": rows.first, "last": rows.last, "stride": rows.stride}
    if rows.count == 1:
        return Pattern("row", say("Only row {first} is wrong.", **span))
    if rows.count == 2:
        return Pattern("rows", say("Only rows {first} and {last} are wrong.", **span))
    if rows.stride > 1:
        text = say("Only one row in every {stride} is wrong, from row {first}.", **span)
        return Pattern("row_stride", text)
    if rows.count * seen.width < seen.end:
        return Pattern("rows", say("Only rows {first} to {last} are wrong.", **span))
    return None


def _special_values(seen: Evidence) -> Pattern | None:
    if seen.zeros == seen.wrong > 1:
        text = say("The wrong elements are all zeros, as if they were never written.")
        return Pattern("zeros", text)
    if seen.nans == seen.wrong:
        return Pattern("nan", say("The only fault is NaN where another value is expected."))
    if seen.infinities == seen.wrong:
        return Pattern("infinity", say("The wrong elements are all infinite: an overflow?"))
    if seen.lost_non_finite == seen.wrong:
        text = say("The only fault is a number where NaN or infinity is expected: saturation?")
        return Pattern("saturation", text)
    return None


def _relation(seen: Evidence) -> Pattern | None:
    places, pair = seen.sample()
    if pair.kind == "complex":
        return None
    if pattern := _shift(places, pair):
        return pattern
    if places.size == seen.wrong > 1 and np.array_equal(np.sort(pair.a), np.sort(pair.g)):
        return _permutation(seen)
    if pattern := _flipped_bit(pair):
        return pattern
    places, pair = places[pair.finite], pair.select(pair.finite)
    if places.size < LEAST_FOR_A_RULE:
        return None
    if (pair.a == pair.a[0]).all():
        value = f"{pair.a[0]:.6g}"
        return Pattern("constant", say("The wrong elements are all {value}.", value=value))
    return _factor(pair) or _offset(pair) or _block_factors(places, pair)


def _shift(places: Tensor, pair: Pair) -> Pattern | None:
    """Tries the offsets at which the middle wrong value is expected, the nearest first."""
    if places.size < 4 * LEAST_FOR_A_RULE:
        return None
    middle = min(places.size // 2, 1024)
    offsets = places[middle] - places[pair.g == pair.a[middle]]
    for offset in sorted(offsets.tolist(), key=abs)[:16]:
        sources = np.searchsorted(places, places - offset).clip(max=places.size - 1)
        known = places[sources] == places - offset
        if known.mean() > 0.5 and (pair.a == pair.g[sources])[known].mean() >= MOST:
            text = say(
                "The right values are in the wrong places: shifted by {offset} elements.",
                offset=f"{offset:+}",
            )
            return Pattern("shifted", text)
    return None


def _permutation(seen: Evidence) -> Pattern:
    if seen.wrong > 2:
        text = say("The wrong elements hold one another's values: they are swapped or moved.")
        return Pattern("swapped", text)
    first, last = (_index_text(seen, place) for place in (seen.places.first, seen.places.last))
    text = say("Elements {first} and {last} are swapped.", first=first, last=last)
    return Pattern("swapped", text)


def _flipped_bit(pair: Pair) -> Pattern | None:
    flips = bits_of(pair.actual) ^ bits_of(pair.golden)
    flip = int(flips[0])
    is_negation = flips.size > 1 and (pair.a == -pair.g).all()
    if flip.bit_count() != 1 or (flips != flip).any() or is_negation:
        return None
    text = say("A single bit is flipped: bit {bit}.", bit=flip.bit_length() - 1)
    return Pattern("flipped_bit", text)


def _factor(pair: Pair) -> Pattern | None:
    factor = _typical_ratio(pair)
    if _share_explained(pair, pair.g * factor) < MOST:
        return None
    text = say(
        "The wrong values are the expected ones times a constant factor, {factor}.",
        factor=f"{factor:.4g}",
    )
    return Pattern("factor", text)


def _offset(pair: Pair) -> Pattern | None:
    offset = float(np.median(pair.a - pair.g))
    if _share_explained(pair, pair.g + offset) < MOST:
        return None
    text = say(
        "The wrong values are the expected ones plus a constant, {offset}.", offset=f"{offset:.4g}"
    )
    return Pattern("offset", text)


def _block_factors(places: Tensor, pair: Pair) -> Pattern | None:
    for size in SCALE_BLOCKS:
        starts = np.flatnonzero(np.diff(places // size)) + 1
        members = np.split(np.arange(places.size), starts)[:64]
        blocks = [pair.select(each) for each in members if each.size >= 2 * LEAST_FOR_A_RULE]
        shares = [_share_explained(block, block.g * _typical_ratio(block)) for block in blocks]
        if 2 * len(blocks) > len(members) and np.mean(shares) >= MOST:
            text = say(
                "Each wrong block of {size} is off by a factor of its own: "
                "its scale is wrong, or swapped with another's.",
                size=size,
            )
            return Pattern("block_factor", text)
    return None


def _typical_ratio(pair: Pair) -> float:
    ratios = (pair.a / pair.g)[pair.g != 0]
    return float(np.median(ratios)) if ratios.size else 1.0


def _share_explained(pair: Pair, predicted: Tensor) -> float:
    """The share of values that the prediction matches within rounding, and better than `g`."""
    rounded = predicted if pair.kind == "float" else np.rint(predicted)
    miss = Pair(pair.actual, narrow(rounded, pair.actual.dtype))
    nearer = miss.distance <= pair.distance / 2
    slack = 1 if pair.kind == "float" else 0
    # Relative to the value too, or a tiny factor would explain any very small values.
    is_close = miss.distance < np.minimum(pair.distance, abs(pair.a)) / 20
    return float(np.mean(nearer & ((miss.steps <= slack) | is_close)))


def _index_text(seen: Evidence, place: int) -> str:
    return str([int(n) for n in np.unravel_index(place, seen.shape)])
