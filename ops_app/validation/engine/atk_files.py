"""Case files of ATK, the vendor's test kit for aclnn APIs: a JSON list of calls.

A file also names the function that computes its goldens. That is read only from a registered
checkout, by `external.discovery`, and never becomes part of a case.
"""

import math
import random
import re
from collections.abc import Collection, Sequence
from typing import Annotated

import msgspec

from dashboard.files.problems import InputError
from dashboard.names import unused_name
from dashboard.phrases import say
from ops_app.validation.engine.cases import Case, Input, unnamed
from ops_app.validation.engine.formats import check_shape, find_format, format_named

EXACT_STANDARDS = ("md5", "equal")
ABSENT, EMPTY = "default", "null"  # in place of a range
TEXT_DTYPES = ("string", "non_param", "torch_dtype")
TRUTHS = {"true": 1, "false": 0}
UNBOUNDED = 100  # stands for infinity at the end of a range from which one number is drawn
_INTERVAL = re.compile(r"([(\[])([^,]+),([^,]+)([)\]])")

Value = bool | int | float | str


class Normal(msgspec.Struct):
    """A normal distribution, with the ranges from which its mean and deviation are drawn."""

    mean: tuple[float, float]
    std: tuple[float, float]


class Argument(msgspec.Struct, gc=False):
    type: str  # tensor, scalar or attr; in a list, their plurals, or tensor_tuple or attr_tuple
    dtype: str
    range_values: Value | list[Value] | Normal | None = None
    name: str | None = None  # without one, it is passed by position
    shape: tuple[Annotated[int, msgspec.Meta(ge=0)], ...] | None = None
    format: str | list[str] | None = None


class Standard(msgspec.Struct, gc=False):
    acc: str | dict[str, msgspec.Raw] = ""


class Call(msgspec.Struct, gc=False):
    id: int
    name: str  # a torch callable, or only a title
    inputs: list[Argument | Annotated[list[Argument], msgspec.Meta(min_length=1)]]
    aclnn_name: str | None = None
    api_type: str = "function"  # or else the name under which an executor is registered
    standard: Standard | None = None

    @property
    def api(self) -> str:
        if not self.aclnn_name and "." in self.name:
            return self.name
        return "aclnn" + (self.aclnn_name or self.name).removeprefix("aclnn")

    @property
    def arguments(self) -> dict[str, Argument | list[Argument]]:
        """By name, in the order of the call."""
        named = {}
        for position, given in enumerate(self.inputs):
            named[_items(given)[0].name or unnamed(position)] = given
        if len(named) < len(self.inputs):
            raise InputError(say("two of its inputs have the same name"))
        return named


def is_atk_file(start: str) -> bool:
    return start.lstrip().startswith("[") and '"range_values"' in start


def read_calls(text: str, name: str) -> list[Call]:
    """Checks the file's form, which is far quicker than making its cases."""
    try:
        calls = msgspec.json.decode(text, type=list[Call])
    except (msgspec.DecodeError, RecursionError) as error:
        at = re.search(r"\(byte (\d+)\)", str(error))
        line = text.encode().count(b"\n", 0, int(at[1])) + 1 if at else None
        raise InputError(say("is not an ATK case file: {cause}", cause=error), name, line) from None
    if not calls:
        raise InputError(say("has no cases"), name, 1)
    return calls


def as_cases(calls: Sequence[Call], file: str, only: Collection[str] = ()) -> list[Case]:
    """Each is named after its id. With `only`, the others are not evaluated."""
    cases = []
    names: set[str] = set()
    for call in calls:
        names.add(name := unused_name(f"case_{call.id}", names))
        if not only or name in only:
            try:
                cases.append(_as_case(call, name))
            except InputError as error:
                raise InputError(
                    say("{case}: {cause}", case=name, cause=error.phrase), file
                ) from None
    return cases


