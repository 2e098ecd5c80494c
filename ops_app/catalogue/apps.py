from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class OperatorsConfig(AppConfig):
    name = "ops_app.catalogue"
    label = "operators"
    verbose_name = _("Operators")
