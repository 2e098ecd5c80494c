from django import forms
from django.utils.translation import gettext_lazy as _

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
