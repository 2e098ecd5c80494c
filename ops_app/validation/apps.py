from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ValidationConfig(AppConfig):
    name = "ops_app.validation"
    verbose_name = _("Validation")
