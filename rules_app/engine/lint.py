"""What is wrong with a set of entries. Errors make it unusable; warnings do not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError
from itertools import pairwise, zip_longest

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from rules_app.engine.diff import diff_sections
from rules_app.engine.patterns import PatternError, parse_pattern
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Change, Entry, RuleFinding, error, warning
from rules_app.engine.versions import describe_pairs
from traces_app.engine.sections import SECTIONS
from traces_app.engine.versions import version_key

MAX_ENTRIES = 500
MAX_VERSION_PAIRS = 2000
MAX_CHANGES = 5000
MAX_PATTERNS = 20_000
MAX_API_LENGTH = 200
MAX_QUOTED = 100


def find_errors(entries: Sequence[Entry]) -> list[RuleFinding]:
    """Stops after the first stage that finds an error, as each stage assumes the last passed."""
    book = Rulebook(entries)
    return (
        list(_past_limits(entries))
        or [*_bad_values(entries), *(list(_missing_parents(book)) or _cycles(book))]
        or list(_rival_claims(book))
    )


def find_warnings(book: Rulebook) -> list[RuleFinding]:
    warnings = [*_shared_ids(book), *_shared_versions(book)]
    for at in range(len(book.entries)):
        warnings += _entry_warnings(book, at)
    return sorted(warnings, key=lambda finding: finding.entries[-1])


def _past_limits(entries: Sequence[Entry]) -> Iterator[RuleFinding]:
    changes = [change for entry in entries for change in entry.changes]
    for count, limit, what in (
        (len(entries), MAX_ENTRIES, say("entries")),
        (sum(len(e.cann) * len(e.torch) for e in entries), MAX_VERSION_PAIRS, say("version pairs")),
        (len(changes), MAX_CHANGES, say("API rows")),
        (sum(len(change.patterns) for change in changes), MAX_PATTERNS, say("patterns")),
    ):
        if count > limit:
            message = say(
                "a rule set has at most {limit:,} {what}, not {count:,}",
                limit=limit,
                what=what,
                count=count,
            )
            yield error("too-large", message)


def _bad_values(entries: Sequence[Entry]) -> Iterator[RuleFinding]:
    for at, entry in enumerate(entries):
        for version in (*entry.cann, *entry.torch):
            try:
                version_key(version)
            except InputError as cause:
                yield error("bad-version", cause.phrase, entry.line, at)
        if bool(entry.cann) != bool(entry.torch):
            message = say("an entry names both CANN and torch versions, or neither")
            yield error("bad-version", message, entry.line, at)
        for change in entry.changes:
            yield from _change_errors(change, at)


def _change_errors(change: Change, at: int) -> Iterator[RuleFinding]:
    if len(change.api) > MAX_API_LENGTH:
        message = say("an API's name has at most {limit} characters", limit=MAX_API_LENGTH)
        yield error("bad-api", message, change.line, at)
        return
    if change.verb != "exclude" and not change.patterns:
        message = say("{api} has no pattern", api=change.api)
        yield error("bad-pattern", message, change.line, at)
    for pattern, line in zip_longest(change.patterns, change.pattern_lines):
        try:
            parse_pattern(pattern)
        except PatternError as cause:
            message = say(
                "{cause} (in the pattern “{pattern}” of {api})",
                cause=cause,
                pattern=pattern[:MAX_QUOTED],
                api=change.api,
            )
            yield error("bad-pattern", message, line, at)


def _missing_parents(book: Rulebook) -> Iterator[RuleFinding]:
    for at, entry in enumerate(book.entries):
        for unique_id in entry.parent_ids:
            if unique_id not in book.positions:
                message = say(
                    "{entry} inherits from id {id}, which no entry has",
                    entry=entry.label,
                    id=unique_id,
                )
                yield error("missing-parent", message, entry.line, at)


def _cycles(book: Rulebook) -> Iterator[RuleFinding]:
    try:
        book.parents_first()
    except CycleError as cause:
        cycle = tuple(reversed(cause.args[1]))
        chain = " → ".join(book.entries[at].label for at in cycle)
        message = say("inheritance runs in a cycle: {chain}", chain=chain)
        yield error("cycle", message, book.entries[cycle[0]].line, *cycle[1:])


def _claimants(book: Rulebook) -> dict[tuple[int, int], str]:
    """Maps two entries that name the same versions (the one in use second) to those versions."""
    shared = defaultdict(list)
    for pair, claimants in book.claims.items():
        for rivals in pairwise(claimants):
            shared[rivals].append(pair)
    return {rivals: describe_pairs(pairs) for rivals, pairs in shared.items()}


def _rival_claims(book: Rulebook) -> Iterator[RuleFinding]:
    for (first, second), versions in _claimants(book).items():
        if first not in book.ancestors(second):
            one, other = book.entries[first], book.entries[second]
            message = say(
                "{one} and {other} both claim {versions}, and neither inherits from the other",
                one=one.label,
                other=other.label,
                versions=versions,
            )
            yield error("ambiguous-version", message, other.line, first, second)


def _shared_versions(book: Rulebook) -> Iterator[RuleFinding]:
    for (first, second), versions in _claimants(book).items():
        one, other = book.entries[first], book.entries[second]
        message = say(
            "ids {one} and {other} both claim {versions}. OpAtlas uses {other}, the descendant;"
            " msprof-analyze uses the first in the file",
            one=one.unique_id,
            other=other.unique_id,
            versions=versions,
        )
        yield warning("duplicate-version", message, other.line, first, second)


def _shared_ids(book: Rulebook) -> Iterator[RuleFinding]:
    for at, entry in enumerate(book.entries):
        last = book.positions[entry.unique_id]
        if last == at:
            continue
        values = {"one": entry.label, "other": book.entries[last].label}
        if not diff_sections(book.resolved[at], book.resolved[last]):
            message = say(
                "{one} and {other} share an id. Children inherit from the last, and both have the"
                " same rules. OpAtlas keeps both; msprof-analyze drops the first",
                **values,
            )
        else:
            message = say(
                "{one} and {other} share an id. Children inherit from the last, and their rules"
                " differ. OpAtlas keeps both; msprof-analyze drops the first",
                **values,
            )
        yield warning("duplicate-id", message, book.entries[last].line, at, last)


def _entry_warnings(book: Rulebook, at: int) -> Iterator[RuleFinding]:
    entry = book.entries[at]
    for section, unique_id in entry.section_parents.items():
        if section not in book.resolved[book.positions[unique_id]]:
            message = say(
                "id {id} has no section {section} to inherit", id=unique_id, section=section
            )
            yield warning("no-effect", message, entry.line, at)
    inherited = book.inherited(entry)
    for change in entry.changes:
        is_inherited = change.api in inherited.get(change.section, {})
        for code, message in _change_warnings(change, is_inherited):
            yield warning(code, message, change.line, at)


def _change_warnings(change: Change, is_inherited: bool) -> Iterator[tuple[str, Phrase]]:
    api = {"api": change.api}
    if change.verb == "exclude" and not is_inherited:
        yield "no-effect", say("{api} is excluded, but is not inherited", **api)
    elif change.verb == "overwrite" and not is_inherited:
        yield "wrong-verb", say("{api} is overwritten, but is not inherited; use add", **api)
    elif change.verb == "add" and is_inherited:
        yield "wrong-verb", say("adding {api} replaces its inherited patterns", **api)
    prefix = SECTIONS[change.section]
    if any(prefix in pattern for pattern in change.patterns):
        message = say(
            "a pattern of {api} never matches: write names without “{prefix}”",
            **api | {"prefix": prefix},
        )
        yield "never-matches", message