def _as_case(call: Call, name: str) -> Case:
    inputs: list[Input] = []
    groups: list[int | None] = []
    attributes: dict[str, object] = {}
    scalar_dtypes = []
    rng = random.Random(call.id)  # the same file always gives the same cases
    arguments = call.arguments
    for parameter, given in arguments.items():
        first = _items(given)[0]
        if first.type.startswith("tensor"):
            inputs += [_tensor(each, rng) for each in _items(given)]
            groups.append(len(given) if isinstance(given, list) else None)
        elif isinstance(given, list):
            values = [_value(each, rng) for each in given]
            attributes[parameter] = tuple(values) if first.type.endswith("_tuple") else values
        else:
            attributes[parameter] = _value(given, rng)
        if first.type.startswith("scalar"):
            scalar_dtypes.append(format_named(first.dtype).name)
    is_exact = call.standard and call.standard.acc in EXACT_STANDARDS
    return Case(
        name,
        call.api,
        tuple(inputs),
        attributes=attributes,
        standard="binary" if is_exact else "",
        input_groups=tuple(groups) if any(groups) else (),
        parameters=tuple(arguments),
        other_cells={"scalar_dtypes": repr(tuple(scalar_dtypes))} if scalar_dtypes else {},
    )


def _items(given: Argument | list[Argument]) -> list[Argument]:
    return given if isinstance(given, list) else [given]


def _choices(argument: Argument) -> list[Value]:
    values = argument.range_values
    if values is None or isinstance(values, Normal):
        return []
    return values if isinstance(values, list) else [values]


def _tensor(argument: Argument, rng: random.Random) -> Input:
    dtype = format_named(argument.dtype).name
    if argument.shape is None or ABSENT in _choices(argument):
        return Input(dtype, None)
    check_shape(argument.shape)
    if EMPTY in _choices(argument):
        return Input(dtype, argument.shape if 0 in argument.shape else (0,))
    layout = argument.format or "ND"
    numbers = _numbers(argument, rng)
    return Input(
        dtype,
        argument.shape,
        layout if isinstance(layout, str) else layout[0],
        data_range=(min(numbers), max(numbers)) if numbers else (),
    )


def _value(argument: Argument, rng: random.Random) -> Value | None:
    """One value from the argument's range."""
    if argument.range_values is None or {ABSENT, EMPTY} & set(_choices(argument)):
        return None
    if argument.dtype in TEXT_DTYPES:
        text = str(rng.choice(_choices(argument) or [""]))
        return f"torch.{text}" if argument.dtype == "torch_dtype" else text
    numbers = _numbers(argument, rng)
    if not numbers:
        return None
    number = _draw(numbers, argument, rng) if len(numbers) == 2 else rng.choice(numbers)
    if not math.isfinite(number):
        return number
    if "bool" in argument.dtype:
        return bool(number)
    return int(number) if "int" in argument.dtype else float(number)


def _draw(ends: list[float], argument: Argument, rng: random.Random) -> float:
    low, high = sorted(ends)
    if not low < high:
        return low
    low = min(-UNBOUNDED, high) if low == -math.inf else low
    high = max(UNBOUNDED, low) if high == math.inf else high
    if "int" in argument.dtype or "bool" in argument.dtype:
        least = 0 if argument.dtype.startswith("u") else low
        return max(least, rng.randint(int(low), int(high)))
    number = rng.uniform(low, high)
    if (found := find_format(argument.dtype)) and found.bits <= 16:
        mantissa, exponent = math.frexp(number)  # 8 bits are exact in float16 and in bfloat16
        return math.ldexp(round(mantissa * 256), exponent - 8)
    return number


def _numbers(argument: Argument, rng: random.Random) -> list[float]:
    """Two are the ends of a range. A normal distribution becomes a uniform one as wide."""
    values = argument.range_values
    if isinstance(values, Normal):
        mean, reach = rng.uniform(*values.mean), math.sqrt(3) * rng.uniform(*values.std)
        return [float(f"{end:.6g}") for end in (mean - reach, mean + reach)]
    if isinstance(values, str) and (interval := _INTERVAL.fullmatch(values.strip())):
        low, high = _number(interval[2]), _number(interval[3])
        margin = (high - low) / 256 if math.isfinite(high - low) else 0  # for an open end
        return [low + margin * (interval[1] == "("), high - margin * (interval[4] == ")")]
    return list(map(_number, _choices(argument)))


def _number(value: Value) -> float:
    try:
        number = float(TRUTHS.get(str(value).lower(), value))
    except (ValueError, OverflowError):
        raise InputError(
            say("{value} is not a range, such as (-1, 1)", value=repr(value))
        ) from None
    return int(value) if isinstance(value, int) else number
