"""Whose a rule file is. An export says so in a comment, or it would pass for the vendor's."""

import re
from collections.abc import Mapping, Sequence

import msgspec

from dashboard.files.text import digest_of
from rules_app.engine.rules import Entry
from rules_app.engine.writer import canonical, write_entries

FINGERPRINT_LENGTH = 12
MARK = re.compile(r"^# OpAtlas export of revision (\d{1,9}) \(([0-9a-f]+)\)", re.MULTILINE)

Places = dict[object, object]  # what a file says in each entry's heading, and of each API there


class ExportMark(msgspec.Struct, frozen=True):
    """The revision that a file was exported from. The file may have been edited since."""

    revision: int
    fingerprint: str

    @classmethod
    def of(cls, revision: int, entries: Sequence[Entry]) -> "ExportMark":
        digest = digest_of(write_entries(entries).encode())
        return cls(revision, digest[:FINGERPRINT_LENGTH])


class Document(msgspec.Struct, frozen=True):
    """All of a rule file that counts. One without a mark is taken for the vendor's."""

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

    vendor: tuple[Entry, ...] = ()  # what differs from it is a local edit
    last_merged: Document | None = None
    merged_by: str = ""


def made_from(
    file: Sequence[Entry], latest: Sequence[Entry], earlier: Mapping[int, Sequence[Entry]]
) -> int | None:
    """The key of the earlier file that this is a new edition of, if it is more like that one."""
    places, patterns = _places(file), _patterns(file)

    def distance(entries: Sequence[Entry]) -> tuple[int, int]:
        """Where as many places differ, the one that has more of the file's patterns is nearer."""
        other = _places(entries)
        differing = sum(places.get(place) != other.get(place) for place in places | other)
        return differing, len(patterns - _patterns(entries))

    def is_mostly_kept(other: Places) -> bool:
        return 2 * sum(places.get(place) == other[place] for place in other) > len(other)

    distances = {
        key: distance(each) for key, each in earlier.items() if is_mostly_kept(_places(each))
    }
    nearest = min(distances, key=distances.__getitem__, default=None)
    # To import an earlier file just as it was is to go back to it.
    is_nearer = nearest is not None and (0, 0) < distances[nearest] < distance(latest)
    return nearest if is_nearer else None


def _places(entries: Sequence[Entry]) -> Places:
    places: Places = {}
    for entry in entries:
        places[entry.unique_id] = msgspec.structs.replace(entry, changes=())
        places |= {(entry.unique_id, c.section, c.api): c for c in entry.changes}
    return places


def _patterns(entries: Sequence[Entry]) -> set[tuple[int, str, str]]:
    return {(e.unique_id, c.api, text) for e in entries for c in e.changes for text in c.patterns}
