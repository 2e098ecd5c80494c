"""What changed between two releases, and which changes break a caller."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from dashboard.dtypes import dtype_label, dtype_order
from dashboard.names import normalise
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.attributes import default_text
from ops_app.catalogue.engine.catalogue import AICPU, Catalogue, Definition, Entry
from ops_app.catalogue.engine.matrix import Matrix, Slot, pair_slots, slots_of, written
from ops_app.catalogue.engine.values import Attribute, Operator

Subject = Literal[
    "operator", "definition", "chip", "signature", "parameter", "attribute", "default"
]


class Change(msgspec.Struct, frozen=True):
    operator: str
    subject: Subject
    breaking: bool
    message: Phrase
    file: str
    chips: tuple[str, ...] = ()
    details: tuple[str, ...] = ()  # each signature, written out


class _Note(NamedTuple):
    subject: Subject
    breaking: bool
    message: Phrase
    chip: str = ""
    details: tuple[str, ...] = ()


def diff_catalogues(old: Catalogue, new: Catalogue, unread: Collection[str] = ()) -> list[Change]:
    """Nothing is said of the files that either side left `unread`."""
    changes: list[Change] = []
    for name in sorted(old.entries.keys() | new.entries.keys()):
        before, after = old.entries.get(name), new.entries.get(name)
        if before != after:
            changes += _diff_entries(name, _merged(before, unread), _merged(after, unread))
    return in_order(changes)


def in_order(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (not change.breaking, change.operator.casefold()))


def select_changes(changes: Iterable[Change], name: str, only_breaking: bool) -> list[Change]:
    """`name` is part of an operator's, in any spelling."""
    wanted = normalise(name)
    chosen = (change for change in changes if change.breaking or not only_breaking)
    return [change for change in chosen if not wanted or wanted in normalise(change.operator)]


def _merged(entry: Entry | None, unread: Collection[str]) -> list[Definition]:
    """An installed CANN has a file for each chip, which together are one definition."""
    read = [d for d in entry.definitions if d.operator.file not in unread] if entry else []
    installed = [definition for definition in read if definition.installed]
    if not installed:
        return read
    socs = {chip: support for d in reversed(installed) for chip, support in d.chips.items()}
    whole = Definition(msgspec.structs.replace(installed[0].operator, socs=socs), installed=True)
    return [whole, *(definition for definition in read if not definition.installed)]


# How a definition finds its successor, tried in turn.
_LIKENESS: tuple[Callable[[Definition], object], ...] = (
    lambda definition: (definition.tree, definition.operator.file),
    lambda definition: definition.operator.file,
    lambda definition: definition.role,
    lambda definition: definition.role == "aicpu",
)


def _diff_entries(name: str, old: list[Definition], new: list[Definition]) -> Iterator[Change]:
    if bool(old) != bool(new):
        message = say("The operator is removed.") if old else say("The operator is added.")
        chips = tuple(sorted({chip for definition in old or new for chip in definition.chips}))
        yield Change(name, "operator", bool(old), message, (old or new)[0].operator.file, chips)
        return
    for likeness in _LIKENESS:
        for before in list(old):
            if after := next((d for d in new if likeness(d) == likeness(before)), None):
                old.remove(before)
                new.remove(after)
                yield from _gathered(after.operator, _diff_definitions(before, after))
    for left, message in (
        (old, say("One of its definitions is removed.")),
        (new, say("A definition is added.")),
    ):
        for each in left:
            yield Change(
                name, "definition", left is old, message, each.operator.file, (*each.chips,)
            )


def _gathered(operator: Operator, notes: Iterator[_Note]) -> Iterator[Change]:
    """The same change on several chips is one."""
    alike: dict[tuple[str, tuple[str, ...]], list[_Note]] = {}
    for note in notes:
        alike.setdefault((str(note.message), note.details), []).append(note)
    for same in alike.values():
        subject, breaking, message, _, details = same[0]
        chips = tuple(note.chip for note in same if note.chip)
        yield Change(operator.name, subject, breaking, message, operator.file, chips, details)


def _diff_definitions(old: Definition, new: Definition) -> Iterator[_Note]:
    if old.operator == new.operator:
        return
    ours, theirs = old.chips, new.chips
    for chip in sorted(ours.keys() | theirs.keys()):
        if chip not in theirs:
            yield _Note("chip", True, say("No longer declared for this chip."), chip)
        elif chip not in ours:
            yield _Note("chip", False, say("Now declared for this chip."), chip)
        else:
            before, after = Matrix(ours[chip]), Matrix(theirs[chip])
            yield from _diff_parameters(before.slots, after.slots, chip)
            yield from _diff_signatures(before, after, chip)
    yield from _diff_aicpu(old.operator, new.operator)
    yield from _diff_attributes(old.operator.attrs, new.operator.attrs)


