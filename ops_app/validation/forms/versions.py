from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.files.text import digest_of


class VersionedForm(forms.Form):
    """Refuses a save from a page that was opened before someone else's, which it would undo."""

    version = forms.CharField(required=False, widget=forms.HiddenInput)

    @cached_property
    def stored_version(self) -> str:
        return digest_of(repr(sorted(self.initial.items())).encode())

    def get_initial_for_field(self, field: forms.Field, name: str) -> Any:
        if name == "version":
            return self.stored_version
        return super().get_initial_for_field(field, name)

    def clean_version(self) -> None:
        is_stale = self.cleaned_data["version"] not in ("", self.stored_version)
        # The second click of a double click is stale too, but it changes nothing.
        if is_stale and self.changed_data != ["version"]:
            self.add_error(
                None,
                _("Someone has changed this since you opened it. Open it again to edit it."),
            )
