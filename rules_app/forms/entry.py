"""The form of one entry. It is valid only if the whole rule set would be."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from msgspec.structs import replace

from dashboard.ui.formats import phrase
from rules_app.engine.diff import EntryDiff, diff_entries
from rules_app.engine.lint import find_errors
from rules_app.engine.merge import Notes, merge_entry, rename_parents
from rules_app.engine.reader import MAX_ID
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import Change, Entry, RuleFinding
from rules_app.engine.writer import canonical
from rules_app.fields import VersionsField
from rules_app.forms.changes import ChangeFormSet, change_data
from rules_app.models import Revision, RuleEntry
from rules_app.revisions import Action, Proposal
from traces_app.engine.sections import SECTIONS

MAX_COMMENT_LENGTH = 500
CHANGES = "changes"
SECTION_FIELDS = {section: f"{section}_parent" for section in SECTIONS}


def parent_field(label: StrOrPromise) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label,
        coerce=int,
        empty_value=None,
        required=False,
        error_messages={"invalid_choice": _("No entry has the id %(value)s.")},
    )


class EntryForm(forms.Form):
    cann = VersionsField(label=_("CANN versions"), help_text=_("Such as 8.2.RC1."), required=False)
    torch = VersionsField(
        label=_("torch versions"), help_text=_("Such as 2.1.0, 2.5.1."), required=False
    )
    parent_id = parent_field(_("Inherits from"))
    unique_id = forms.IntegerField(label=_("Id"), min_value=0, max_value=MAX_ID)
    comment = forms.CharField(
        label=_("Comment for the history"), required=False, max_length=MAX_COMMENT_LENGTH
    )
    # The rule set and revision that the form was opened on, the entry's position there, and the
    # latest conflicting revision that the user has been shown.
    rule_set = forms.SlugField(widget=forms.HiddenInput, required=False)
    revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=MAX_ID)
    position = forms.IntegerField(widget=forms.HiddenInput, min_value=0, required=False)
    told_of = forms.IntegerField(widget=forms.HiddenInput, required=False)

    proposal: Proposal  # once the form is valid

    def __init__(
        self,
        data: Mapping[str, Any] | None,
        head: Revision,
        row: RuleEntry | None,
        drafts: Sequence[Change] = (),
    ) -> None:
        """Without a `row`, the entry is new. `drafts` are rows to start with, besides its own."""
        self.head, self.row, self.book = head, row, head.rulebook
        self.conflict: Sequence[EntryDiff] | None = None  # what someone else saved meanwhile
        entry = row.value if row else next_entry(self.book)
        state = {
            "rule_set": head.rule_set.slug,
            "revision": head.number,
            "position": row.position if row else None,
        }
        super().__init__(data and dict(data.items()), initial=entry_data(entry) | state)
        rows = [change_data(draft, is_complete=False) for draft in drafts]
        rows += map(change_data, entry.changes)
        self.rows = ChangeFormSet(data, prefix=CHANGES, initial=None if data else rows)

        choices = [("", "—")]
        choices += [
            (str(id_), self.book.entries[at].label) for id_, at in self.book.positions.items()
        ]
        self.fields |= {name: parent_field(section) for section, name in SECTION_FIELDS.items()}
        for name in ("parent_id", *SECTION_FIELDS.values()):
            cast("forms.ChoiceField", self.fields[name]).choices = choices

    @property
    def section_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in SECTION_FIELDS.values()]

    @property
    def has_section_parents(self) -> bool:
        return any(field.value() not in (None, "") for field in self.section_fields)

    @property
    def known_apis(self) -> dict[str, str]:
        """The section of each API in the rule set, for the browser to suggest."""
        return {c.api: c.section for entry in self.book.entries for c in entry.changes}

    def clean_unique_id(self) -> int:
        unique_id: int = self.cleaned_data["unique_id"]
        if unique_id in self.book.positions and unique_id != self.initial["unique_id"]:
            message = _("Another entry has this id. %(free)d is free.")
            raise forms.ValidationError(message, params={"free": next_entry(self.book).unique_id})
        return unique_id

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.rows.is_valid():
            self.add_error(None, self.rows.non_form_errors() or _("An API's row has an error."))
        if self.errors:
            return data
        is_new = self.row is None and data["position"] is None
        if bool(data["cann"]) != bool(data["torch"]) or (is_new and not data["cann"]):
            self.add_error("torch" if data["cann"] else "cann", _("Give at least one version."))
            return data

        notes = Notes()
        entry = self._with_others_edits(self._entry(), notes)
        entries = self._entries_with(entry)
        for error in find_errors(entries):
            self.add_error(self._field_at_fault(error, entry), phrase(error.message))
        action = Action.EDITED if self.row else Action.ADDED
        upstream, comment = self.head.merge_bases, data["comment"]
        self.proposal = Proposal(entries, upstream, action, entry.label, comment, notes.messages)
        return data

    def _entry(self) -> Entry:
        data = self.cleaned_data
        parents = {
            key: data[name] for key, name in SECTION_FIELDS.items() if data[name] is not None
        }
        entry = Entry(data["unique_id"], data["cann"], data["torch"], data["parent_id"], parents)
        return replace(entry, changes=self.rows.changes(self.book.inherited(entry)))

    def _with_others_edits(self, mine: Entry, notes: Notes) -> Entry:
        """What someone saved after this form was opened is shown once, and merged the next time."""
        row = self.row
        number, position = self.cleaned_data["revision"], self.cleaned_data["position"]
        opened_on = self.head.rule_set.revisions.filter(number=number).first()
        known = opened_on.rulebook.entries if opened_on else ()
        if row is None and position is not None:
            self._hold_back(self.head.number, _("Someone deleted this entry after you opened it."))
        elif row and row.changed_in.number > number and row.value != canonical(mine):
            was = known[position] if position is not None and position < len(known) else Entry(-1)
            theirs = diff_entries([was], [row.value])
            self._hold_back(row.changed_in.number, conflict_message(row), theirs)
            return merge_entry(was, mine, row.value, notes)
        elif self._has_parent_changed(mine, Rulebook(known)):
            message = _("The entry that this one inherits from changed after you opened the form.")
            self._hold_back(self.head.number, message)
        return mine

    def _has_parent_changed(self, entry: Entry, opened_on: Rulebook) -> bool:
        """Its id may mean another release by now: a merge renumbers local entries."""
        return any(
            len({book.entries[book.positions[id_]].cann for book in (opened_on, self.book)}) > 1
            for id_ in opened_on.positions.keys() & entry.parent_ids
        )

    def _hold_back(
        self, revision: int, message: StrOrPromise, diffs: Sequence[EntryDiff] = ()
    ) -> None:
        if self.cleaned_data["told_of"] != revision:
            self.conflict = diffs
            self.data = {**self.data, "told_of": revision}  # for the next post
            self.add_error(None, message)

    def _entries_with(self, entry: Entry) -> list[Entry]:
        entries = list(self.book.entries)
        if self.row is None:
            return [*entries, entry]
        old_id = self.row.value.unique_id
        if self.book.positions[old_id] == self.row.position:  # its children follow a new id
            names = {id_: id_ for id_ in self.book.positions} | {old_id: entry.unique_id}
            entries = [rename_parents(other, names) for other in entries]
        entries[self.row.position] = entry
        return entries

    def _field_at_fault(self, error: RuleFinding, entry: Entry) -> str | None:
        if error.code == "ambiguous-version":
            return "cann"
        if error.code not in ("cycle", "missing-parent"):
            return None
        for section, unique_id in entry.section_parents.items():
            if unique_id != entry.parent_id and self.book.positions[unique_id] in error.entries:
                return SECTION_FIELDS[section]
        return "parent_id"


def conflict_message(row: RuleEntry) -> str:
    message = _("%(author)s changed this entry after you opened it, in revision %(number)d.")
    return message % {"author": row.changed_in.byline, "number": row.changed_in.number}


def next_entry(book: Rulebook) -> Entry:
    """A new release's defaults: the next free id, inheriting from the latest version's entry."""
    entry = Entry(max(book.positions, default=-1) + 1)
    if not book.claims:
        return entry
    latest = book.entries[book.in_effect(*book.fill_in()).entry]
    return replace(entry, torch=latest.torch, parent_id=latest.unique_id)


def entry_data(entry: Entry) -> dict[str, object]:
    return {
        "cann": ", ".join(entry.cann),
        "torch": ", ".join(entry.torch),
        "unique_id": entry.unique_id,
        "parent_id": entry.parent_id,
        **{SECTION_FIELDS[section]: id_ for section, id_ in entry.section_parents.items()},
    }


def posted_data(entry: Entry) -> dict[str, object]:
    """An entry as the page would post it, so that the same form can validate the API's input."""
    rows = {
        f"{CHANGES}-{at}-{name}": value
        for at, change in enumerate(entry.changes)
        for name, value in change_data(change).items()
    }
    counts = {f"{CHANGES}-TOTAL_FORMS": len(entry.changes), f"{CHANGES}-INITIAL_FORMS": 0}
    return {**entry_data(entry), **rows, **counts}