def _diff_parameters(old: Sequence[Slot], new: Sequence[Slot], chip: str) -> Iterator[_Note]:
    pairs = pair_slots(old, new)
    for i, slot in enumerate(old):
        if i not in pairs:
            message = say("Parameter {name} is removed.", name=slot.label)
            yield _Note("parameter", True, message, chip)
            continue
        now = new[pairs[i]]
        for breaking, message in _diff_slots(slot, now):
            yield _Note("parameter", breaking, message, chip)
    for slot in (slot for j, slot in enumerate(new) if j not in pairs.values()):
        kind = slot.parameter.kind
        message = say("Parameter {name} is added ({kind}).", name=slot.label, kind=kind)
        yield _Note("parameter", kind != "optional", message, chip)


def _diff_slots(old: Slot, new: Slot) -> Iterator[tuple[bool, Phrase]]:
    name, was, now = old.label, old.parameter.kind, new.parameter.kind
    if old.parameter.name != new.parameter.name:
        yield True, say("Parameter {name} is renamed {new}.", name=name, new=new.label)
    if old.position != new.position:
        yield True, _moved(name, old.position, new.position)
    if was != now:
        message = say("{name} was {old}, and is {new}.", name=name, old=was, new=now)
        yield (was, now) != ("required", "optional"), message


def _moved(name: str, old: int, new: int) -> Phrase:
    return say("{name} moves from place {old} to place {new}.", name=name, old=old + 1, new=new + 1)


def _diff_signatures(old: Matrix, new: Matrix, chip: str) -> Iterator[_Note]:
    """Over the parameters that both have, so that a new one does not change every signature."""
    pairs = pair_slots(old.slots, new.slots)
    labels = [new.slots[j].label for j in pairs.values()]
    before = dict.fromkeys(column.cells_at(pairs) for column in old.columns)
    after = dict.fromkeys(column.cells_at(pairs.values()) for column in new.columns)
    if removed := tuple(written(labels, cells) for cells in before if cells not in after):
        message = say("Signatures removed: {count}.", count=len(removed))
        yield _Note("signature", True, message, chip, removed)
    if added := tuple(written(labels, cells) for cells in after if cells not in before):
        message = say("Signatures added: {count}.", count=len(added))
        yield _Note("signature", False, message, chip, added)


def _diff_aicpu(old: Operator, new: Operator) -> Iterator[_Note]:
    if old.aicpu is None or new.aicpu is None:
        if old.aicpu is not None:
            yield _Note("chip", True, say("No longer declared for this chip."), AICPU)
        elif new.aicpu is not None:
            yield _Note("chip", False, say("Now declared for this chip."), AICPU)
        return
    before, after = slots_of(old.inputs, old.outputs), slots_of(new.inputs, new.outputs)
    yield from _diff_parameters(before, after, AICPU)
    for i, j in pair_slots(before, after).items():
        was, now = set(before[i].parameter.dtypes), set(after[j].parameter.dtypes)
        name = after[j].label
        if was - now:
            message = say("{name} loses {dtypes}.", name=name, dtypes=_listed(was - now))
            yield _Note("signature", True, message, AICPU)
        if now - was:
            message = say("{name} gains {dtypes}.", name=name, dtypes=_listed(now - was))
            yield _Note("signature", False, message, AICPU)


def _listed(dtypes: set[str]) -> str:
    return ", ".join(map(dtype_label, sorted(dtypes, key=dtype_order)))


def _diff_attributes(old: Sequence[Attribute], new: Sequence[Attribute]) -> Iterator[_Note]:
    """A kernel reads its attributes by position, and aclnn calls pass them so."""
    places = {attribute.name: j for j, attribute in enumerate(new)}
    for i, attribute in enumerate(old):
        name = attribute.name
        if name not in places:
            yield _Note("attribute", True, say("Attribute {name} is removed.", name=name))
            continue
        j = places.pop(name)
        if i != j:
            yield _Note("attribute", True, _moved(name, i, j))
        yield from _diff_attribute(attribute, new[j])
    for name, j in places.items():
        kind = "required" if new[j].required else "optional"
        message = say("Attribute {name} is added ({kind}).", name=name, kind=kind)
        yield _Note("attribute", new[j].required, message)


def _diff_attribute(old: Attribute, new: Attribute) -> Iterator[_Note]:
    name, was, now = old.name, default_text(old), default_text(new)
    if old.type != new.type:
        message = say("{name} was {old}, and is {new}.", name=name, old=old.type, new=new.type)
        yield _Note("attribute", True, message)
    elif new.required and not old.required:
        message = say("{name} is now required; its default was {old}.", name=name, old=was)
        yield _Note("default", True, message)
    elif old.required and not new.required:
        yield _Note("default", False, say("{name} now has the default {new}.", name=name, new=now))
    elif was != now:
        message = say("The default of {name} was {old}, and is {new}.", name=name, old=was, new=now)
        yield _Note("default", True, message)
