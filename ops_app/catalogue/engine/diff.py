"""What changed between two releases, and which changes break a caller."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

import msgspec

from dashboard.dtypes import dtype_labels
from dashboard.phrases import Phrase, say
from ops_app.catalogue.engine.attributes import default_text
from ops_app.catalogue.engine.catalogue import AICPU, HOST_CPU, Catalogue, Definition, Entry
from ops_app.catalogue.engine.matrix import Matrix, Slot, pair_slots, signature_text, slots_of
from ops_app.catalogue.engine.values import Attribute, Operator

Subject = Literal[
    "operator",
    "definition",
    "chip",
    "signature",
    "parameter",
    "attribute",
    "default",
    "setting",
    "place",
    "readme",
    "api",
    "call",
]

# Switching one of these off withdraws calls that worked.
_CAPABILITIES = ("dynamicShapeSupport.flag", "dynamicRankSupport.flag")


class Change(msgspec.Struct, frozen=True):
    operator: str  # or the API, or the call
    subject: Subject
    breaking: bool
    message: Phrase
    file: str
    chips: tuple[str, ...] = ()
    details: tuple[str, ...] = ()  # each signature, written out


class Note(NamedTuple):
    subject: Subject
    breaking: bool
    message: Phrase
    chip: str = ""
    details: tuple[str, ...] = ()


def diff_catalogues(old: Catalogue, new: Catalogue, unread: Collection[str] = ()) -> list[Change]:
    """Leaves out the `unread` files, whose operators would otherwise seem removed or added."""
    changes: list[Change] = []
    for name in sorted(old.entries.keys() | new.entries.keys()):
        before, after = old.entries.get(name), new.entries.get(name)
        if before != after:
            changes += _diff_entries(name, _readable(before, unread), _readable(after, unread))
    return in_order(changes)


def in_order(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (not change.breaking, change.operator.casefold()))


def _readable(entry: Entry | None, unread: Collection[str]) -> list[Definition]:
    return [d for d in entry.definitions if d.operator.file not in unread] if entry else []


# Old and new definitions are paired by the first of these keys on which they agree.
_PAIRING_KEYS: tuple[Callable[[Definition], object], ...] = (
    lambda definition: (definition.tree, definition.operator.file),
    lambda definition: definition.operator.file,
    lambda definition: (definition.role, definition.installed, sorted(definition.chips)),
    lambda definition: definition.role,
    lambda definition: definition.role == "aicpu",
)
_CHIPS_KEY = 2  # the last key by which an installation's files are paired one by one


def _diff_entries(name: str, old: list[Definition], new: list[Definition]) -> Iterator[Change]:
    if bool(old) != bool(new):
        message = say("The operator is removed.") if old else say("The operator is added.")
        chips = tuple(sorted({chip for definition in old or new for chip in definition.chips}))
        yield Change(name, "operator", bool(old), message, (old or new)[0].operator.file, chips)
        return
    notes = []
    for step, key in enumerate(_PAIRING_KEYS):
        for before in list(old):
            if after := next((d for d in new if key(d) == key(before)), None):
                old.remove(before)
                new.remove(after)
                notes += [(after.operator.file, each) for each in _diff_definitions(before, after)]
        if step == _CHIPS_KEY:
            old, new = _join_installed(old), _join_installed(new)
    yield from group_by_chips(name, notes)
    for left, message in (
        (old, say("One of its definitions is removed.")),
        (new, say("A definition is added.")),
    ):
        for each in left:
            yield Change(
                name, "definition", left is old, message, each.operator.file, (*each.chips,)
            )


def _join_installed(definitions: list[Definition]) -> list[Definition]:
    """An installation has a file for each chip. Joined, they compare with one C++ definition."""
    installed = [each for each in definitions if each.role == "installed"]
    if not installed:
        return definitions
    socs = {chip: support for d in reversed(installed) for chip, support in d.chips.items()}
    whole = Definition(msgspec.structs.replace(installed[0].operator, socs=socs), installed=True)
    return [whole, *(each for each in definitions if each.role != "installed")]


def group_by_chips(name: str, notes: Iterable[tuple[str, Note]]) -> Iterator[Change]:
    """Reports the same change on several chips once. Each note comes with its file."""
    groups: dict[tuple[str, tuple[str, ...]], list[tuple[str, Note]]] = {}
    for file, note in notes:
        groups.setdefault((str(note.message), note.details), []).append((file, note))
    for same in groups.values():
        file, (subject, breaking, message, _, details) = same[0]
        chips = tuple(dict.fromkeys(note.chip for _, note in same if note.chip))
        yield Change(name, subject, breaking, message, file, chips, details)


def _diff_definitions(old: Definition, new: Definition) -> Iterator[Note]:
    # C++ and ops-info files name their settings differently, so only like is compared with like.
    is_same_kind = old.installed == new.installed
    ours, theirs = old.chips, new.chips
    for chip in sorted(ours.keys() | theirs.keys()):
        if chip not in ours or chip not in theirs:
            yield _declaration(chip, is_added=chip in theirs)
            continue
        before, after = Matrix(ours[chip]), Matrix(theirs[chip])
        yield from _diff_parameters(before.slots, after.slots, chip)
        yield from _diff_signatures(before, after, chip)
        if is_same_kind:
            yield from _diff_settings(ours[chip].config, theirs[chip].config, chip)
            yield from _diff_options(before.slots, after.slots, chip)
    yield from _diff_cpus(old.operator, new.operator, is_same_kind)
    yield from _diff_attributes(old.operator.attrs, new.operator.attrs)
    if is_same_kind and not new.installed:
        yield from _diff_settings(_mc2_setting(old.operator), _mc2_setting(new.operator), "")
        yield from _diff_places(old, new)
        yield from _diff_readmes(old, new)


def _declaration(chip: str, is_added: bool) -> Note:
    if is_added:
        return Note("chip", False, say("Now declared for this chip."), chip)
    return Note("chip", True, say("No longer declared for this chip."), chip)


def _changed(name: str, old: str | None, new: str | None) -> Phrase:
    unset = say("not set")
    old_text, new_text = (unset if each is None else each for each in (old, new))
    return say("{name} was {old}, and is {new}.", name=name, old=old_text, new=new_text)


def _diff_settings(old: Mapping[str, str], new: Mapping[str, str], chip: str) -> Iterator[Note]:
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name), new.get(name)
        if was != now:
            yield Note(
                "setting", name in _CAPABILITIES and was == "true", _changed(name, was, now), chip
            )


def _mc2_setting(operator: Operator) -> dict[str, str]:
    return {} if operator.mc2 is None else {"MC2": f"[{', '.join(operator.mc2)}]"}


def _diff_options(old: Sequence[Slot], new: Sequence[Slot], chip: str) -> Iterator[Note]:
    for i, j in pair_slots(old, new).items():
        before, after = old[i].parameter, new[j].parameter
        if before.options is None or after.options is None:
            continue  # a release that 0.2.0 imported did not record them
        was, now = dict(before.options), dict(after.options)
        if (before.dtypes, before.formats) != (after.dtypes, after.formats):
            # Some options have an entry for each column, and a change of columns is reported once.
            was, now = _distinct_entries(was), _distinct_entries(now)
        was, now = ({f"{new[j].label}.{k}": v for k, v in each.items()} for each in (was, now))
        yield from _diff_settings(was, now, chip)


def _distinct_entries(options: Mapping[str, str]) -> dict[str, str]:
    return {name: ",".join(sorted(set(value.split(",")))) for name, value in options.items()}


def _diff_places(old: Definition, new: Definition) -> Iterator[Note]:
    was, now = (str(PurePosixPath(each.operator.file).parent) for each in (old, new))
    if new.is_experimental and not old.is_experimental:
        yield Note("place", True, say("It moves to experimental/, which CANN does not ship."))
    elif old.is_experimental and not new.is_experimental:
        yield Note("place", False, say("It moves out of experimental/."))
    elif was != now and "." not in (was, now):  # a single file has no folder
        yield Note("place", False, say("It moves from {old} to {new}.", old=was, new=now))


def _diff_readmes(old: Definition, new: Definition) -> Iterator[Note]:
    if "/" not in old.operator.file or "/" not in new.operator.file:
        return  # a single file is read without its README
    was, now = (
        {chip: mark.supported for chip, mark in each.readme.products.items()} if each.readme else {}
        for each in (old, new)
    )
    messages = {
        True: say("The README now ticks this chip."),
        False: say("The README now crosses this chip out."),
        None: say("The README no longer names this chip."),
    }
    for chip in sorted(was.keys() | now.keys()):
        if was.get(chip) != now.get(chip):
            is_withdrawn = (was.get(chip), now.get(chip)) == (True, False)
            yield Note("readme", is_withdrawn, messages[now.get(chip)], chip)


def _diff_parameters(old: Sequence[Slot], new: Sequence[Slot], chip: str) -> Iterator[Note]:
    pairs = pair_slots(old, new)
    for i, slot in enumerate(old):
        if i not in pairs:
            message = say("Parameter {name} is removed.", name=slot.label)
            yield Note("parameter", True, message, chip)
            continue
        now = new[pairs[i]]
        for breaking, message in _diff_slots(slot, now):
            yield Note("parameter", breaking, message, chip)
    for slot in (slot for j, slot in enumerate(new) if j not in pairs.values()):
        kind = slot.parameter.kind
        message = say("Parameter {name} is added ({kind}).", name=slot.label, kind=kind)
        yield Note("parameter", kind != "optional", message, chip)


def _diff_slots(old: Slot, new: Slot) -> Iterator[tuple[bool, Phrase]]:
    name, was, now = old.label, old.parameter.kind, new.parameter.kind
    if old.parameter.name != new.parameter.name:
        yield True, say("Parameter {name} is renamed {new}.", name=name, new=new.label)
    if old.position != new.position:
        yield True, _moved(name, old.position, new.position)
    if was != now:
        yield (was, now) != ("required", "optional"), _changed(name, was, now)


def _moved(name: str, old: int, new: int) -> Phrase:
    return say("{name} moves from place {old} to place {new}.", name=name, old=old + 1, new=new + 1)


def _diff_signatures(old: Matrix, new: Matrix, chip: str) -> Iterator[Note]:
    """Compares only the parameters that both have, or a new one would change every signature."""
    pairs = pair_slots(old.slots, new.slots)
    labels = [new.slots[j].label for j in pairs.values()]
    before = dict.fromkeys(column.cells_at(pairs) for column in old.columns)
    after = dict.fromkeys(column.cells_at(pairs.values()) for column in new.columns)
    if removed := tuple(signature_text(labels, cells) for cells in before if cells not in after):
        message = say("Signatures removed: {count}.", count=len(removed))
        yield Note("signature", True, message, chip, removed)
    if added := tuple(signature_text(labels, cells) for cells in after if cells not in before):
        message = say("Signatures added: {count}.", count=len(added))
        yield Note("signature", False, message, chip, added)


def _diff_cpus(old: Operator, new: Operator, compare_settings: bool) -> Iterator[Note]:
    """The CPUs have no matrices: they take the parameters as the operator declares them."""
    cpus = {AICPU: (old.aicpu, new.aicpu), HOST_CPU: (old.host_cpu, new.host_cpu)}
    for cpu, (was, now) in cpus.items():
        if was is not None and now is not None:
            yield from _diff_declared(old, new, cpu, compare_settings)
            yield from _diff_settings(was, now, cpu) if compare_settings else ()
        elif was is not None or now is not None:
            yield _declaration(cpu, is_added=was is None)
    runs_nowhere = not old.socs and old.aicpu is None and old.host_cpu is None
    if runs_nowhere and not new.socs:
        yield from _diff_declared(old, new, "", compare_settings)


def _diff_declared(old: Operator, new: Operator, cpu: str, with_options: bool) -> Iterator[Note]:
    before, after = slots_of(old.inputs, old.outputs), slots_of(new.inputs, new.outputs)
    yield from _diff_parameters(before, after, cpu)
    yield from _diff_options(before, after, cpu) if with_options else ()
    for i, j in pair_slots(before, after).items():
        name, was, now = after[j].label, _accepted(before[i]), _accepted(after[j])
        if lost := ", ".join(each for each in was if each not in now):
            yield Note(
                "signature", True, say("{name} loses {dtypes}.", name=name, dtypes=lost), cpu
            )
        if added := ", ".join(each for each in now if each not in was):
            yield Note(
                "signature", False, say("{name} gains {dtypes}.", name=name, dtypes=added), cpu
            )


def _accepted(slot: Slot) -> list[str]:
    """Its dtypes, and its formats other than the default."""
    return dtype_labels(slot.parameter.dtypes) + sorted(set(slot.parameter.formats) - {"ND"})


def _diff_attributes(old: Sequence[Attribute], new: Sequence[Attribute]) -> Iterator[Note]:
    """Order matters, as kernels and aclnn calls pass attributes by position."""
    places = {attribute.name: j for j, attribute in enumerate(new)}
    for i, attribute in enumerate(old):
        name = attribute.name
        if name not in places:
            yield Note("attribute", True, say("Attribute {name} is removed.", name=name))
            continue
        j = places.pop(name)
        if i != j:
            yield Note("attribute", True, _moved(name, i, j))
        yield from _diff_attribute(attribute, new[j])
    for name, j in places.items():
        kind = "required" if new[j].required else "optional"
        message = say("Attribute {name} is added ({kind}).", name=name, kind=kind)
        yield Note("attribute", new[j].required, message)


def _diff_attribute(old: Attribute, new: Attribute) -> Iterator[Note]:
    name, was, now = old.name, default_text(old), default_text(new)
    if old.type != new.type:
        yield Note("attribute", True, _changed(name, old.type, new.type))
    elif new.required and not old.required:
        message = say("{name} is now required; its default was {old}.", name=name, old=was)
        yield Note("default", True, message)
    elif old.required and not new.required:
        yield Note("default", False, say("{name} now has the default {new}.", name=name, new=now))
    elif was != now:
        message = say("The default of {name} was {old}, and is {new}.", name=name, old=was, new=now)
        yield Note("default", True, message)
