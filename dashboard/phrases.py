"""Sentences that an engine composes and a page shows in its reader's language."""

import msgspec


class Phrase(msgspec.Struct, frozen=True):
    """`Phrase("{count} rows differ", {"count": 3})`. The template must be a literal."""

    template: str
    values: dict[str, str | int | float] = {}

    def __str__(self) -> str:
        return self.template.format(**self.values)
