"""An engine's value as commands and the API give it."""

from collections.abc import Mapping

import msgspec

from dashboard.phrases import Phrase


def in_english(value: object) -> object:
    """Plain lists and dicts, with each phrase as its English text."""
    if isinstance(value, Phrase):
        return str(value)
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        return {key: in_english(item) for key, item in value.items()}
    return list(map(in_english, value)) if isinstance(value, list | tuple) else value
