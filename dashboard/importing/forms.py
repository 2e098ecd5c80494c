from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.importing.importers import OnClash
from dashboard.ui.forms import FilesField

MAX_RELEASE_LENGTH = 100


class UploadForm(forms.Form):
    uploads = FilesField(
        label=_("Files"), help_text=_("Drop them here. A folder goes in a zip or tar archive.")
    )
    release = forms.CharField(
        label=_("Release"),
        max_length=MAX_RELEASE_LENGTH,
        required=False,
        help_text=_("A name to file them under, such as 8.5.0. Releases stand side by side."),
    )
    make_default = forms.BooleanField(
        label=_("Make their release and rule set the defaults"), required=False
    )


class AnswerForm(forms.Form):
    on_clash = forms.TypedChoiceField(
        choices=[(each, each) for each in (OnClash.REPLACE, OnClash.KEEP_BOTH)], coerce=OnClash
    )
