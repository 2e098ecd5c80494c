"""From declared lists to a chip's columns, in the order that the vendor's library gives them."""

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import msgspec

from cpp_eval.errors import BudgetError, CppError
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.declared import ASPECTS, Aspect, Choices, Declared, Ports
from ops_app.catalogue.engine.values import Parameter

MAX_COLUMNS = 50_000


class Matrix(NamedTuple):
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]


class Link(NamedTuple):
    """A `Follow`: in each column, the parameter copies the dtype or format of an input."""

    is_output: bool
    name: str
    aspect: Aspect
    source: str


class Mismatch(NamedTuple):
    message: Phrase
    line: int | None


def follow(ports: Ports) -> list[Link]:
    """Applies each `Follow`. Those of a free list are returned, for `expand` to finish."""
    links = []
    followed: dict[str, Declared] = {}
    for is_output, parameters in enumerate((ports.inputs, ports.outputs)):
        for parameter in parameters.values():
            source = _followed_input(parameter, ports, followed)
            if source is None:
                continue
            followed[parameter.name] = msgspec.structs.replace(parameter, follows=source.name)
            for aspect in parameter.followed_aspects:
                own, theirs = parameter.choices(aspect), source.choices(aspect)
                if theirs.mode == "aligned":
                    setattr(parameter, aspect, own.overridden_by(theirs))
                elif theirs.mode == "free":
                    setattr(parameter, aspect, Choices("free", own.aligned, theirs.free[:1]))
                    links.append(Link(bool(is_output), parameter.name, aspect, source.name))
    return links


def _followed_input(
    parameter: Declared, ports: Ports, followed: dict[str, Declared]
) -> Declared | None:
    """Follows a chain of `Follow`s through the earlier parameters, as the vendor's library does."""
    name = parameter.follows
    if name == parameter.name:
        return ports.inputs.get(name) if name in ports.outputs else None
    for _ in range(len(followed) + 1):
        if name not in followed:
            return ports.inputs.get(name)
        if followed[name].followed_aspects != parameter.followed_aspects:
            break
        name = followed[name].follows
    return None


def _effective(parameter: Declared, aspect: Aspect) -> Choices:
    """The list that is multiplied into columns. A forced value is a free list of one entry."""
    if aspect == "dtypes":
        if parameter.is_scalar and (parameter.to_dtype or parameter.to_input):
            return Choices("free", free=(parameter.to_dtype,))
        return parameter.dtypes
    formats = parameter.formats
    if parameter.is_scalar or parameter.depends_on_value or not (formats.aligned or formats.free):
        return Choices("free", free=("ND",))
    return formats


def _lists(ports: Ports) -> list[tuple[Declared, Aspect, Choices]]:
    return [(each, aspect, _effective(each, aspect)) for each in ports.all() for aspect in ASPECTS]


def mismatches(ports: Ports) -> Iterator[Mismatch]:
    """The lists that are missing, or whose length is not the one that most of them have."""
    lists = _lists(ports)
    lengths = Counter(len(choices.aligned) for _, _, choices in lists if choices.mode == "aligned")
    usual = lengths.most_common(1)[0][0] if lengths else 1
    for parameter, aspect, choices in lists:
        count = len(choices.aligned) if choices.mode == "aligned" else 0
        if choices.mode != "free" and count != usual:
            values: dict[str, str | int | float] = {
                "name": parameter.name,
                "call": "DataType" if aspect == "dtypes" else "Format",
                "count": count,
                "usual": usual,
            }
            message = say(
                "{call} of {name} has {count} entries where other lists have {usual}", **values
            )
            yield Mismatch(message, choices.line or parameter.line)


def check_scalars(ports: Ports) -> None:
    """The vendor's library logs these as errors, and leaves lists that form no matrix."""
    for name, parameter in ports.outputs.items():
        if parameter.is_scalar:
            raise CppError(say("the output {name} cannot be a Scalar or a ScalarList", name=name))
    for name, parameter in ports.inputs.items():
        source = ports.inputs.get(parameter.to_input)
        if parameter.to_input and (source is None or source.to_input):
            raise CppError(
                say("To of {name} must name an input that has dtypes of its own", name=name)
            )


def column_count(ports: Ports) -> int:
    lists = [choices for _, _, choices in _lists(ports)]
    lengths = {len(each.aligned) for each in lists if each.mode == "aligned"} or {1}
    if len(lengths) > 1:
        return 0
    count = lengths.pop() * prod(len(each.free) for each in lists if each.mode == "free")
    if count > MAX_COLUMNS:
        raise BudgetError(
            say("its lists multiply to more than {limit:,} columns", limit=MAX_COLUMNS)
        )
    return count


def expand(ports: Ports, links: list[Link], count: int) -> Matrix:
    """The aligned lists change slowest, then each free list in the order of declaration."""
    columns: list[dict[Aspect, tuple[str, ...]]] = []
    lists = _lists(ports)
    lengths = (len(choices.aligned) for _, _, choices in lists if choices.mode == "aligned")
    aligned_stride = stride = count // next(lengths, 1)
    for _, aspect, choices in lists:
        if aspect == "dtypes":
            columns.append({})
        if not count or choices.mode == "unset":
            columns[-1][aspect] = ()
        elif choices.mode == "aligned":
            columns[-1][aspect] = _spread(choices.aligned, aligned_stride, count)
        else:
            stride //= len(choices.free)
            columns[-1][aspect] = _spread(choices.free, stride, count)
    inputs = dict(zip(ports.inputs, columns, strict=False))
    outputs = dict(zip(ports.outputs, columns[len(inputs) :], strict=True))
    for name, parameter in ports.inputs.items():
        if parameter.to_input:
            inputs[name]["dtypes"] = inputs[parameter.to_input]["dtypes"]
    for is_output, name, aspect, source_name in links:
        (outputs if is_output else inputs)[name][aspect] = inputs[source_name][aspect]
    return Matrix(_parameters(ports.inputs, inputs), _parameters(ports.outputs, outputs))


def _spread(entries: tuple[str, ...], stride: int, count: int) -> tuple[str, ...]:
    if stride > 1:
        entries = tuple(each for entry in entries for each in (entry,) * stride)
    return entries * (count // len(entries))


def _parameters(
    declared: dict[str, Declared], columns: dict[str, dict[Aspect, tuple[str, ...]]]
) -> tuple[Parameter, ...]:
    return tuple(
        each.parameter(columns[name]["dtypes"], columns[name]["formats"])
        for name, each in declared.items()
    )
