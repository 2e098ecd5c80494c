"""What a linter reports, for rule files and operator definitions alike."""

from typing import Literal

import msgspec

from dashboard.phrases import Phrase

Severity = Literal["error", "warning"]


class Finding(msgspec.Struct, frozen=True):
    file: str
    line: int | None
    code: str
    severity: Severity
    message: Phrase
