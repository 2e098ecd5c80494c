"""Where a rule file came from. An export has a comment that tells it from a vendor's file."""

import re
from collections.abc import Sequence

import msgspec

from dashboard.files.text import digest_of
from rules_app.engine.rules import Entry
from rules_app.engine.writer import canonical, write_entries

FINGERPRINT_LENGTH = 12
MARK = re.compile(r"^# OpAtlas export of revision (\d{1,9}) \(([0-9a-f]+)\)", re.MULTILINE)


class ExportMark(msgspec.Struct, frozen=True):
    """The revision that a file was exported from. The file may have been edited since."""

    revision: int
    fingerprint: str

    @classmethod
    def of(cls, revision: int, entries: Sequence[Entry]) -> "ExportMark":
        digest = digest_of(write_entries(entries).encode())
        return cls(revision, digest[:FINGERPRINT_LENGTH])


class Document(msgspec.Struct, frozen=True):
    """A rule file's content. A file without an export mark counts as the vendor's."""

    entries: tuple[Entry, ...]
    mark: ExportMark | None = None

    @classmethod
    def of(cls, entries: Sequence[Entry], text: str) -> "Document":
        found = MARK.search(text)
        mark = ExportMark(int(found[1]), found[2]) if found else None
        return cls(tuple(map(canonical, entries)), mark)

    def as_yaml(self) -> str:
        if self.mark is None:
            return write_entries(self.entries)
        return (
            f"# OpAtlas export of revision {self.mark.revision} ({self.mark.fingerprint}).\n"
            "# Keep that line: it tells an import that edits to this file are yours.\n"
            + write_entries(self.entries)
        )


class Upstream(msgspec.Struct, frozen=True):
    """What the next file is merged against."""

    vendor: tuple[Entry, ...] = ()  # the vendor's latest rules; what differs is a local edit
    last_merged: Document | None = None
    merged_by: str = ""

    @property
    def latest_file(self) -> Document:
        return self.last_merged or Document(self.vendor)
