from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from traces_app.engine.versions import is_version


def validate_version(text: str) -> None:
    if not is_version(text):
        message = _("“%(text)s” is not a version such as 8.0.RC1 or 2.1.0.")
        raise ValidationError(message, params={"text": text})
