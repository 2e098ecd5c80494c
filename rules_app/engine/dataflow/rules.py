"""What a file of dataflow rules says."""

import msgspec


class Form(msgspec.Struct, frozen=True, omit_defaults=True):
    """One computation that an API replaces. It has either `match` or `step`."""

    match: str = ""  # assignments; the last one is the result
    step: str = ""  # an optimizer's step, such as AdamW.step
    numbers: tuple[str, ...] = ()  # the names in `match` that are not tensors
    unless: tuple[str, ...] = ()  # such as "x = a - b": there is no match if x was made so
    let: dict[str, str] = {}  # abbreviations for the fields below
    where: tuple[str, ...] = ()  # if one fails, the program computes something else
    limits: tuple[
        str, ...
    ] = ()  # if one fails, the API cannot take the block, and the report says so
    dtype: str = ""  # what the API computes in; by default, that of the first tensor in `replace`
    replace: str = ""
    notes: tuple[str, ...] = ()
    lines: dict[str, int] = {}  # in the file, by field


class DataflowRule(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an API computes, and where it can be used."""

    api: str
    chips: dict[str, tuple[str, ...]] = {}  # each one's dtypes; none if it lacks the API
    backward: bool | None = None
    retired: bool = False
    cann: str = ""  # the first version that has the API
    source: str = ""
    checks_only: bool = False  # it judges matches of name patterns, and finds nothing by itself
    names: tuple[str, ...] = ()  # name patterns, for a trace that has no shapes
    forms: tuple[Form, ...] = ()
    line: int | None = None
