from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from rules_app.engine import merge as engine
from rules_app.engine.merge import without_local_edits
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.writer import canonical
from tests.rules_app.rule_files import entry, patterns_for

ROOT = entry(0, "7.0.0", a="x")
CHILD = entry(1, "8.0.0", 0, b="y")
BASE = [ROOT, CHILD]


def merge(base, local, newer):
    entries, notes = engine.merge(base, local, newer)
    return entries, tuple(notes.messages)


@st.composite
def rule_sets(draw):
    canns = draw(st.lists(st.sampled_from(["7.0", "7.1", "8.0", "8.1"]), min_size=1, unique=True))
    ids = [draw(st.integers(0, 3)) for _ in canns]
    apis = st.dictionaries(st.sampled_from("abc"), st.sampled_from(["x", "y", "x y", None]))
    entries = []
    for at, cann in enumerate(canns):
        parents = [unique_id for unique_id in ids[:at] if unique_id not in ids[at:]]
        entries.append(entry(ids[at], cann, draw(st.sampled_from([None, *parents])), **draw(apis)))
    return tuple(map(canonical, entries))


@given(rule_sets(), rule_sets())
def test_without_local_edits_the_newer_file_is_taken_whole(base, newer):
    assert merge(base, base, newer) == (newer, ())


@given(rule_sets(), rule_sets())
def test_the_same_file_again_keeps_the_local_rules(base, local):
    merged, ours = Rulebook(merge(base, local, base)[0]), Rulebook(local)
    assert merged.cann_versions == ours.cann_versions
    for cann in ours.cann_versions:
        assert patterns_for(merged, cann) == patterns_for(ours, cann)


@given(rule_sets(), rule_sets())
def test_without_local_edits_the_newer_file_is_the_next_base(base, newer):
    assert without_local_edits(base, base, newer) == newer


@given(rule_sets(), rule_sets())
def test_a_file_that_has_the_local_edits_does_not_make_them_the_vendors(base, local):
    next_base = without_local_edits(base, local, local)
    merged, ours = Rulebook(merge(next_base, local, base)[0]), Rulebook(local)
    assert merged.cann_versions == ours.cann_versions
    for cann in ours.cann_versions:
        assert patterns_for(merged, cann) == patterns_for(ours, cann)


def test_the_vendor_can_withdraw_its_part_of_an_entry_that_both_sides_added():
    local, newer = entry(9, "8.1.RC1", 1, both="m"), entry(2, "8.1.RC1", 1, both="m", theirs="t")
    next_base = without_local_edits(BASE, [*BASE, local], [*BASE, newer])
    assert next_base == (*BASE, entry(2, "8.1.RC1", 1, theirs="t"))


def test_edits_to_different_apis_are_both_kept_without_a_note():
    local, newer = [entry(0, "7.0.0", a="mine"), CHILD], [entry(0, "7.0.0", a="x", c="z"), CHILD]
    assert merge(BASE, local, newer) == ((entry(0, "7.0.0", a="mine", c="z"), CHILD), ())


def test_edits_to_the_patterns_of_one_api_are_blended():
    entries, (note,) = merge([ROOT], [entry(0, "7.0.0", a="x mine")], [entry(0, "7.0.0", a="new")])
    assert entries == (entry(0, "7.0.0", a="new mine"),)
    assert str(note) == "7.0.0 #0: both sides changed a; both edits are kept"


def test_an_edited_api_survives_its_removal():
    local = entry(0, "7.0.0", a="mine")
    entries, (note,) = merge([ROOT], [local], [entry(0, "7.0.0")])
    assert entries == (local,)
    assert "the local edit is kept" in str(note)


def test_a_local_entry_whose_id_is_taken_is_renumbered_with_its_children():
    local = [*BASE, entry(2, "8.1.RC1", 1, mine="m"), entry(3, "8.1.0", 2)]
    entries, (note,) = merge(BASE, local, [*BASE, entry(2, "8.2.RC1", 1, theirs="t")])
    assert list(patterns_for(Rulebook(entries), "8.1.0")) == ["a", "b", "mine"]
    assert list(patterns_for(Rulebook(entries), "8.2.RC1")) == ["a", "b", "theirs"]
    assert "8.1.RC1 #2 now has the id 4" in str(note)


def test_entries_that_both_sides_add_for_one_release_become_one():
    local, newer = entry(9, "8.1.RC1", 1, mine="m"), entry(2, "8.1.RC1", 1, theirs="t")
    entries, _ = merge(BASE, [*BASE, local], [*BASE, newer])
    assert entries[2:] == (entry(2, "8.1.RC1", 1, theirs="t", mine="m"),)


def test_a_local_edit_follows_an_entry_that_was_renumbered():
    local = [ROOT, entry(1, "8.0.0", 0, b="mine")]
    newer = [replace(ROOT, unique_id=1), replace(CHILD, unique_id=2, parent_id=1)]
    assert merge(BASE, local, newer)[0] == (newer[0], entry(2, "8.0.0", 1, b="mine"))


def test_a_removed_entry_stays_if_it_was_edited_or_is_a_local_parent():
    for local in ([ROOT, entry(1, "8.0.0", 0, b="mine")], [*BASE, entry(2, "8.1.0", 1)]):
        entries, notes = merge(BASE, local, [ROOT])
        assert (list(entries), len(notes)) == (local, 1)
